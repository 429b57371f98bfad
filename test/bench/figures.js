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

const RUNS = 3;
/** A process cannot see the peak memory of its child, so the command reports its own. */
const REPORT_MEMORY = 'process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** The median time of a program, and its last output. */
export async function measureProgram(sandbox, command, runs = RUNS) {
  const times = [];
  let result;
  for (let run = 0; run < runs; run++) {
    const started = performance.now();
    result = await sandbox.spawn(command).done;
    times.push(performance.now() - started);
    if (result.code !== 0) throw new Error(result.stderr);
  }
  return { ...result, seconds: median(times) / 1000 };
}

/** The same for one of our commands, with its peak memory. */
export async function measureCommand(sandbox, args, runs) {
  const run = await measureProgram(
    sandbox,
    [process.execPath, "--require", sandbox.write("memory.cjs", REPORT_MEMORY), sandbox.command[1], ...args],
    runs,
  );
  return { ...run, megabytes: (Number(run.stderr.trim().split("\n").at(-1)) * 1024) / 1e6 };
}
