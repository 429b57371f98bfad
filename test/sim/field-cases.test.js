// Situations in which tools that type into agents have failed their users.
// Those that turn on what the real agent does are in test/e2e/field-cases.test.js.
import { expect, test } from "vitest";
import { parseConfig } from "../../orchestrator/config/parse.ts";
import { usageRow } from "../support/hook-caller.js";
import { ASK, ONE_CYCLE, RESUME, scene } from "../support/sim/scene.js";

const HOUR = 3_600_000;
const OPTED_OUT = { env: { CLAUDE_AUTO_RESUME: "0" } };

test.each(["before", "after"])("a character typed just %s our paste: no Enter, no erasing, one alert", async (when) => {
  const { world, agent, cross, codes } = await scene();
  const apply = world.herdr.apply.bind(world.herdr);
  world.herdr.apply = (...key) => {
    if (when === "before") agent.terminal.type("x", "person");
    apply(...key);
    if (when === "after") agent.terminal.type("x", "person");
  };
  await cross();
  expect(agent.terminal.text).toBe(when === "before" ? "x/clear" : "/clearx");
  expect([world.keys(), codes()]).toEqual([["/clear"], ["keys-mixed"]]);
});

test("a turn that begins as our resume prompt is pasted: the text is reported at once, and later named as ours", async () => {
  const { world, agent, cross, codes, say } = await scene();
  const apply = world.herdr.apply.bind(world.herdr);
  world.herdr.apply = (pane, text, key) => {
    apply(pane, text, key);
    if (text === RESUME) agent.submit("Hello.", "person");
  };
  await cross();
  expect([agent.terminal.text, codes()]).toEqual([RESUME, ["text-left"]]);
  world.observer.apply(world.record(agent).key, { type: "command", command: "rotate" });
  await say("More.");
  await world.run(HOUR);
  expect(world.status(agent).reason).toContain(`our own "${RESUME}"`);
});

test("killed between the paste and Enter, the supervisor submits that text once", async () => {
  const { world, agent, cross } = await scene();
  world.force("supervisor-killed-after-paste");
  await cross();
  expect([world.keys(), agent.clears]).toEqual([ONE_CYCLE, ["us"]]);
});

test.each(["enter-swallowed", "enter-becomes-newline"])(
  "after %s twice, the prompt is submitted once",
  async (fault) => {
    const { world, cross, resumes } = await scene();
    world.once("entered", () => world.force(fault, 2));
    await cross();
    expect([world.keys(), resumes()]).toEqual([[...ONE_CYCLE, "Enter", "Enter"], 1]);
  },
);

test("with every Enter swallowed, resends stop at 5, the memo is kept and the alert names pane and step", async () => {
  const { world, cross, memoFiles } = await scene();
  world.rates["enter-swallowed"] = 1;
  await cross();
  expect([world.keys(), memoFiles().length]).toEqual([["/clear", ...Array(6).fill("Enter")], 1]);
  expect(world.notified).toEqual([expect.stringMatching(/w1:p1.*clear step/)]);
});

test("a /clear that does not run is followed by no resume prompt", async () => {
  const { world, agent, cross, codes } = await scene();
  agent.clear = () => {};
  await cross();
  expect([world.keys(), codes()]).toEqual([Array(3).fill(["/clear", "Enter"]).flat(), ["no-effect"]]);
});

test.each(["entered", "pasted"])(
  "a send that times out and arrives 20 s later gives one resume (after %s)",
  async (moment) => {
    const { world, cross, resumes } = await scene();
    world.lateMs = 20_000;
    world.once("entered", () =>
      moment === "entered" ? world.force("write-late") : world.once("pasted", () => world.force("write-late")),
    );
    await cross();
    expect([world.struck["write-late"], world.keys(), resumes()]).toEqual([1, ONE_CYCLE, 1]);
  },
);

