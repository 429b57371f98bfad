import { expect, test } from "vitest";
import { scene } from "../support/sim/scene.js";

async function sceneWithMod() {
  const stage = await scene({ mod: true, config: { early: false } });
  await stage.say("Go on.");
  stage.world.forkMs = 10_000;
  return { ...stage, swaps: () => stage.world.checker.counts.swaps };
}

test("a turn after a rewind is forked anew, in place of the memo that the rewind has spoilt", async () => {
  const { world, agent, say, swaps } = await sceneWithMod();
  await say("Go on.", { tokens: 110_000 }, 3000);
  agent.mod.rewind();
  await say("Another way.", {}, 40_000);
  expect([agent.mod.forks.length, swaps(), world.alerts()]).toEqual([2, 1, []]);
});

test("a memo begun in a turn's first tool call is not used once that turn is rewound", async () => {
  const { agent, world, say, swaps } = await sceneWithMod();
  await say("Go on.", { tokens: 110_000, steps: 1, toolMs: 4000, requestMs: 100 }, 6000);
  agent.mod.rewind();
  await world.run(30_000);
  expect([agent.mod.forks.length, swaps()]).toEqual([1, 0]);
});

test("a request that Esc and a rewind took back is not forked in the next turn", async () => {
  const { agent, world, say, swaps } = await sceneWithMod();
  await say("Go on.", { tokens: 110_000, steps: 1, toolMs: 60_000, requestMs: 100 }, 4000);
  agent.turn.interrupt();
  await world.run(1000);
  agent.mod.rewind();
  await say("Another way.", { requestMs: 40_000 }, 90_000);
  expect([agent.mod.forks.length, swaps(), world.alerts()]).toEqual([1, 1, []]);
});
