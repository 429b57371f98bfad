import { describe, expect, test } from "vitest";
import { CHECKPOINT } from "../support/sim/agent.js";
import { ONE_CYCLE, scene } from "../support/sim/scene.js";

const withMod = (options) => scene({ mod: true, ...options });
const STATE = "/home/.local/state/herd-resume";

describe("a step that cannot prove itself takes the next way", () => {
  test("a turn that a hook has halted is not forked, and the next turn is", async () => {
    const { agent, world, say } = await withMod();
    await say("Work.", { tokens: 90_000, growth: 100, steps: 15, haltsAt: 0 }, 60_000);
    expect(agent.mod.forks).toEqual([]);
    await say("Go on.", {}, 20_000);
    expect(world.checker.counts.swaps).toBe(1);
  });

  test("a fork that read less than the last request leaves that request in the tail", async () => {
    const { world, say } = await withMod({ config: { early: false } });
    await say("Work.", { tokens: 97_000 });
    world.force("fork-lags");
    await say("More.", { steps: 12 }, 60_000);
    expect([world.struck["fork-lags"], world.checker.counts.swaps]).toEqual([1, 1]);
  });

  test("a fork that read far less is not used", async () => {
    const { world, cross } = await withMod();
    world.force("fork-lags");
    await cross();
    expect(world.history()).toMatchObject([
      { method: "clear", methodReason: expect.stringMatching(/read only 20000 of/) },
    ]);
  });

  test.each(["fork-fails", "fork-refused"])("after %s once, another memo comes before any key", async (fault) => {
    const { world, say } = await withMod({ config: { early: false } });
    await say("Work.", { tokens: 97_000 });
    world.force(fault);
    await say("More.", { steps: 20 }, 60_000);
    expect([world.keys(), world.alerts(), world.checker.counts.swaps]).toEqual([[], [], 1]);
  });

  test("a swap after which the request is still large has failed, and /clear follows", async () => {
    const { agent, world, say } = await withMod({ config: { early: false } });
    await say("Work.", { tokens: 97_000 });
    const { install } = agent.mod;
    agent.mod.install = function (messages) {
      const { tokens } = agent.session;
      install.call(this, messages);
      Object.assign(agent.session, { tokens, isJustSwapped: true });
    };
    await say("More.", { steps: 30 }, 120_000);
    expect(world.history().map(({ method, outcome }) => [method, outcome])).toEqual([
      ["in-place", "failed"],
      ["clear", "resumed"],
    ]);
    expect(world.history()[0].checked).not.toContain("next-request-small");
  });

  test("under a policy, a new session that is refused leaves the work going, and /clear takes over", async () => {
    const { agent, world, cross } = await withMod({ policy: true });
    world.force("load-refused");
    await cross({ steps: 30 });
    expect(agent.heard).toContain("herd-resume: go on");
    expect(world.history()).toMatchObject([{ method: "clear", outcome: "resumed" }]);
  });

  test("under a policy, a new session that is put off again and again gives way to /clear", async () => {
    const { agent, world, cross } = await withMod({ policy: true });
    agent.mod.loadSession = () => Promise.reject(new Error("it cannot load under a turn"));
    await cross({ steps: 40 });
    expect(agent.heard.filter((text) => text === "herd-resume: go on")).toHaveLength(4);
    expect(world.history()[0]).toMatchObject({ method: "clear", methodReason: expect.stringContaining("4 tries") });
  });

  test("Esc in a swap at idle is no failure, and leaves nothing in the box", async () => {
    const { agent, world, cross, say } = await withMod();
    world.force("esc-in-command");
    await cross({}, 10_000);
    expect([world.struck["esc-in-command"], agent.terminal.text, world.status(agent).method]).toEqual([
      1,
      "",
      "in-place",
    ]);
    await say("Go on.", {}, 20_000);
    expect([world.checker.counts.swaps, world.keys()]).toEqual([1, []]);
  });

  test("after a rewind to before a swap, the old size is not taken for where a context starts", async () => {
    const { agent, world, say } = await withMod();
    await say("Work.", { tokens: 90_000 }, 20_000);
    agent.mod.rewindPastSwap();
    await world.run(2000);
    await say("Another way.", { steps: 30 }, 60_000);
    expect([world.checker.counts.swaps, world.alerts()]).toEqual([2, []]);
  });

  test("a large result that a hook sees before the mod reports is no failed swap", async () => {
    const { agent, world } = await withMod();
    agent.submit("Work.", "person", { steps: 60, tokens: 150_000, growth: 0, requestMs: 100, toolMs: 1 });
    await world.run(10_000, () => world.record(agent).cycle.phase === "resuming");
    world.rates["failed-report"] = 1;
    await world.run(10_000);
    world.rates = {};
    await world.run(70_000);
    expect(world.history()[0]).toMatchObject({
      outcome: "resumed",
      tokensAfter: expect.toSatisfy((size) => size < 40_000),
    });
  });

  test("a swap whose tail is most of the context is no failure, and claims no small request", async () => {
    const { agent, world, say } = await withMod();
    world.forkMs = 3000;
    world.observer.apply(world.record(agent).key, { type: "command", command: "rotate" });
    await world.run(1500);
    await say("Work.", { steps: 12, tokens: 90_000, growth: 100, toolMs: 600 }, 30_000);
    expect(world.history()[0]).toMatchObject({
      outcome: "resumed",
      tokensAfter: expect.toSatisfy((size) => size > 80_000),
    });
    expect([world.history()[0].checked.includes("next-request-small"), world.alerts()]).toEqual([false, []]);
  });

  test("a result that outweighs a context that a person has had rotated is no failed swap", async () => {
    const { agent, world } = await withMod();
    world.forkMs = 100;
    agent.submit("Work.", "person", { steps: 12, growth: 100, toolMs: 600 });
    await world.run(1000);
    world.observer.apply(world.record(agent).key, { type: "command", command: "rotate" });
    const install = agent.mod.install.bind(agent.mod);
    agent.mod.install = (messages) => {
      install(messages);
      agent.session.tokens += 65_000;
    };
    await world.run(30_000);
    expect([world.history(), world.alerts()]).toMatchObject([[{ outcome: "resumed", cause: "request" }], []]);
  });

  test("a large result just before the fork counts as tail, and not as where the context starts", async () => {
    const { world, say } = await withMod({ config: { early: false } });
    world.forkMs = 100;
    await say("Work.", { steps: 4, tokens: 105_000, growth: 100, toolMs: 5000 }, 60_000);
    expect([world.history()[0]?.outcome, world.alerts()]).toEqual(["resumed", []]);
  });

  test("under a policy, a compaction is not taken for replies that count no tokens", async () => {
    const { agent, world, say } = await withMod({ policy: true });
    await say("Work.", { steps: 12 }, 30_000);
    agent.mod.runCompact().then(() => {
      agent.session.responded = false;
      world.configure({ quiet_period: "1s" });
    });
    await world.run(30_000);
    expect([world.record(agent).context.uncounted, world.alerts()]).toEqual([null, []]);
  });

  test("large results right after a swap are not taken for where its context starts", async () => {
    const { world, say } = await withMod({ config: { early: false } });
    await say("Work.", { tokens: 110_000 }, 20_000);
    world.force("slow-report", 2);
    await say("More.", { steps: 2, growth: 25_000, requestMs: 5, toolMs: 5 }, 40_000);
    await say("And more.", { tokens: 110_000 }, 20_000);
    expect([world.checker.counts.swaps, world.alerts()]).toEqual([2, []]);
  });
});

