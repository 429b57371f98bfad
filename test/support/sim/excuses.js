/** How often each outcome that is no violation may come, in 10,000 cycles. docs/reference/safety.md explains them. */
const RATES_MAX = [
  [/^(Enter|paste) reached a draft/, 80],
  [/^(Enter|paste) reached a dialog/, 30],
  [/^(Enter|paste) reached a shell/, 50],
  [/^(Enter|paste) reached a turn/, 80],
  [/^(Enter|paste) reached a person's/, 100],
  [/^resumed by the memo's path/, 20],
  [/^Codex resumed ahead of its memo/, 30],
  [/^a goal was set ahead of its memo/, 10],
  [/^\/clear followed a person's own/, 20],
  [/^\/clear ran after the turn/, 5],
  [/^due, and left waiting/, 150],
  [/^alerted only before a compaction/, 5],
  [/^left alone as reopened/, 5],
  [/^our prompt followed another/, 20],
  [/^started after a turn that no hook/, 20],
  [/^stopped unseen/, 30],
  [/^left to a person/, 80],
];

/** A run is failed only for what chance cannot explain: three standard deviations, and one more. */
export function excessiveExcuses(reached, cycles) {
  const names = Object.keys(reached);
  const unknown = names.filter((name) => !RATES_MAX.some(([pattern]) => pattern.test(name)));
  const excessive = RATES_MAX.flatMap(([pattern, rate]) => {
    const count = names.filter((name) => pattern.test(name)).reduce((sum, name) => sum + reached[name], 0);
    const expected = (rate * cycles) / 10_000;
    return count > expected + 3 * Math.sqrt(expected) + 1 ? `${count} times ${pattern.source} in ${cycles} cycles` : [];
  });
  return [...unknown.map((name) => `"${name}" has no stated rate`), ...excessive];
}
