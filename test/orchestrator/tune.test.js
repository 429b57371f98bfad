import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox.js";
import { Terminal } from "../support/terminal.js";
import { asLines, evenSession, START } from "../support/transcript.js";
import { useSandbox } from "../support/use.js";

const CONFIG = ".config/herd-resume/config.toml";
const PUBLISHED =
  "--baseline 86k --growth 1.5k --read 0.05 --write 2 --handoff-requests 9 --restart-cost 237k --pace 1.7".split(" ");
const tuned = async (sandbox, ...args) => JSON.parse(await sandbox.cli("tune", "--json", ...args));

function withSessions(count, requests, options, sandbox = useSandbox()) {
  for (let index = 0; index < count; index++) {
    const name = `${options?.model ?? "s"}${index}`;
    sandbox.write(`.claude/projects/p/${name}.jsonl`, asLines(evenSession(name, requests, options)));
  }
  return sandbox;
}

test("reproduces the published analysis, with no transcripts", async () => {
  const { best, rows } = await tuned(useSandbox(), ...PUBLISHED);
  const at = (thousands) => rows.find((row) => row.threshold === thousands * 1000);
  const published = [150, 200, 250, 300, 400, 500].map(at);
  expect(best).toBe(215_000);
  expect(published.map((row) => Math.round(row.overBestPercent))).toEqual([11, 0, 1, 6, 19, 34]);
  expect(published.map((row) => Math.round(row.minutesBetween))).toEqual([25, 45, 64, 84, 123, 162]);
});

test("fits each model apart, and cheaper reads move its best threshold up", async () => {
  const sandbox = withSessions(
    5,
    700,
    { model: "claude-fable-5-2" },
    withSessions(5, 700, { model: "claude-opus-4-8" }),
  );
  const { models, method, saving } = await tuned(sandbox);
  const [opus, fable] = models;
  expect(opus.inputs).toMatchObject({
    growth: { value: 1000, source: "transcripts" },
    pace: { value: 2 },
    read: { value: expect.closeTo(0.1) },
    firstContext: { value: 30_000 },
    handoffRequests: { source: "assumed" },
  });
  expect(method).toBe("replay");
  expect(fable.best).toBeGreaterThan(opus.best);
  for (const { best, formulaBest } of models) expect(Math.abs(best - formulaBest)).toBeLessThan(25_000);
  expect(saving.againstSpentUsd).toBeGreaterThan(10 * Math.abs(saving.againstCompactionUsd));
});

test("our own rotations replace the assumptions about a handoff", async () => {
  const sandbox = withSessions(4, 100);
  const history = [0, 1, 2].map((index) => ({
    version: 1,
    at: START,
    trigger: "threshold",
    askedAt: START + 48.2 * 60_000,
    sessionBefore: `s${index}`,
    sessionAfter: `s${index + 1}`,
  }));
  sandbox.write(".local/state/herd-resume/history.jsonl", asLines(history));
  expect((await tuned(sandbox)).inputs).toMatchObject({
    handoffRequests: { value: 3, source: "history" },
    memoTokens: { value: 1200, source: "history" },
    baseline: { value: 30_000, source: "history" },
  });
});

test("says what it does not know, and sets nothing from a few requests", async () => {
  const sandbox = withSessions(1, 5);
  const { code, stdout, stderr } = await sandbox.run(["tune", "--apply"]);
  expect(stdout).toMatch(/sample is too small.*Assumed, not measured.*quality is not priced/s);
  expect([code, stderr, sandbox.read(CONFIG)]).toEqual([1, expect.stringContaining("unchanged"), null]);
});

test.each([44, 80, 160])("at %i columns the answer comes first, and the tables only on request", async (columns) => {
  const sandbox = withSessions(5, 400, { model: "claude-fable-5-2" }, withSessions(5, 400));
  const shown = async (...args) => (await sandbox.run(["tune", ...args], { env: { COLUMNS: `${columns}` } })).stdout;
  const [brief, whole] = [await shown(), await shown("--details")];
  for (const text of [brief, whole]) {
    expect(text).toMatch(/^Cheapest threshold: \d+k.*"auto".*`herd-resume context AGENT`/s);
    expect(text.split("\n").filter((line) => line.length > columns)).toEqual([]);
  }
  expect(brief).not.toMatch(/THRESHOLD|POLICY/);
  expect(whole).toMatch(/THRESHOLD.*INPUT.*MODEL.*POLICY.*as it ships +(\S+ +){0,2}1\.00/s);
});

test('under threshold = "auto" the fixed policies are replayed at the default', async () => {
  const sandbox = withSessions(2, 400);
  const { policies } = await tuned(sandbox);
  sandbox.configure({ threshold: "auto" });
  expect((await tuned(sandbox)).policies).toEqual(policies);
});

