import { expect, test } from "vitest";
import { loadSimulator } from "../support/sim/bundle.js";
import { GUARDS } from "../support/sim/guards.js";

test.each(GUARDS)("without $name, the checker for $breaks fails", { timeout: 300_000 }, async (guard) => {
  const { runSeed } = await loadSimulator(guard);
  let caught;
  for (let seed = 1; seed <= 1000 && !caught; seed++) {
    const { violations } = await runSeed(seed, {
      rates: guard.rates,
      events: guard.events,
      mod: guard.mod ?? false,
      cache: guard.cache ?? false,
      hasCodex: false,
    });
    caught = violations.find((violation) => violation.startsWith(guard.breaks));
  }
  expect(caught).toBeDefined();
});
