import { describe, expect, test } from "vitest";
import { keepHouse } from "../../orchestrator/entry/supervisor/housekeeping.ts";
import { isGoOnPrompt } from "../../policies/handoff/requests.ts";
import { scene } from "../support/sim/scene.js";

const ALL = ["api-error", "restart", "crash"];
const HOUR = 3_600_000;
const LONG = { steps: 1, toolMs: HOUR };
const startsOf = (...agents) => agents.flatMap(({ heard }) => heard.filter(isGoOnPrompt)).length;
const refuse = (world, ms, error = "server_error", more = {}) => {
  world.wall = { error, until: world.clock.elapsed + ms, ...more };
};
const running = (world) => world.herdr.panes.map(({ agent }) => agent).filter(({ process }) => process.alive);

describe.each([
  ["by its mod", { mod: true }],
  ["by keys", {}],
  ["in Codex", { kind: "codex" }],
])("%s", (_, options) => {
  test("work goes on once after a short outage, with no alert, and nobody is needed meanwhile", async () => {
    const { world, agent, say } = await scene(options);
    refuse(world, 12_000);
    await say("Work.", {}, 8000);
    expect(world.status(agent)).toMatchObject({
      needsPerson: false,
      reason: expect.stringMatching(/^goes on shortly/),
    });
    await world.run(HOUR / 4);
    expect([startsOf(agent), world.alerts(), world.status(agent).reason]).toEqual([1, [], null]);
    expect(world.keys().length).toBe(options.mod ? 0 : 2);
  });

  test("a draft is unharmed", async () => {
    const { world, agent, say, codes } = await scene(options);
    refuse(world, 2000);
    await say("Work.", {}, 3000);
    agent.terminal.type("half a thought", "person");
    await world.run(200_000);
    expect([agent.terminal.text, startsOf(agent), codes()]).toEqual(
      options.mod ? ["half a thought", 1, []] : ["half a thought", 0, ["api-error"]],
    );
  });

  test("an error that no retry mends is not tried again, and one alert says why", async () => {
    const { world, agent, say } = await scene(options);
    refuse(world, 2000, "invalid_request");
    await say("Work.", {}, 300_000);
    expect([startsOf(agent), world.notified]).toEqual([0, [expect.stringContaining("invalid_request")]]);
  });

  test("a pause holds it, and `continue` does not ask", async () => {
    const { world, agent, say } = await scene(options);
    world.observer.holds.setAllPaused(true);
    refuse(world, 2000);
    await say("Work.", {}, 120_000);
    expect([startsOf(agent), world.status(agent).needsPerson]).toEqual([0, true]);
    world.steer(agent, "continue");
    await world.run(10_000);
    expect(startsOf(agent)).toBe(1);
  });

  test("`stop` ends the turn and each that starts by itself, until `continue`", async () => {
    const { world, agent, say } = await scene(options);
    await say("Work.", LONG);
    world.steer(agent, "stop");
    await world.run(10_000);
    expect([agent.turn, world.status(agent)]).toMatchObject([null, { reason: "stopped", needsPerson: false }]);
    if (options.kind !== "codex") agent.submit("<task-notification>done", "agent", LONG);
    await world.run(300_000);
    expect([agent.turn, startsOf(agent), world.alerts()]).toEqual([null, 0, []]);
    world.steer(agent, "continue");
    await world.run(10_000);
    expect([startsOf(agent), world.status(agent).reason]).toEqual([1, null]);
  });

  test("a crash is mended where `recover` says so, three times, and then given up with one alert", async () => {
    const { world, say, codes } = await scene({ ...options, config: { recover: ALL } });
    world.planTurn = () => LONG;
    await say("Work.", LONG);
    const counts = [];
    for (let crash = 0; crash < 4; crash++) {
      running(world)[0].process.kill();
      await world.run(60_000);
      counts.push(running(world).length);
    }
    await world.run(2 * HOUR);
    expect([counts, running(world).length, codes()]).toEqual([[1, 1, 1, 0], 0, ["agent-gone"]]);
    expect(world.notified[0]).toContain("given up");
  });
});

test("an outage that does not end is tried ever less often, and given up", async () => {
  const { world, agent, say, codes } = await scene({ mod: true });
  refuse(world, 24 * HOUR);
  await say("Work.", {}, 7 * HOUR);
  expect([startsOf(agent), codes(), world.status(agent).needsPerson]).toEqual([16, ["outage", "api-error"], true]);
});

