// `npm run soak -- [--cycles N] [--from SEED]`, or `-- --seed SEED` to see one run step by step.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { loadSimulator } from "../support/sim/bundle.js";

/** Finished runs are not all collected, and a large heap slows the rest. */
const SEEDS_PER_WORKER = 250;

async function trace(seed) {
  const { runSeed } = await loadSimulator();
  const { violations } = await runSeed(seed, {
    trace: (world, text) => console.log(world.clock.elapsed, JSON.stringify(text)),
  });
  return violations.length;
}

async function soak(cyclesWanted, firstSeed) {
  const totals = { seeds: 0, cycles: 0, faults: 0, keys: 0, inWindow: 0, afterTimeout: 0, violations: 0 };
  let nextSeed = firstSeed;
  const shift = (worker) =>
    new Promise((resolve, reject) => {
      let seeds = 0;
      const next = () =>
        totals.cycles < cyclesWanted && seeds++ < SEEDS_PER_WORKER
          ? worker.postMessage(nextSeed++)
          : resolve(worker.terminate());
      worker.on("error", reject).on("message", ({ seed, violations, ...counts }) => {
        for (const violation of violations.slice(0, 1)) console.log(`seed ${seed}: ${violation}`);
        for (const [name, count] of Object.entries({ ...counts, seeds: 1, violations: violations.length }))
          totals[name] += count;
        if (totals.seeds % 1000 === 0) console.error(`${totals.cycles} cycles…`);
        next();
      });
      next();
    });
  const work = async () => {
    while (totals.cycles < cyclesWanted) await shift(new Worker(new URL(import.meta.url)));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  console.log(
    `${totals.cycles} cycles in ${totals.seeds} seeds, under ${totals.faults} faults: ${totals.violations} violations.`,
  );
  console.log(
    `Counted apart, of ${totals.keys} keys: ${totals.inWindow} met a fault inside the window, and ${totals.afterTimeout} met one after the host had timed out.`,
  );
  return totals.violations;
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
    parentPort.postMessage({ seed, faults, keys: world.herdr.keys.length, ...result });
  });
}
