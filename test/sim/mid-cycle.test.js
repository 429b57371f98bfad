import { describe, expect, test } from "vitest";
import { newAgent, PHASES } from "../../policies/cycle/state.ts";
import { WAITS } from "../../policies/cycle/wait-reasons.ts";
import { noteWait } from "../../policies/cycle/waits.ts";
import { newFacts } from "../../policies/model/facts.ts";
import { ONE_CYCLE, scene } from "../support/sim/scene.js";

const HOUR = 3_600_000;

describe("every state has a deadline", () => {
  const CHOSEN =
    "not-due reopened first-request opted-out skipped paused stopped dry-run measuring-only no-pane no-supervisor broken-config";

  test.each(Object.keys(WAITS))("the wait %s alerts once, unless a person chose it", (code) => {
    const agent = newAgent(newFacts({}, 0));
    if (code === "api-error") agent.standstill = { code, detail: "", since: 0 };
    const settings = { waitTimeoutMs: 600_000, standstillAlerts: true };
    for (const now of [0, HOUR, 2 * HOUR]) noteWait(agent, code, "", { now, settings });
    expect(agent.outbox.map((alert) => alert.code)).toEqual(CHOSEN.split(" ").includes(code) ? [] : [code]);
  });

  test.each(["in place", "clear"].flatMap((method) => PHASES.slice(1).map((phase) => [method, phase])))(
    "by %s, an agent that freezes in the phase %s gets a reason and an alert",
    async (method, phase) => {
      const { world, agent } = await scene({ mod: method === "in place", config: { quiet_period: "1s" } });
      // In place a rotation rests in `due` only behind a gate.
      if (phase === "due" && agent.mod) world.force("fork-fails");
      agent.submit("Work.", "person", { tokens: 110_000, steps: agent.mod ? 12 : 0 });
      if (phase === "due" && !agent.mod) world.force("memo-api-error");
      await world.run(60_000, () => world.record(agent).cycle.phase === phase);
      expect(world.record(agent).cycle.phase).toBe(phase);
      agent.process.stop(10 * HOUR);
      await world.run(HOUR / 4);
      expect([world.status(agent).reason, world.alerts().length > 0]).toEqual([expect.any(String), true]);
    },
  );
});

test.each([15_000, 100_000])("an agent that is stalled for %i ms as we paste gets one /clear", async (ms) => {
  const { world, agent, cross } = await scene({ config: { wait_timeout: "10m" } });
  const apply = world.herdr.apply.bind(world.herdr);
  world.herdr.apply = (...key) => {
    if (world.keys().length === 1) agent.process.stop(ms);
    apply(...key);
  };
  await cross({}, ms + 30_000);
  expect([world.keys(), agent.clears]).toEqual([ONE_CYCLE, ["us"]]);
});

test("a pause between our paste and our Enter gives one alert, which says what is in the box", async () => {
  const { world, cross } = await scene();
  world.once("pasted", () => world.observer.holds.setAllPaused(true));
  await cross();
  expect([world.keys(), world.notified]).toEqual([
    ["/clear"],
    [expect.stringMatching(/"\/clear" may be left.*paused/)],
  ]);
});

test.each(["pasted", "entered"])(
  "a state folder deleted once /clear is %s gives one alert, with the memo",
  async (moment) => {
    const { world, cross } = await scene();
    const lines = [1, 2].map(
      (part) =>
        `sh '/home/.local/share/herd-resume/hook.sh' claude${part > 1 ? " 2" : ""} 2>/dev/null || cat >/dev/null`,
    );
    const events = ["SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "StopFailure", "SessionEnd"];
    const hooks = Object.fromEntries(
      events.map((event) => [event, [{ hooks: lines.map((command) => ({ command })) }]]),
    );
    world.disk.replace("/home/.claude/settings.json", JSON.stringify({ hooks }));
    world.once(moment, () => world.disk.remove("/home/.local/state/herd-resume"));
    await cross();
    expect(world.notified).toEqual([expect.stringMatching(/state folder was deleted.*Its memo is in \S+\.md/)]);
  },
);

test("one failed question about the pane does not turn mid-turn asks off", async () => {
  const { world, add, say } = await scene();
  world.force("read-lost", 4);
  const agent = await add();
  await say("Work.", { steps: 60, growth: 5000 }, 120_000, agent);
  expect([world.struck["read-lost"], world.history()[0].tokensBefore < 125_000]).toEqual([4, true]);
});

test.each([
  ["before the agent is due", "Stop"],
  ["between its read and its key", "read"],
])("a supervisor that is stopped %s is replaced within a minute, and types nothing on waking", async (_, moment) => {
  const { world, agent, cross } = await scene({ config: { autostart: true, wait_timeout: "10m" } });
  const { pid } = world.observer.supervisor.holder().process;
  const stop = () => world.processes.get(pid).stop(90_000);
  if (moment === "Stop") stop();
  else world.on("read", () => agent.asks > 0 && !agent.turn && world.clock.elapsed < 20_000 && stop());
  await cross({ steps: 0 }, 60_000);
  expect(world.keys()).toEqual(ONE_CYCLE);
  await world.run(120_000);
  expect([world.keys(), world.alerts()]).toEqual([ONE_CYCLE, []]);
});

describe("with the clock set back an hour", () => {
  test("the quiet period keeps its length", async () => {
    const { world, cross } = await scene({ config: { quiet_period: "1m" } });
    await cross({}, 30_000);
    world.clock.epoch -= HOUR;
    await world.run(28_000);
    expect(world.keys()).toEqual([]);
    await world.run(8000);
    expect(world.keys()).toEqual(ONE_CYCLE);
  });

  test("a deadline keeps its length", async () => {
    const { world, agent, cross, codes } = await scene();
    agent.terminal.type("half a thought", "person");
    await cross({}, 10_000);
    world.clock.epoch -= HOUR;
    await world.run(8000);
    expect(codes()).toEqual([]);
    await world.run(6000);
    expect(codes()).toEqual(["draft"]);
  });

  test("an idle agent's memo still comes while its cache is warm", async () => {
    const { world, agent, say } = await scene({ mod: true, cache: "5m", config: { threshold: 300_000 } });
    await say("Work.", { tokens: 150_000 }, 120_000);
    world.clock.epoch -= HOUR;
    await world.run(110_000);
    expect(agent.mod.forks).toHaveLength(0);
    await world.run(30_000);
    expect(agent.mod.forks).toHaveLength(1);
  });
});
