import { expect, test } from "vitest";
import { Reporter } from "../../orchestrator/alerts/reporter.ts";
import { Runtime } from "../../orchestrator/engine/runtime.ts";
import { keepHouse } from "../../orchestrator/entry/supervisor/housekeeping.ts";
import { passOver } from "../../orchestrator/entry/supervisor/pass.ts";
import { Presence } from "../../orchestrator/store/presence.ts";
import { ModelAgent } from "../support/sim/agent.js";
import { loadSimulator } from "../support/sim/bundle.js";
import { excessiveExcuses } from "../support/sim/excuses.js";
import { ModelProcess } from "../support/sim/process.js";
import { scene } from "../support/sim/scene.js";

test("210 seeds, in which every fault strikes, break no promise", { timeout: 900_000 }, async () => {
  const { runSeed, FAULTS } = await loadSimulator();
  const [struck, reached] = [new Set(), {}];
  const totals = { cycles: 0, swaps: 0, idleSwaps: 0, codexCycles: 0, runCycles: 0, inWindow: 0, starts: 0 };
  for (let seed = 1; seed <= 210; seed++) {
    const result = await runSeed(seed);
    expect(result.violations, `npm run soak -- --seed ${seed}`).toEqual([]);
    for (const fault of Object.keys(result.struck)) struck.add(fault);
    for (const [name, count] of Object.entries(result.reached)) reached[name] = (reached[name] ?? 0) + count;
    for (const name of Object.keys(totals)) totals[name] += result[name];
  }
  expect(FAULTS.filter((fault) => !struck.has(fault))).toEqual([]);
  expect(excessiveExcuses(reached, totals.cycles)).toEqual([]);
  expect(excessiveExcuses({ ...reached, "left alone as reopened": 9 }, totals.cycles)).toHaveLength(1);
  expect(totals.cycles).toBeGreaterThan(1500);
  expect(totals.swaps).toBeGreaterThan(400);
  expect(totals.idleSwaps).toBeGreaterThan(0);
  expect(Math.min(totals.codexCycles, totals.runCycles)).toBeGreaterThan(100);
  expect(totals.starts).toBeGreaterThan(100);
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

test("a person's own /clear while our Enter is still on its way gives one resume, in one new context", async () => {
  const { world, agent, cross, resumes } = await scene();
  world.lateMs = 20_000;
  world.once("pasted", () => world.force("write-late"));
  await cross({}, 8000);
  agent.terminal.enter("person");
  await world.run(120_000);
  expect([world.struck["write-late"], agent.clears.length, resumes()]).toEqual([1, 1, 1]);
});

test("a person's Enter on our text is no proof that ours arrived, also after a kill", async () => {
  const { world, agent, cross, resumes } = await scene();
  world.lateMs = 20_000;
  world.once("pasted", () => world.force("write-late"));
  await cross({}, 0);
  await world.run(8000, () => world.struck["write-late"] === 1);
  world.killSupervisors();
  agent.terminal.enter("person");
  await world.run(120_000);
  expect([world.struck["write-late"], agent.clears.length, resumes()]).toEqual([1, 1, 1]);
});

test("Codex is measured when no hook of the session after our clear gets through", async () => {
  const { world, cross, say, agent } = await scene({ kind: "codex" });
  await cross({ next: "done" });
  for (const hook of ["SessionStart", "UserPromptSubmit", "Stop"]) world.force(`failed-${hook}`, 9);
  await say("More.");
  expect([agent.clears.length, world.record(agent).context.tokens]).toEqual([1, agent.session.tokens]);
});

test("a rotation that a kill left in the history alone is not added again after another agent's", async () => {
  const { world, agent, cross } = await scene();
  await cross();
  const { observer } = world;
  const [rotation] = observer.history.latest(1);
  world.disk.remove(observer.log.path);
  const outbox = [{ ...rotation, id: "another" }, rotation].map((one) => ({ type: "rotation", rotation: one }));
  new Reporter(observer, { discover: () => [] }).passOn({ ...world.record(agent), outbox });
  expect(observer.history.latest(9).map(({ id }) => id)).toEqual([rotation.id, "another"]);
});

test("a new supervisor reads the log only after the process that stood in for it has written there", async () => {
  const { world } = await scene();
  const { supervisor, log, system } = world.observer;
  const starts = () => log.latest(99).filter(({ message }) => message.startsWith("Connected")).length;
  const role = new Presence(system, "notices");
  role.acquire("background", {});
  world.killSupervisors();
  await world.run(5000, () => supervisor.holder());
  await world.run(1000);
  expect(starts()).toBe(1);
  role.release();
  await world.run(200);
  expect(starts()).toBe(2);
});

test("by clear, the mod's word that a turn went on makes its memo stale", async () => {
  const { world, agent, cross } = await scene({ mod: true, config: { method: "clear", quiet_period: "30s" } });
  await cross({}, 5000);
  expect(world.record(agent).cycle.phase).toBe("ready");
  const { key, session } = world.record(agent);
  const at = world.clock.now();
  const report = {
    sessionId: session.id,
    at,
    turn: { state: "running", at },
    requests: 9,
    rewinds: 0,
    fault: null,
    job: null,
  };
  expect(world.observer.apply(key, { type: "mod", report, variables: {} }).cycle.phase).toBe("due");
});

test("the last size from a mod that has stood down hides no later one", async () => {
  const { world, agent, say } = await scene({ mod: true, config: { method: "in-place" } });
  agent.mod.isApiChanged = true;
  await say("Work.", { tokens: 90_000 });
  expect([world.record(agent).mod.fault, world.status(agent).tokens]).toEqual([expect.any(String), 90_000]);
});

test("Codex is asked for a new memo after a person's own /clear and a turn, of which no hook has told", async () => {
  const { world, cross, say, agent } = await scene({ kind: "codex", config: { quiet_period: "30s" } });
  await cross({}, 5000);
  for (const hook of ["SessionStart", "UserPromptSubmit", "Stop"]) world.rates[`failed-${hook}`] = 1;
  await say("/clear");
  await say("Something new.");
  world.rates = {};
  await world.run(120_000);
  expect([agent.clears, agent.asks]).toEqual([["person", "us"], 2]);
});

test("a session that two processes take up in turn is resumed once", async () => {
  const { world, agent, cross } = await scene();
  agent.terminal.enter = new Proxy(agent.terminal.enter, {
    apply: (enter, terminal, [by]) => (agent.clears.length === 0 ? enter.call(terminal, by) : agent.process.kill()),
  });
  await cross({}, 10_000);
  const { session, pane } = agent;
  for (let round = 0; round < 2; round++) {
    const next = world.addAgent({ session }, pane);
    await world.run(90_000);
    next.process.kill();
    await world.run(3000);
  }
  expect(session.resumes).toBe(1);
});

test("a session that was resumed and has been cleared since is not resumed again when it is reopened", async () => {
  const { world, agent, cross } = await scene();
  agent.terminal.enter = new Proxy(agent.terminal.enter, {
    apply: (enter, terminal, [by]) => (agent.clears.length === 0 ? enter.call(terminal, by) : agent.process.kill()),
  });
  await cross({}, 10_000);
  const { session, pane } = agent;
  const second = world.addAgent({ session }, pane);
  await world.run(90_000);
  second.submit("/clear", "person");
  await world.run(3000);
  second.process.kill();
  await world.run(3000);
  world.addAgent({ session }, pane);
  await world.run(90_000);
  expect(session.resumes).toBe(1);
});

test("with every hook after the clear failing, the resume prompt names the memo's path", async () => {
  const { world, agent, cross } = await scene();
  world.once("entered", () => Object.assign(world.rates, { "failed-SessionStart": 1, "failed-UserPromptSubmit": 1 }));
  await cross();
  const [, path] = /read the memo (\S+) first/.exec(agent.heard.at(-1));
  expect(world.disk.read(path).toString()).toContain("END-MEMO");
});

test("a memo that a compaction has overtaken, with no hook to say so, permits no /clear", async () => {
  const { world, agent, cross } = await scene({ config: { quiet_period: "30s" } });
  await cross({}, 5000);
  world.rates["failed-SessionStart"] = 1;
  agent.summarise();
  await world.run(120_000);
  expect(world.keys()).toEqual([]);
});

test("refused asks in a context that grows fast end in one alert", async () => {
  const { world, agent, cross, codes } = await scene();
  world.rates["memo-refused"] = 1;
  await cross({ growth: 45_000 });
  expect([agent.turn, codes()]).toEqual([null, ["no-memo"]]);
});

test.each([
  ["paste", []],
  ["Enter", ["/clear"]],
])("an agent that ends while the read before our %s is on its way back gets no more keys", async (_, keys) => {
  const { world, agent, cross } = await scene();
  const reply = world.herdr.reply.bind(world.herdr);
  let previous;
  world.herdr.reply = (method, pane) => {
    const isConfirming = !agent.turn && agent.asks > 0 && method === "pane.read" && previous === "pane.process_info";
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

test("a compaction that comes before any proof of our clear does not cost the resume prompt", async () => {
  const { world, agent, cross, resumes } = await scene();
  world.once("entered", () => {
    Object.assign(world.rates, { "failed-SessionEnd": 1, "failed-SessionStart": 1 });
    world.clock.after(1000, () => {
      world.rates = {};
      agent.enqueue(() => agent.summarise());
    });
  });
  await cross();
  expect([world.struck["failed-SessionStart"], agent.clears, resumes()]).toEqual([5, ["us"], 1]);
});

test.each([3000, 30_000])("the second of two compactions %i ms apart gets the person's words too", async (ms) => {
  const { world, agent } = await scene();
  for (const _ of [1, 2]) {
    agent.session.given = "";
    agent.enqueue(() => agent.summarise());
    await world.run(ms);
    expect(agent.session.given).toContain("Hello");
  }
});

test("a reply that another hook asked for, just before Esc, is not cleared away", async () => {
  const { world, agent, cross } = await scene({ mod: true, config: { method: "clear" } });
  await agent.mod.unload();
  await cross({ steps: 1, pushes: 5, requestMs: 500 }, 0);
  await world.run(10_000, () => agent.session.memo?.stale);
  agent.turn.interrupt();
  // A supervisor that has just started looks at once.
  world.killSupervisors();
  world.startSupervisor();
  await world.run(90);
  expect([agent.session.memo?.stale, agent.terminal.text, agent.clears]).toEqual([true, "", []]);
});

test("a supervisor that lost its role in mid-pass leaves the alerts to its successor", async () => {
  const { world, agent } = await scene();
  const record = world.record(agent);
  const outbox = [{ type: "alert", code: "draft", text: "a draft is in the way", at: 1 }];
  const runtime = new Runtime(new ModelProcess(world, "supervisor").system);
  const { agents } = runtime;
  agents.commit(agents.load(record.key), { ...record, outbox });
  const hosts = world.herdr.hostsFor(new ModelProcess(world, "supervisor"));
  const context = {
    runtime,
    hosts,
    reporter: new Reporter(runtime, hosts),
    lastOutageAt: () => 0,
    typedInto: new Map(),
  };
  await passOver(context, record.key);
  expect(world.alerts()).toEqual([]);
  await world.run(5000);
  expect(world.alerts().map(({ code }) => code)).toEqual(["draft"]);
});

test("Esc just as a swap stops waiting for a subagent's shell leaves our variable unset", async () => {
  const { world, agent, cross } = await scene({ mod: true });
  const { mod } = agent;
  await cross({ steps: 20, toolMs: 1000 }, 0);
  await world.run(30_000, () => world.record(agent).cycle.phase === "ready");
  const gap = mod.afterTools.bind(mod);
  mod.afterTools = () => {
    mod.afterTools = gap;
    mod.dispatch("tool.run", { agentId: "a", tool: "Bash" }, async () => {
      await mod.pause(100);
      agent.turn.interrupt();
      await mod.pause(1);
    });
    return gap();
  };
  await world.run(10_000);
  expect([agent.turn, world.checker.counts.swaps, mod.variable]).toEqual([null, 0, mod.ownVariable]);
});

test.each([
  ["it has been moved", (world, pane) => world.herdr.move(pane)],
  ["a night's sleep", (world) => Object.assign(world.clock, { epoch: world.clock.epoch + 8 * 3_600_000 })],
])("a pane's next agent waits for keys that may still arrive, also after %s", async (_, meanwhile) => {
  const { world, agent, cross, say } = await scene();
  world.lateMs = 25_000;
  world.force("write-late");
  await cross({}, 0);
  await world.run(8000, () => world.struck["write-late"] === 1);
  agent.process.kill();
  await world.run(6000);
  meanwhile(world, agent.pane);
  keepHouse(world.observer);
  world.killSupervisors();
  await world.run(4000);
  const next = world.addAgent({}, agent.pane);
  await say("Hello", {}, 2000, next);
  await say("Work.", { tokens: 110_000 }, 5000, next);
  expect([world.keys(), world.status(next).reason]).toEqual([["/clear"], "our last keys may still arrive"]);
});

test("a resume prompt that is typed again in a new process names the memo, if no hook has handed it over", async () => {
  const { world, agent, cross } = await scene();
  await cross({}, 0);
  await world.run(10_000, () => agent.promptsWaiting === 0 && agent.session.clearedBy && agent.turn);
  agent.process.kill();
  agent.session.given = "";
  world.force("hook-killed-before-output");
  const next = world.addAgent({ session: agent.session }, agent.pane);
  await world.run(60_000);
  expect(next.heard).toEqual([expect.stringContaining("/handoff/used/")]);
});

test("a resumed turn that ends before any hook has handed the memo over alerts, with the memo's path", async () => {
  const { world, agent, cross } = await scene({ kind: "codex" });
  await cross({}, 0);
  await world.run(10_000, () => agent.clears.length === 1);
  world.force("hook-killed-before-output", 9);
  await world.run(60_000);
  expect(agent.session.given).toBe("");
  expect(world.alerts()).toMatchObject([
    { code: "memo-undelivered", message: expect.stringContaining("/handoff/used/") },
  ]);
});