test.each([
  ["Go on with @notes/plan.md", "picker"],
  ["/continue", "command"],
  ["!make", "command"],
  ["Go on.\nThen test.", "several lines"],
  ["Go on. ".repeat(129), "200 characters"],
])("the resume prompt %j is refused with the reason", (prompt, reason) => {
  expect(() => parseConfig(`resume_prompt = ${JSON.stringify(prompt)}`, "config.toml", "/home")).toThrow(reason);
});

test("a suggestion just after our prompt is taken gets no Enter", async () => {
  const { world, agent, cross } = await scene();
  world.planTurn = () => ({ looksIdle: true });
  world.once("entered", () => {
    world.force("slow-UserPromptSubmit");
    world.once("entered", () => Object.assign(agent.terminal, { suggestion: "Yes, go ahead" }));
  });
  await cross();
  expect(agent.terminal.drawn.capture).toContain("es, go ahead");
  expect(world.keys()).toEqual(ONE_CYCLE);
});

test("a dialog between the first Enter and a resend drops the resend", async () => {
  const { world, agent, cross } = await scene();
  world.force("enter-swallowed");
  world.once("entered", () => agent.terminal.openDialog());
  await cross();
  expect([world.keys(), agent.terminal.dialog.kind]).toEqual([["/clear", "Enter"], "permission"]);
});

test("the usage-limit menu gets no key while herdr says idle", async () => {
  const { world, agent, cross, codes } = await scene();
  agent.terminal.openDialog("unnumbered");
  await cross();
  expect([agent.pane.status, world.keys(), codes()]).toEqual(["idle", [], ["blocked"]]);
});

test("an API error in the memo turn gives one alert, and a new ask after the next good turn", async () => {
  const { world, agent, cross, say, codes } = await scene({ config: { recover: [] } });
  world.force("memo-api-error");
  await cross();
  expect([world.keys(), codes(), agent.asks]).toEqual([[], ["api-error"], 1]);
  await say("Try again.");
  expect([world.keys(), codes(), agent.asks]).toEqual([ONE_CYCLE, ["api-error"], 2]);
});

test("herdr's word that the agent works for good holds nothing up", async () => {
  const { world, agent, cross } = await scene();
  agent.pane.status = "working";
  agent.tasks = [{ id: "b1", type: "shell", description: "Dev server", command: "npm run dev" }];
  await cross();
  expect(world.keys()).toEqual(ONE_CYCLE);
  expect(agent.session.given).toContain("b1 (shell): Dev server: npm run dev");
});

test("nothing is typed during a 60 s tool call that looks idle", async () => {
  const { world, cross } = await scene({ config: { wait_timeout: "10m" } });
  await cross({ steps: 1, toolMs: 60_000, looksIdle: true }, 59_000);
  expect(world.keys()).toEqual([]);
  await world.run(10_000);
  expect(world.keys()).toEqual(ONE_CYCLE);
});

test("a neighbour in the same folder that is cleared by hand gets nothing", async () => {
  const { world, agent, add, cross, say } = await scene({ config: { quiet_period: "1m" } });
  const neighbour = await add();
  await cross({}, 5000);
  await say("/clear", {}, 70_000, neighbour);
  expect([neighbour.session.given, world.keys()]).toEqual(["", ONE_CYCLE]);
  expect(agent.session.given).toContain("END-MEMO-k1");
});

test("an old memo of an agent that is gone permits nothing, is not injected and goes to used/", async () => {
  const { world, add, say, memoFiles } = await scene();
  world.disk.replace("/home/.claude/handoff/-code-app--default-w2-p1.md", "Left behind.");
  world.clock.epoch += 7 * HOUR;
  const later = await add();
  world.rates["memo-refused"] = 1;
  await say("Work.", { tokens: 110_000 }, 30_000, later);
  await say("/clear", {}, 11 * 60_000, later);
  expect([world.keys(), later.session.given, memoFiles()]).toEqual([[], "", []]);
  expect(world.disk.textsUnder("/home/.claude/handoff/used")).toEqual(["Left behind."]);
});

test("a sleep while we wait for our Enter to take effect raises no alert", async () => {
  const { world, cross, codes } = await scene();
  world.force("enter-swallowed");
  world.once("entered", () => world.clock.after(500, () => (world.clock.epoch += 8 * HOUR)));
  await cross();
  expect([world.history().length, codes()]).toEqual([1, []]);
});