test("a fleet gets one message for a limit, and returns one agent at a time after the reset", async () => {
  const { world, agent, add, codes } = await scene({ mod: true });
  const agents = [agent];
  while (agents.length < 12) agents.push(await add({ mod: true }));
  refuse(world, 100_000, "rate_limit", { isLimit: true });
  const orders = [];
  const onPrompt = world.stoppages.onPrompt.bind(world.stoppages);
  world.stoppages.onPrompt = (one, text, by) => [
    isGoOnPrompt(text) && orders.push(world.clock.elapsed),
    onPrompt(one, text, by),
  ];
  for (const one of agents) one.submit("Work.", "person");
  await world.run(200_000);
  expect([orders.length, codes()]).toEqual([12, ["usage-limit"]]);
  expect(orders[0]).toBeGreaterThan(world.wall.until);
  expect(orders.at(-1) - orders[0]).toBeGreaterThan(10_000);
});

test("Esc, a person's exit and a closed pane start nothing", async () => {
  const { world, agent, add, say } = await scene({ mod: true, config: { recover: ALL } });
  const [quitter, closed] = [await add({ mod: true }), await add({ mod: true })];
  for (const one of [agent, quitter, closed]) await say("Work.", LONG, 5000, one);
  agent.turn.interrupt();
  quitter.exit(true);
  world.herdr.close(closed.pane);
  await world.run(300_000);
  expect([running(world).length, startsOf(agent), world.alerts()]).toEqual([1, 0, []]);
});

test.each([
  [["api-error"], 0, ["cut-off"]],
  [ALL, 1, []],
])("an agent that herdr has opened again, under %j, is started %i times", async (recover, starts, alerts) => {
  const { world, agent, say, codes } = await scene({ mod: true, config: { recover } });
  await say("Work.", LONG);
  world.herdr.restart();
  await world.run(2000);
  const next = world.addAgent({ session: agent.session, mod: true }, agent.pane);
  await world.run(120_000);
  expect([startsOf(next), codes(), world.status(next).needsPerson]).toEqual([starts, alerts, starts === 0]);
});

test.each([
  ["the host then restarts", true, []],
  ["the host stays", false, ["agent-gone"]],
])("a signal ends an agent that was just started again, and %s", async (_, restarts, alerts) => {
  const { world, say, codes } = await scene({ mod: true, config: { recover: ALL } });
  world.planTurn = () => LONG;
  await say("Work.", LONG);
  const [first] = running(world);
  first.process.kill();
  await world.run(60_000, () => running(world).some((one) => one.turn && world.record(one).attention.launch));
  const [second] = running(world);
  second.endsBy = "restart";
  second.hook("SessionEnd", { reason: "other" }).then(() => second.process.kill());
  await world.run(3000);
  if (restarts) world.herdr.restart();
  await world.run(HOUR / 4);
  expect([codes(), running(world).length]).toEqual([alerts, restarts ? 1 : 0]);
});

test("work that a restart has cut off stays listed, though the clock was set back since its last response", async () => {
  const { world, agent, say } = await scene();
  await say("Work.", LONG);
  world.clock.setBackMs = HOUR;
  await world.run(5000);
  world.herdr.restart();
  const next = world.addAgent({ session: agent.session }, agent.pane);
  await world.run(30_000);
  expect(world.status(next).needsPerson).toBe(true);
});

test("an agent that is killed between our /clear and its resume prompt is listed", async () => {
  const { world, agent, cross, codes } = await scene();
  await cross({}, 0);
  await world.run(60_000, () => world.record(agent).cycle.phase === "resuming");
  agent.process.kill();
  await world.run(60_000);
  expect([world.status(agent), codes()]).toMatchObject([{ state: "exited", needsPerson: true }, ["agent-gone"]]);
});

test("an agent that crashed stays listed for weeks, until a person has dealt with it", async () => {
  const { world, agent, say } = await scene();
  await say("Work.", LONG);
  agent.process.kill();
  await world.run(60_000);
  world.clock.epoch += 24 * 20 * HOUR;
  keepHouse(world.observer);
  expect(world.status(agent)).toMatchObject({ state: "exited", needsPerson: true });
  world.steer(agent, "stop");
  expect(world.status(agent).needsPerson).toBe(false);
});

