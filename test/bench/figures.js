export function percentile(values, share) {
  return values.toSorted((one, other) => one - other)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

/** Prints one figure. A missed target fails the run. */
export function report(label, value, unit, { atMost, atLeast } = {}) {
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : null;
  const figure = `${Number(value.toPrecision(3))} ${unit}`;
  console.log(
    `  ${label.padEnd(66)} ${figure.padEnd(14)} ${target ? `${met ? "meets" : "MISSES"} ${target}` : ""}`.trimEnd(),
  );
  if (!met) process.exitCode = 1;
}

export async function timed(task) {
  const started = performance.now();
  await task();
  return performance.now() - started;
}

export async function using(thing, task) {
  try {
    return await task(thing);
  } finally {
    await thing.close();
  }
}
