import { describe, expect, test } from "vitest";
import { scene } from "../support/sim/scene.js";

describe.each([
  ["in place", { mod: true }],
  ["by clear", {}],
  ["in Codex", { kind: "codex" }],
])("far under the threshold, %s", (_, options) => {
  test("each dialog gives a reason at once, and one alert after wait_timeout", async () => {
    const { world, agent, say, codes } = await scene(options);
    for (const count of [1, 2]) {
      world.force("tool-dialog");
      await say("Work.", { steps: 1 }, 10_000);
      expect(world.status(agent)).toMatchObject({
        state: "blocked",
        needsPerson: true,
        reason: expect.stringContaining("dialog"),
      });
      expect(codes()).toHaveLength(count - 1);
      await world.run(120_000);
      expect(codes()).toEqual(Array(count).fill("blocked"));
      agent.terminal.closeDialog();
      await world.run(5000);
    }
    expect(world.status(agent)).toMatchObject({ needsPerson: false, reason: null });
  });

  test("a usage limit that nobody sees to is named, in status and in one alert", async () => {
    const { world, agent, say } = await scene({ ...options, config: { recover: [] } });
    world.force("api-error");
    await say("Work.", {}, 120_000);
    expect([world.status(agent).reason, ...world.notified]).toEqual(
      Array(2).fill(expect.stringContaining("usage limit")),
    );
  });

  test("an exit in mid-turn alerts once, and not if the agent is started again", async () => {
    const { world, agent, add, say, codes } = await scene(options);
    const other = await add(options);
    for (const one of [agent, other]) await say("Work.", { steps: 1, toolMs: 60_000 }, 3000, one);
    for (const one of [agent, other]) one.process.kill();
    await world.run(5000);
    world.addAgent({ ...options, session: other.session }, other.pane).submit("Go on.", "person");
    await world.run(120_000);
    expect([codes(), world.alerts()[0].pane, world.status(agent).state]).toEqual([
      ["agent-gone"],
      agent.pane.id,
      "exited",
    ]);
  });

  test("finishing, a long command, Esc and an exit at idle are no alert", async () => {
    const { world, agent, say } = await scene(options);
    await say("Work.", { steps: 1, toolMs: 100_000 }, 90_000);
    agent.turn.interrupt();
    await world.run(120_000);
    await say("More.", {}, 120_000);
    agent.process.kill();
    await world.run(120_000);
    expect(world.alerts()).toEqual([]);
  });
});

test("standstill_alerts = false keeps the reason, and drops the alert", async () => {
  const { world, agent, say } = await scene({ config: { standstill_alerts: false } });
  world.force("tool-dialog");
  await say("Work.", { steps: 1 }, 120_000);
  expect([world.status(agent).needsPerson, world.alerts()]).toEqual([true, []]);
});

test("a dialog that holds up a due rotation gives one alert, not two", async () => {
  const { world, cross, codes } = await scene({ mod: true });
  world.force("tool-dialog");
  await cross({ steps: 1 });
  expect(codes()).toEqual(["blocked"]);
});

test("ticks after next: wait cost no further memo, and one alert has the question", async () => {
  const { world, agent, cross, say } = await scene();
  await cross({ next: "wait", reply: "Which database should we use?\nI lean to SQLite." }, 5000);
  for (let tick = 0; tick < 10; tick++) {
    agent.submit("<task-notification>tick", "agent");
    await world.run(10_000);
  }
  expect([agent.asks, world.keys(), world.notified]).toEqual([
    1,
    [],
    [expect.stringContaining("(Which database should we use?)")],
  ]);
  await say("SQLite.", {}, 30_000);
  expect(agent.clears).toEqual(["us"]);
});

test("a usage limit at the resume prompt is named, and the history is right once the work goes on", async () => {
  const { world, cross, say } = await scene({ config: { recover: [] } });
  world.once("entered", () => world.force("api-error"));
  await cross();
  expect(world.notified).toEqual([expect.stringMatching(/^(?!.*rotation).*usage limit/)]);
  await say("Go on.");
  expect(world.history().map(({ outcome }) => outcome)).toEqual(["resumed"]);
});

describe("a rotation is put off", () => {
  test("by no scheduled prompt", async () => {
    const { world, agent, cross } = await scene({ config: { quiet_period: "1m" } });
    const hook = agent.hook.bind(agent);
    agent.hook = (event, fields, part) =>
      hook(event, { session_crons: [{ prompt: "Check the build." }], ...fields }, part);
    await cross({}, 5000);
    for (let tick = 0; tick < 5; tick++) {
      agent.submit("Check the build.", "agent");
      await world.run(20_000);
    }
    expect(agent.clears).toEqual(["us"]);
  });

  test("by a person, but not past the point where the agent compacts", async () => {
    const { world, agent, say } = await scene({ config: { quiet_period: "1m", threshold: 300_000 } });
    agent.window = 200_000;
    for (let turn = 0; turn < 30; turn++) await say("More.", { growth: 5000 }, 20_000);
    expect(world.history()[0].tokensBefore).toBeLessThan(167_000);
  });
});

test.each([
  [[], 120_000],
  [["a huge result"], 300_000],
])(
  "an agent that compacts while we see room is reported once %j, and then has the threshold %i",
  async ([huge], threshold) => {
    const { world, agent, say, codes } = await scene({ config: { threshold: 300_000 } });
    for (const round of [1, 2]) {
      await say("Work.", { tokens: huge ? 40_000 : 150_000 }, 3000);
      await say("More.", { steps: 1, toolMs: 5000, growth: 0 }, 2500);
      if (round === 1 || huge) agent.hook("PreCompact", { trigger: "auto" }).then(() => agent.summarise());
      await world.run(10_000);
    }
    expect([codes(), world.status(agent).threshold]).toEqual([["compacted-first"], threshold]);
  },
);
