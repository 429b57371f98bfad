import { expect, test } from "vitest";
import { ModelAgent } from "../support/sim/agent.js";
import { loadSimulator } from "../support/sim/bundle.js";
import { scene } from "../support/sim/scene.js";

test("300 seeds, in which every fault strikes, break no promise", { timeout: 300_000 }, async () => {
  const { runSeed, FAULTS } = await loadSimulator();
  const struck = new Set();
  const totals = { cycles: 0, swaps: 0, idleSwaps: 0, inWindow: 0 };
  for (let seed = 1; seed <= 300; seed++) {
    const result = await runSeed(seed);
    expect(result.violations, `npm run soak -- --seed ${seed}`).toEqual([]);
    for (const fault of Object.keys(result.struck)) struck.add(fault);
    for (const name of Object.keys(totals)) totals[name] += result[name];
  }
  expect(FAULTS.filter((fault) => !struck.has(fault))).toEqual([]);
  expect(totals.cycles).toBeGreaterThan(1500);
  expect(totals.swaps).toBeGreaterThan(400);
  expect(totals.idleSwaps).toBeGreaterThan(0);
  expect(totals.inWindow).toBeGreaterThan(0);
});

test.each([7, 8])("seed %i always gives the same run", async (seed) => {
  const { runSeed } = await loadSimulator();
  const stepsOf = async () => {
    const steps = [];
    await runSeed(seed, { trace: (world, text) => steps.push(`${world.clock.elapsed} ${text}`) });
    return steps;
  };
  expect(await stepsOf()).toEqual(await stepsOf());
});

test.each([
  [706, "a person's /clear while our Enter is on its way"],
  [3781, "a session adopted twice"],
  [508, "refused asks in a context that grows fast"],
  [4568, "a resumed session that went on after a turn with no recorded end"],
  [5617, "an older session resumed beside a newer one's memo"],
  [7361, "a supervisor that loses its role as it takes it"],
])("seed %i breaks no promise: %s", async (seed) => {
  const { runSeed } = await loadSimulator();
  expect((await runSeed(seed, { mod: false })).violations).toEqual([]);
});

test.each([
  ["paste", []],
  ["Enter", ["/clear"]],
])("an agent that ends while the read before our %s is on its way back gets no more keys", async (_, keys) => {
  const { world, agent, cross } = await scene();
  const reply = world.herdr.reply.bind(world.herdr);
  let previous;
  world.herdr.reply = (method, pane) => {
    const isConfirming = method === "pane.read" && previous === "pane.process_info";
    const answer = reply(method, pane);
    previous = method;
    if (isConfirming && world.keys().length === keys.length) {
      agent.exit(false);
      new ModelAgent(world, pane);
    }
    return answer;
  };
  await cross();
  expect(world.keys()).toEqual(keys);
});

test("a session that no hook reports gets a reason and one alert, and rotates once hooks run again", async () => {
  const { world, agent, cross, say, codes } = await scene();
  for (const event of ["SessionEnd", "SessionStart", "UserPromptSubmit", "Stop"]) world.rates[`failed-${event}`] = 1;
  await say("/clear");
  await say("Hello");
  await cross();
  expect(world.status(agent)).toMatchObject({ reason: expect.stringContaining("no hook reported"), needsPerson: true });
  expect([world.keys(), codes()]).toEqual([[], ["unreported"]]);
  world.rates = {};
  await say("Go on.", {}, 120_000);
  expect([agent.clears, world.status(agent).reason]).toEqual([["person", "us"], null]);
});

test("a memo whose Stop hook died after saving it is stale once another turn has run", async () => {
  const { world, agent, cross, say } = await scene();
  const onWrite = world.checker.onWrite.bind(world.checker);
  world.checker.onWrite = (path, text) => {
    if (path.includes("/handoff/") && world.checker.savedMemos.size === 0) world.force("hook-killed-after-write");
    onWrite(path, text);
  };
  agent.terminal.type("a draft", "person");
  await cross({ steps: 3, growth: 20_000 }, 10_000);
  expect(world.struck["hook-killed-after-write"]).toBe(1);
  agent.terminal.empty();
  world.force("failed-UserPromptSubmit");
  await say("One more thing.", {}, 120_000);
  expect([world.checker.savedMemos.size, agent.clears]).toEqual([2, ["us"]]);
});