test("an agent that is killed while only its subagent works alerts", async () => {
  const { world, agent, say, codes } = await scene();
  agent.tasks = [{ id: "a", type: "subagent" }];
  const setTurn = agent.setTurn.bind(agent);
  agent.setTurn = (turn) => {
    setTurn(turn);
    world.disk.replace(`/home/.claude/sessions/${agent.process.pid}.json`, '{"status":"busy"}');
  };
  await say("Delegate.");
  expect(world.status(agent).state).toBe("working");
  agent.process.kill();
  await world.run(60_000);
  expect(codes()).toEqual(["agent-gone"]);
});

test("a frozen process alerts after wait_timeout, and a silent command only after half an hour", async () => {
  const { world, agent, add, say } = await scene({ mod: true });
  const frozen = await add({ mod: true });
  for (const one of [agent, frozen]) await say("Work.", LONG, 5000, one);
  frozen.process.stop(3 * HOUR);
  const alerts = () => world.alerts().map(({ code, pane }) => [code, pane]);
  await world.run(25 * 60_000);
  expect(alerts()).toEqual([["no-progress", frozen.pane.id]]);
  await world.run(10 * 60_000);
  expect(alerts()).toEqual([frozen, agent].map(({ pane }) => ["no-progress", pane.id]));
});

test("a mod that is loaded again does not repeat a prompt that waits in the agent's queue", async () => {
  const { world, agent, say } = await scene({ mod: true });
  refuse(world, 2000);
  await say("Work.", {}, 3000);
  world.force("slow-UserPromptSubmit");
  await world.run(60_000, () => agent.session.isPromptUntold);
  expect(agent.session.isPromptUntold).toBe(true);
  void agent.mod.reload();
  await world.run(200_000);
  expect([startsOf(agent), world.alerts()]).toEqual([1, []]);
});

test("our typed prompt is not typed again after an Esc that came before any hook told of it", async () => {
  const { world, agent, say } = await scene();
  refuse(world, 2000);
  await say("Work.", {}, 3000);
  world.force("slow-UserPromptSubmit");
  await world.run(60_000, () => agent.session.isPromptUntold);
  agent.turn.interrupt();
  await world.run(300_000);
  expect([world.keys().length, world.status(agent).needsPerson]).toEqual([2, true]);
});

test("work stays listed if its host restarts before its pane was first looked at", async () => {
  const { world } = await scene();
  const first = world.addAgent();
  first.submit("Work.", "person", LONG);
  await world.run(2000, () => world.record(first)?.turn.state === "running");
  expect(world.record(first).attention.launch).toBe(null);
  world.herdr.restart();
  const second = world.addAgent({ session: first.session }, first.pane);
  await world.run(10_000);
  expect(world.status(second)).toMatchObject({ needsPerson: true, reason: expect.stringContaining("cut off") });
});

test("a `stop` that comes during a move into a new session holds there", async () => {
  const { world, agent, cross } = await scene({ mod: true, policy: true });
  world.planTurn = () => LONG;
  world.once("moving", () => world.steer(agent, "stop"));
  await cross({ steps: 8 }, 60_000);
  expect([world.checker.counts.swaps, agent.turn, world.status(agent).reason]).toEqual([1, null, "stopped"]);
});

test("work stays listed through a second restart, though the clock was set back between the two", async () => {
  const { world, agent, say } = await scene();
  await say("Work.", { steps: 3, toolMs: 1000 }, 2500);
  let next = agent;
  for (const setBackMs of [5000, 5000]) {
    world.herdr.restart();
    next = world.addAgent({ session: agent.session }, agent.pane);
    await world.run(3000);
    world.clock.setBackMs = setBackMs;
    await world.run(10_000);
  }
  expect(world.status(next).needsPerson).toBe(true);
});

test("our prompt that a turn has overtaken in the box is not called a person's draft", async () => {
  const { world, agent, say } = await scene();
  refuse(world, 2000);
  world.once("pasted", () => agent.submit("<task-notification>done", "agent", { tokens: 110_000 }));
  await say("Work.", {}, HOUR / 4);
  expect(world.status(agent).reason).toContain('our own "herd-resume: go on.');
});