test("a live agent's fresh memo waits overnight, and our rotation uses it", async () => {
  const { world, agent, cross } = await scene();
  agent.terminal.type("half a thought", "person");
  await cross();
  world.clock.epoch += 10 * HOUR;
  await world.run(11 * 60_000);
  agent.terminal.empty();
  await world.run(10_000);
  expect([world.keys(), agent.asks]).toEqual([ONE_CYCLE, 1]);
  expect(agent.session.given).toContain("END-MEMO");
});

test.each(["failed", "slow"])(
  "with a %s SessionStart hook there is one /clear, and the memo arrives",
  async (fault) => {
    const { world, agent, cross } = await scene();
    world.force(`${fault}-SessionStart`, 5);
    await cross();
    expect(world.keys()).toEqual(["/clear", "Enter", expect.stringMatching(/^Continue.*\/handoff\/used\//), "Enter"]);
    expect(agent.session.given).toContain("END-MEMO");
  },
);

test("an agent that gives no memo gets three asks, no /clear and one alert", async () => {
  const { world, agent, cross, codes } = await scene();
  world.rates["memo-refused"] = 1;
  await cross();
  expect([agent.asks, world.keys(), codes()]).toEqual([3, [], ["no-memo"]]);
});

test("the old count after /clear causes no second rotation", async () => {
  const { world, agent, cross } = await scene();
  await cross({ next: "done" });
  expect([world.keys(), world.status(agent).phase]).toEqual([["/clear", "Enter"], "watching"]);
});

test("the old count after a compaction causes no rotation", async () => {
  const { world, agent, cross } = await scene({ config: { quiet_period: "1m" } });
  await cross({}, 5000);
  // With no row for the compaction, the last count in the transcript stays the old one.
  agent.start("compact");
  await world.run(120_000);
  expect([world.keys(), world.status(agent).phase]).toEqual([[], "watching"]);
});

test.each([
  [200_000, {}, 137_000],
  [1_000_000, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000" }, 237_000],
])("a window of %i with %o lowers a 300k threshold, and status says so", async (window, env, threshold) => {
  const { world, agent, say } = await scene({ config: { threshold: "300k" }, env });
  agent.window = window;
  await say("More.");
  expect(world.status(agent)).toMatchObject({
    threshold,
    thresholdSource: expect.stringContaining("lowered from 300k"),
  });
});

test('under "auto" a jump is judged by the threshold after it, and a new context goes on from what is known', async () => {
  const { world, agent, say, memoFiles } = await scene({ config: { threshold: "auto" } });
  const before = world.status(agent);
  await say("Read this.", { tokens: before.threshold + 10_000 }, 120_000);
  expect(world.status(agent).threshold).toBeGreaterThan(before.threshold + 10_000);
  expect([world.keys(), memoFiles()]).toEqual([[], []]);
  await say("And this.", { tokens: 340_000 }, 120_000);
  expect(world.keys()).toEqual(ONE_CYCLE);
  agent.submit("/clear", "person");
  await world.run(5000);
  expect(world.status(agent).thresholdSource).not.toContain("assumed");
});

test("a usage of 320k over two iterations is a context of 160k", async () => {
  const { world, agent } = await scene({ config: { threshold: "300k" } });
  const iterations = Array(2).fill({ type: "message", input_tokens: 160_000 });
  world.disk.append(agent.transcript, usageRow(320_000, "Done.", { at: world.clock.now(), iterations }));
  await world.run(10_000);
  expect(world.status(agent)).toMatchObject({ tokens: 160_000, phase: "watching" });
});

test("a subagent's tool hook is not asked for a memo", async () => {
  const { world, agent, cross } = await scene();
  await cross({ steps: 1, toolMs: 30_000 }, 5000);
  agent.hook("PostToolBatch", { agent_id: "a1" });
  await world.run(1000);
  expect(agent.session.given).toBe("");
  await world.run(60_000);
  expect(world.keys()).toEqual(ONE_CYCLE);
});

test("a turn that starts by itself before /clear makes the memo stale, and a fresh one is asked for", async () => {
  const { world, agent, cross } = await scene({ config: { quiet_period: "10s" } });
  await cross({}, 5000);
  agent.submit("<task-notification>done", "agent", { steps: 2 });
  await world.run(60_000);
  expect([agent.asks, agent.clears]).toEqual([2, ["us"]]);
  expect(agent.session.given).toContain("END-MEMO-k1-2.");
});

test.each(["pasted", "entered", "queued"])(
  "with such a turn just as /clear is %s, the work is resumed once",
  async (moment) => {
    const { world, agent, cross, resumes } = await scene();
    const notify = () => agent.submit("<task-notification>done", "agent", { steps: 2 });
    const { enter } = agent.terminal;
    if (moment !== "queued") world.once(moment, notify);
    else
      agent.terminal.enter = (by) => {
        agent.terminal.enter = enter;
        notify();
        agent.terminal.enter(by);
      };
    await cross();
    expect([agent.clears, resumes()]).toEqual([["us"], 1]);
    expect(agent.session.given).toContain("END-MEMO");
  },
);

test("after thanks and a person's /clear, the memo is injected as stale, with that prompt", async () => {
  const { world, agent, cross, say } = await scene({ config: { quiet_period: "1m" } });
  await cross({}, 5000);
  await say("thanks");
  await say("/clear", {}, 120_000);
  expect(agent.session.given).toMatch(/is stale.*END-MEMO.*- thanks/s);
  expect(world.keys()).toEqual([]);
});

test("an opted-out agent is asked once in ten short turns", async () => {
  const { agent, cross, say } = await scene(OPTED_OUT);
  await cross();
  for (let turn = 0; turn < 10; turn++) await say("More.");
  expect(agent.asks).toBe(1);
});

test("quoted tags in a reply that was not asked for are no memo", async () => {
  const { world, say, memoFiles } = await scene();
  await say("Explain.", { reply: "<handoff>\nnext: continue\nAn example.\n</handoff>" }, 120_000);
  expect([memoFiles(), world.keys()]).toEqual([[], []]);
});

test("an opted-out agent's long turn runs to its own end", async () => {
  const { world, agent, cross } = await scene(OPTED_OUT);
  await cross({ steps: 20 });
  expect(
    world.disk
      .read(agent.transcript)
      .toString()
      .match(/"tool_use"/g),
  ).toHaveLength(20);
});

test("after thanks and quiet_period, the agent is asked again and rotates", async () => {
  const { world, agent, cross, say } = await scene({ config: { quiet_period: "1m" } });
  await cross({}, 5000);
  await say("thanks", {}, 59_000);
  expect([agent.asks, world.keys()]).toEqual([1, []]);
  await world.run(10_000);
  expect([agent.asks, world.keys()]).toEqual([2, [ASK, "Enter", ...ONE_CYCLE]]);
});

test("an agent prompted every 20 s rotates by 50k past the threshold, and loses no prompt", async () => {
  const { world, agent, say } = await scene({ config: { quiet_period: "1m" } });
  const prompts = Array.from({ length: 60 }, (_, index) => `Job ${index}`);
  for (const prompt of prompts) await say(prompt, { growth: 5000 }, 20_000);
  expect(world.history().map(({ tokensBefore }) => tokensBefore)).toEqual([155_000, 155_000]);
  expect(agent.heard.filter((text) => text !== RESUME)).toEqual(["Hello", ...prompts]);
});

test("killed just after its Enter, with SessionStart yet to run, the supervisor sends no second /clear", async () => {
  const { world, agent, cross } = await scene();
  world.force("supervisor-killed-after-enter");
  world.force("slow-SessionStart", 2);
  await cross();
  // No hook has handed the memo over by then, so the prompt names its path.
  const keys = ["/clear", "Enter", expect.stringMatching(`^${RESUME} .*read the memo`), "Enter"];
  expect([world.keys(), agent.clears]).toEqual([keys, ["us"]]);
});
