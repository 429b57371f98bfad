import { defineConfig } from "vitest/config";

/** Long simulator runs, and tests that start the built command many times. */
const SLOW = [
  "test/sim/{early,guards,mid-cycle,promises}.test.js",
  "test/orchestrator/{alert-path,alerts,away,cost,cost-cache,handoff,hooks,inspection,integrations,limits,run,set-ups,threads,tune}.test.js",
];
/** These wait for minutes, and use little of the processor. */
const CLOCK = "test/e2e/*.clock.test.js";

const tags = [{ name: "smoke", description: "One real rotation for each agent and method. `npm test` runs these." }];

export default defineConfig({
  test: {
    tags,
    projects: [
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.js"],
          exclude: ["test/{e2e,agents}/**", ...SLOW],
          testTimeout: 60_000,
          maxWorkers: 2,
        },
      },
      { test: { name: "clock", include: [CLOCK], hookTimeout: 60_000 } },
      { test: { name: "slow", include: SLOW, testTimeout: 60_000, maxWorkers: 2 } },
      {
        test: {
          name: "e2e",
          tags,
          include: ["test/e2e/**/*.test.js"],
          exclude: [CLOCK],
          // Real agents are heavy, and on a small machine they would starve each other.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 180_000,
          hookTimeout: 60_000,
        },
      },
    ],
  },
});
