// `npm run soak -- [--cycles N] [--from SEED]`, or `-- --seed SEED` to see one run step by step.

import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { loadSimulator } from "../support/sim/bundle.js";
import { excessiveExcuses } from "../support/sim/excuses.js";

/** A seed takes under a second, but a busy machine can starve one for long. */
const SEED_MS_MAX = 300_000;

const newWorker = () => new Worker(new URL(import.meta.url), { resourceLimits: { maxYoungGenerationSizeMb: 192 } });

async function trace(seed) {
  const { runSeed } = await loadSimulator();
  const { violations } = await runSeed(seed, {
    trace: (world, text) => console.log(world.clock.elapsed, JSON.stringify(text)),
  });
  return violations.length;
}

/** A loop that never waits stops the virtual clock, so only a real one can catch it. The worker is ended then. */
async function runIn(worker, seed) {
  worker.postMessage(seed);
  const signal = AbortSignal.timeout(SEED_MS_MAX);
  try {
    return (await once(worker, "message", { signal }))[0];
  } catch (error) {
    if (!signal.aborted) throw error;
    await worker.terminate();
    return null;
  }
}

async function soak(cyclesWanted, firstSeed) {
  const totals = { cycles: 0 };
  const outcomes = {};
  const add = (sums, counts) => {
    for (const [name, count] of Object.entries(counts)) sums[name] = (sums[name] ?? 0) + count;
  };
  let nextSeed = firstSeed;
  const work = async () => {
    let worker = newWorker();
    while (totals.cycles < cyclesWanted) {
      const seed = nextSeed++;
      const result = await runIn(worker, seed);
      if (!result) worker = newWorker();
      const { violations, reached = {}, ...counts } = result ?? { violations: ["liveness: the run never ends"] };
      for (const violation of violations.slice(0, 1)) console.log(`seed ${seed}: ${violation}`);
      add(totals, { ...counts, seeds: 1, violations: violations.length });
      add(outcomes, reached);
      if (totals.seeds % 1000 === 0) console.error(`${totals.cycles} cycles…`);
    }
    await worker.terminate();
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  console.log(
    `${totals.cycles} cycles in ${totals.seeds} seeds, under ${totals.faults} faults: ${totals.violations} violations.`,
  );
  console.log(
    `Counted apart, of ${totals.keys} keys: ${totals.inWindow} met a fault inside the window, and ${totals.afterTimeout} met one after the host had timed out.`,
  );
  console.log(`${totals.swaps} of the cycles were in place.`);
  console.log(`${totals.earlyMemos} memos were early, and ${totals.idleSwaps} swaps came as a cache ended.`);
  console.log(
    `${totals.codexCycles} cycles were in Codex, and ${totals.runCycles} under run. ${totals.enters} keys were Enter.`,
  );
  for (const name of Object.keys(outcomes).sort()) console.log(`  ${name}: ${outcomes[name]}`);
  const excessive = excessiveExcuses(outcomes, totals.cycles);
  for (const line of excessive) console.log(`Too often: ${line}`);
  return totals.violations + excessive.length;
}

if (isMainThread) {
  const number = { type: "string" };
  const { values } = parseArgs({ options: { cycles: number, from: number, seed: number } });
  if (Object.values(values).some((value) => !/^\d+$/.test(value))) throw new Error("Each option takes a whole number.");
  const { cycles = 100_000, from = 1, seed } = values;
  process.exitCode = (await (seed ? trace(Number(seed)) : soak(Number(cycles), Number(from)))) > 0 ? 1 : 0;
} else {
  const { runSeed } = await loadSimulator();
  parentPort.on("message", async (seed) => {
    const { world, struck, ...result } = await runSeed(seed);
    const faults = Object.values(struck).reduce((sum, count) => sum + count, 0);
    parentPort.postMessage({ faults, keys: world.herdr.keys.length, ...result });
  });
}