test("--apply keeps the config's comments, and names what would override it", async () => {
  const sandbox = useSandbox();
  const config = (threshold) =>
    `# mine\r\nthreshold = "${threshold}" # for now\r\n[projects."/a"]\r\nthreshold = "90k"\r\n`;
  sandbox.write(CONFIG, config("300k"));
  sandbox.write(".claude/settings.json", '{"env":{"CLAUDE_CHECKPOINT_TOKENS":"250k"}}');
  const { stdout } = await sandbox.run(["tune", ...PUBLISHED, "--apply"], {
    env: { CLAUDE_CHECKPOINT_TOKENS: "400k" },
  });
  expect(sandbox.read(CONFIG)).toBe(config("215k"));
  expect(stdout).toMatch(/TOKENS=400k in this shell.*TOKENS=250k in \S+settings\.json.*table for \/a/s);
  await sandbox.cli("tune", ...PUBLISHED, "--largest");
  expect(sandbox.read(CONFIG)).toBe(config("291k"));
});

test("the picture has the curve, and a model's name stays text in it", async () => {
  const sandbox = withSessions(1, 50, { model: "<script>&" });
  sandbox.write(CONFIG, '[prices."<script>&"]\ninput = 1\n');
  await sandbox.cli("tune", "--svg", "curve.svg");
  expect(sandbox.read("curve.svg")).toMatch(/&#60;script&#62;&#38;.*<polyline points="(\d+,\d+ ?){10,}"/s);
});

test.each([
  ["--growth", "0"],
  ["--read", "0"],
  ["--pace", "1,7"],
  ["--baseline", "lots"],
])("%s %s is bad usage", async (...args) => {
  expect(await useSandbox().run(["tune", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Allowed:"),
  });
});

test("history and the live table show the saving as an estimate", async () => {
  const sandbox = useSandbox();
  const entry = (id) => ({
    version: 1,
    id,
    at: START,
    trigger: "threshold",
    outcome: "resumed",
    durationMs: 1,
    model: "claude-opus-4-8",
    baselineBefore: 30_000,
    tokensBefore: 150_000,
    tokensAfter: 30_000,
    requestsBefore: 100,
    compactsAt: 360_000,
  });
  const history = sandbox.write(".local/state/herd-resume/history.jsonl", asLines([entry("a"), entry("b")]));
  expect(await sandbox.cli("history")).toMatch(/EST\. SAVING.*\$4\.85.*Estimated saving: \$9\.71/s);
  const terminal = new Terminal(sandbox, [...sandbox.command, "watch", "--dry-run"]);
  await terminal.shows("estimated saving $9.71");
  appendFileSync(history, asLines([entry("c")]));
  await terminal.shows("estimated saving $14.56");
});

test("the formula may go under the loop guard, and --apply does not", async () => {
  const sandbox = useSandbox();
  const { best, notes } = await tuned(
    sandbox,
    ..."--baseline 30k --growth 500 --handoff-requests 0 --restart-cost 40k --apply".split(" "),
  );
  expect([best, notes[0], sandbox.read(CONFIG)]).toEqual([
    50_000,
    expect.stringContaining("under 70k"),
    'threshold = "70k"\n',
  ]);
});

test("our rotations in place, and their forks, replace the assumptions too", async () => {
  const sandbox = useSandbox();
  const contexts = [0, 1, 2, 3].flatMap((index) => [
    { type: "system", subtype: "compact_boundary" },
    ...evenSession(`c${index}`, 20, { first: index ? 41_000 : 30_000 }).map((row, step) => ({
      ...row,
      timestamp: new Date(START + (index * 20 + step) * 60_000).toISOString(),
    })),
  ]);
  sandbox.write(".claude/projects/p/s.jsonl", asLines(contexts));
  const times = [1, 2, 3].map((index) => ({ version: 1, id: `${index}`, at: START + (index * 20 - 0.5) * 60_000 }));
  const swap = { trigger: "threshold", method: "in-place", askedAt: START, sessionBefore: "s", sessionAfter: "s" };
  const fork = { session: "s", model: "claude-opus-4-8", usage: { output_tokens: 900 } };
  sandbox.write(".local/state/herd-resume/history.jsonl", asLines(times.map((time) => ({ ...time, ...swap }))));
  sandbox.write(".local/state/herd-resume/memo-requests.jsonl", asLines(times.map((time) => ({ ...time, ...fork }))));
  expect(await tuned(sandbox)).toMatchObject({
    requests: 80,
    inputs: { memoTokens: { value: 900, source: "history" }, baseline: { value: 41_000, source: "history" } },
  });
});

const TRACES = join(ROOT, "../shared/usage-traces");
test.skipIf(!existsSync(TRACES)).each([
  ["1h", 0.9],
  ["5m", 0.7],
])("on the public sessions with a %s cache, we cost at most %d of auto-compaction", async (cache, ratio) => {
  const { policies } = await tuned(useSandbox(), TRACES, "--cache", cache, "--threshold", "300k");
  const rows = Object.fromEntries(policies.map((row) => [row.policy, row]));
  expect(rows.ours.ratio).toBeLessThanOrEqual(ratio);
  expect(rows["ours-auto"].costUsd / rows.ours.costUsd).toBeLessThanOrEqual(cache === "1h" ? 0.85 : 1);
  expect(rows["compaction-and-idle"].ratioToShipped).toBe(1);
  expect(rows.ours.midTurnResets).toBeLessThanOrEqual(2);
  expect(rows["compaction-as-often"].resets).toBe(rows.ours.resets);
  expect(rows["hindsight-as-often"].costUsd).toBeLessThan(rows.ours.costUsd);
});