test("a rewind that is heard of only after our Enter on /clear costs no memo", async () => {
  const { agent, world, cross } = await withMod({ config: { method: "clear" } });
  world.once("entered", () => agent.mod.dispatch("session.load", { id: "s", messages: [] }, () => ({})));
  await cross();
  expect([world.keys(), world.history()]).toMatchObject([ONE_CYCLE, [{ outcome: "resumed" }]]);
});

test("under a policy, a person's /compact just as the turn is ended calls the move off", async () => {
  const { agent, world, cross } = await withMod({ policy: true });
  world.once("stubbed", () => agent.mod.runCompact());
  await cross({ steps: 8 }, 60_000);
  expect(agent.heard).toContain("herd-resume: go on");
  expect(world.history()[0].method).not.toBe("in-place");
});

describe("a folder that cannot be written", () => {
  test.each([true, false])("for memos stops no work, and alerts once (mod: %s)", async (mod) => {
    const { agent, world, cross, codes } = await scene({ mod });
    world.readOnly = "/home/.claude/handoff";
    await cross({ steps: 30 });
    expect([agent.asks, agent.mod?.forks ?? [], world.keys(), codes()]).toEqual([0, [], [], ["memo-folder"]]);
    expect(world.alerts()[0].message).toContain("/home/.claude/handoff: its disk is read-only");
  });

  test("for state makes status say that its figures are old, and why", async () => {
    const { agent, world, say } = await withMod();
    world.readOnly = STATE;
    await say("Work.", { tokens: 368_000 }, 20_000);
    expect(world.status(agent)).toMatchObject({
      tokens: 368_000,
      needsPerson: true,
      reason: expect.stringMatching(`figures are old.*${STATE} cannot be written .its disk is read-only`),
    });
  });
});

describe("a clock that is set back 3 s", () => {
  test("does not end a skip", async () => {
    const { agent, world, cross, say } = await scene();
    await cross();
    world.observer.holds.skip(world.record(agent));
    world.clock.epoch -= 3000;
    await say("More.", { tokens: 110_000 }, 60_000);
    expect([world.keys(), world.status(agent).reason]).toEqual([ONE_CYCLE, expect.stringContaining("skipped")]);
  });

  test("just after Enter gives Codex no second /clear", async () => {
    const { agent, world, cross } = await scene({ kind: "codex" });
    await cross();
    world.once("entered", () => Object.assign(world.clock, { epoch: world.clock.epoch - 3000 }));
    await cross();
    expect([agent.clears, world.history().length]).toEqual([["us", "us"], 2]);
  });
});

describe("holds", () => {
  test("an opted-out agent that is due alerts for each of its dialogs", async () => {
    const { agent, world, cross, say, codes } = await scene({ env: { CLAUDE_AUTO_RESUME: "0" } });
    await cross();
    for (const _ of [1, 2]) {
      world.force("tool-dialog");
      await say("More.", { steps: 1 }, 60_000);
      agent.terminal.closeDialog();
      await world.run(10_000);
    }
    expect(codes()).toEqual(["blocked", "blocked"]);
  });

  test("outside a pane, skip holds one agent of a folder", async () => {
    const outside = { mod: true, env: { HERDR_PANE_ID: undefined } };
    const { agent, world, add, say } = await scene(outside);
    const other = await add(outside);
    world.observer.holds.skip(world.record(agent));
    for (const one of [agent, other]) await say("Work.", { tokens: 110_000 }, 20_000, one);
    expect([agent, other].map((one) => world.status(one).rotations)).toEqual([0, 1]);
  });
});

describe("a supervisor that is killed before the host's reply", () => {
  test("leaves no doubt about a key that was seen to arrive", async () => {
    const { world, cross } = await scene();
    world.force("supervisor-killed-after-enter", 2);
    await cross({}, 15_000);
    await cross({}, 10_000);
    expect(world.keys()).toEqual([...ONE_CYCLE, ...ONE_CYCLE]);
  });

  test("does not have its successors wait anew for a key that never came", async () => {
    const { agent, world, cross } = await scene();
    world.force("supervisor-killed-before-paste");
    await cross({}, 5000);
    for (let kills = 0; kills < 4; kills++) await world.run(10_000).then(() => world.killSupervisors());
    expect(agent.clears).toEqual(["us"]);
  });
});

test("an answer that was on its way as the session ended does not keep the mod from reporting in the next", async () => {
  const { world, say } = await withMod({ config: { early: false } });
  world.force("slow-report");
  await say("More.", { requestMs: 50 }, 400);
  await say("/clear", {}, 16_000);
  await say("Work.", { steps: 12, growth: 15_000, requestMs: 900 }, 30_000);
  expect(world.history()).toMatchObject([{ method: "in-place", outcome: "resumed" }]);
});

test("under a policy, a person's /clear just as the move is permitted is theirs, and gets the memo", async () => {
  const { agent, world, cross } = await withMod({ policy: true });
  const { runReport } = agent.mod;
  agent.mod.runReport = async function (options) {
    const result = await runReport.call(this, options);
    if (JSON.parse(options.stdin).job?.stage !== "swapping") return result;
    agent.submit("/clear", "person");
    return this.pause(5).then(() => result);
  };
  await cross({}, 20_000);
  expect(world.history()).toMatchObject([{ trigger: "person" }]);
  expect(agent.session.given).toContain("END-MEMO");
});

test("a memo that was begun under a hold does not stand in for the checkpoint once that is lifted", async () => {
  const { world, agent, cross } = await withMod({ config: { checkpoint: CHECKPOINT } });
  world.observer.holds.setAllPaused(true);
  world.once("forked", () => world.observer.holds.setAllPaused(false));
  await cross();
  expect([agent.mod.forks.map(({ sawCheckpoint }) => Boolean(sawCheckpoint)), world.checker.counts.swaps]).toEqual([
    [false, true],
    1,
  ]);
});

test("a person's turn that comes just ahead of our checkpoint is not taken for it", async () => {
  const { world, agent, cross } = await withMod({ config: { checkpoint: CHECKPOINT } });
  const submit = agent.mod.submit.bind(agent.mod);
  agent.mod.submit = (text) => {
    agent.mod.submit = submit;
    agent.submit("One more thing.", "person", { steps: 7, growth: 100 });
    submit(text);
  };
  await cross();
  const used = agent.mod.forks.filter(({ isUsed }) => isUsed);
  expect([agent.heard[2], used, world.checker.counts.swaps]).toMatchObject([
    "One more thing.",
    [{ sawCheckpoint: true }],
    1,
  ]);
});

test("a fork that fails as the person quits is no failure, and none outlasts its process", async () => {
  const { agent, world, cross, say } = await withMod({ config: { method: "in-place" } });
  const errors = ["it is not available: no session is bound in this process", "broken"];
  agent.mod.fork = () => Promise.reject(new Error(errors.shift()));
  await cross({}, 5000);
  expect(world.alerts()).toMatchObject([{ code: "mod-failed", message: expect.stringContaining("broken") }]);
  agent.exit(true);
  await world.run(2000);
  const next = world.addAgent({ session: agent.session, mod: true }, agent.pane);
  await say("Go on.", { steps: 12, growth: 10 }, 20_000, next);
  expect(world.checker.counts.swaps).toBe(1);
});
