import { describe, expect, test } from "vitest";
import { HERDR_NAME } from "../support/herdr.js";
import { swapFaults } from "../support/swaps.js";
import { Terminal } from "../support/terminal.js";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

const PERMISSIONS = { allow: ["Bash", "Skill", "Read"] };
const hook = (command) => [{ hooks: [{ type: "command", command }] }];
const kinds = (fleet, kind) => fleet.api.requests.filter((request) => request.kind === kind);

function fleetWith({ plan, settings, api, ...options } = {}) {
  const claude = { plan, settings: { permissions: PERMISSIONS, ...settings } };
  return useFleet({ method: "in-place", claude, api: { keepText: true, keepBodies: true, ...api }, ...options });
}

async function bareAgent(fleet, flags = []) {
  const terminal = new Terminal(fleet, ["claude", ...flags], { cwd: fleet.path("code/app") });
  await terminal.shows(/for shortcuts|⏸/);
  return terminal;
}

/** Has the agent load a folder's instructions, a path's rule, a tool and a skill. Gives a check that all are there. */
async function loadEverything(fleet) {
  fleet.write("code/app/billing/CLAUDE.md", "Amounts are whole cents.");
  fleet.write("code/app/.claude/rules/money.md", '---\npaths:\n  - "billing/**"\n---\nNo floats in billing.');
  fleet.write(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nAlways tag first.");
  const file = fleet.write("code/app/billing/invoice.ts", "export {};\n");
  await fleet.watch();
  const pane = await fleet.agent({ env: { ENABLE_TOOL_SEARCH: "true" } });
  await fleet.turn(pane, "STEPS=3");
  await fleet.turn(
    pane,
    `TOOL=Read:{"file_path":"${file}"}; TOOL=ToolSearch:{"query":"select:WebFetch","max_results":1};`,
  );
  await pane.submit('TOOL=Skill:{"skill":"deploy"};');
  await pane.shows("Done.");
  const expectAllIn = ({ given, body }) => {
    for (const text of ["whole cents", "No floats", "Always tag first"]) expect(given).toContain(text);
    expect(body.tools.map(({ name }) => name)).toContain("WebFetch");
  };
  return { pane, expectAllIn };
}

describe(`a rotation proves itself, with real Claude Code in ${HERDR_NAME}`, () => {
  test.each([
    ["in the same session", {}],
    ["in a new session, on a Team plan", { plan: "team" }],
    ["by /clear", { method: "clear" }],
  ])("instructions, rules, tools and skills that were loaded outlast two rotations %s", async (_, options) => {
    const fleet = await fleetWith(options);
    const { pane, expectAllIn } = await loadEverything(fleet);
    for (const round of [1, 2]) {
      await pane.submit(`ONCE=r${round} TOKENS=310000 STEPS=14 DELAY=200`);
      const rotation = await fleet.rotated(pane, round);
      expectAllIn(await fleet.firstAfter(rotation));
      expect(rotation.checked).toContain("next-request-small");
      await fleet.reaches(pane, { state: "idle" });
    }
    expect([kinds(fleet, "compact"), kinds(fleet, "invalid"), fleet.alerts()]).toEqual([[], [], []]);
  });

  test("what a rotation by /clear has carried over outlasts the swaps that follow it", async () => {
    const fleet = await fleetWith({ method: "clear" });
    const { pane, expectAllIn } = await loadEverything(fleet);
    for (const [index, method] of ["clear", "in-place", "in-place"].entries()) {
      fleet.configure({ method });
      await pane.submit(`ONCE=r${index} TOKENS=310000 STEPS=14 DELAY=200`);
      const rotation = await fleet.rotated(pane, index + 1);
      expect(rotation.method).toBe(method);
      expectAllIn(await fleet.firstAfter(rotation));
      await fleet.reaches(pane, { state: "idle" });
    }
  });

  test("instructions that were loaded after the fork outlast the next swap too", async () => {
    const fleet = await fleetWith();
    fleet.write("code/app/billing/CLAUDE.md", "Amounts are whole cents.");
    const file = fleet.write("code/app/billing/invoice.ts", "export {};\n");
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, `TOKENS=310000 MEMO_DELAY=1500 SLEEP=0 TOOL=Read:{"file_path":"${file}"};`);
    await pane.shows("Compacted");
    await fleet.turn(pane, "A small one.");
    await pane.submit("ONCE=a TOKENS=310000 STEPS=14 DELAY=200");
    expect((await fleet.firstAfter(await fleet.rotated(pane, 2))).given).toContain("whole cents");
  });

  test.each([
    ["a person's hook", 'STEPS=15 TOOL=Bash:{"command":"echo 1"}; TOOL=Bash:{"command":"echo HALT"};', "Halted."],
    ["an outage", "STEPS=15 LIMIT=529:4 LIMIT_AT=2", "API Error"],
    ["a refusal", "STEPS=15 REFUSE_AT=2", /API Error|unable|flagged/],
  ])("after a turn that %s has cut short, no memo is written that misses it", async (_, work, sign) => {
    const halt = `grep -q HALT && echo '{"continue":false,"stopReason":"Halted."}'; true`;
    const fleet = await fleetWith({ settings: { hooks: { PostToolUse: hook(halt) } } });
    fleet.configure({ quiet_period: "0s", autostart: false, recover: [] });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit(`ONCE=a TOKENS=256000 ${work}`);
    await pane.shows(sign);
    await sleep(4500);
    expect(fleet.forks()).toEqual([]);
    const { resultsSeen } = fleet.requests().at(-1);
    await fleet.cli("rotate", pane.id);
    await fleet.rotated(pane);
    expect(fleet.api.requests.find(({ markerWritten }) => markerWritten).resultsSeen).toEqual(
      expect.arrayContaining(resultsSeen),
    );
    expect(resultsSeen.length).toBeGreaterThan(0);
  });

  test("Esc in a swap at idle leaves no command of ours in the box, and the next turn swaps", async () => {
    const hooks = { PreCompact: hook("[ -e ~/begun ] || { touch ~/begun; sleep 20; }") };
    const fleet = await fleetWith({ settings: { hooks } });
    const pane = await fleet.greetedAgent();
    await pane.submit("TOKENS=310000");
    await fleet.until("the swap", () => fleet.read("begun") !== null, pane);
    await pane.type("\x1b");
    await fleet.until("the wait", async () => /Esc|interrupted/.test((await fleet.status()).agents[0].reason), pane);
    await pane.submit("Go on.");
    await fleet.until("the history", () => fleet.history().length > 0, pane);
    expect(fleet.history()).toMatchObject([{ method: "in-place" }]);
    expect(fleet.requests().some(({ given }) => given.includes("Go on."))).toBe(true);
    expect([kinds(fleet, "compact"), fleet.alerts()]).toEqual([[], []]);
  });

  test("signed thinking does not outlast the turns that it is bound to", async () => {
    const fleet = await fleetWith({ api: { thinking: "strict" } });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit("TOKENS=298000 STEPS=20 DELAY=150");
    const { checked } = await fleet.rotated(pane);
    expect(checked).toEqual(["can-swap", "memo-read-context", "memo-on-disk", "next-request-small"]);
    expect([kinds(fleet, "invalid"), swapFaults(fleet.api.requests)]).toEqual([[], []]);
    expect(await fleet.cli("history", "--thread", pane.id)).toMatch(/Checked: .*memo's request read the context/);
  });

  test.each(["claude-sonnet-4-5", "claude-haiku-4-5"])(
    "%s swaps in mid-turn, and no hook sees a variable of ours",
    async (model) => {
      const note = hook("env | grep COMPACT >> ~/seen; true");
      const hooks = { PreToolUse: note, PostToolUse: note, PreCompact: note, PostCompact: note, Stop: note };
      const fleet = await fleetWith({ herdr: false, settings: { model, hooks } });
      const terminal = await bareAgent(fleet);
      await fleet.turn(terminal, "Hello");
      await terminal.submit("TOKENS=138000 STEPS=14 DELAY=200");
      await terminal.shows("Resumed from MEMO-");
      await fleet.until("the history", () => fleet.history().length > 0, terminal);
      expect(fleet.history()).toMatchObject([{ method: "in-place", outcome: "resumed" }]);
      expect([fleet.forks().length, fleet.read("seen")]).toEqual([1, ""]);
    },
  );

  test.each([
    ["a rewind to before a swap", {}, "TOKENS=290000", 300_000],
    ["a change to a smaller model", {}, "TOKENS=125000", 137_000],
    ["a lowered compaction point, in a first turn", { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "20" }, "RATE=4000", 166_000],
  ])("a long turn rotates at the threshold after %s", async (what, env, growth, threshold) => {
    const fleet = await fleetWith();
    await fleet.watch();
    const pane = await fleet.agent({ env });
    if (what.includes("rewind")) {
      await fleet.turn(pane, "TOKENS=200000");
      await fleet.turn(pane, "TOKENS=270000");
      await pane.shows("Compacted");
      await pane.submit("/rewind");
      await pane.shows("(current)");
      await fleet.until(
        "the prompt to be chosen",
        () =>
          pane
            .press("up")
            .then(() => sleep(300))
            .then(async () => /^ +❯ ONCE=2/m.test(await pane.text())),
        pane,
      );
      await pane.press("enter");
      await pane.shows("Restore conversation");
      await pane.press("enter");
      await pane.shows(/─\s+❯ ONCE=2/);
      await pane.press("ctrl+u");
    } else if (what.includes("model")) {
      await fleet.turn(pane, "TOKENS=90000");
      await pane.submit("/model claude-sonnet-4-6");
      await pane.shows("Switch model?");
      await pane.press("enter");
      await pane.shows("Set model");
    }
    const count = fleet.history().length;
    await pane.submit(`Work. ${growth} STEPS=60 DELAY=200`);
    const rotation = await fleet.rotated(pane, count + 1);
    expect(rotation).toMatchObject({ method: "in-place", cause: "size" });
    expect(rotation.tokensBefore - threshold).toSatisfy((over) => over >= 0 && over < 25_000);
    expect([kinds(fleet, "compact"), fleet.alerts()]).toEqual([[], []]);
  });

  test("a memo folder that cannot be written stops no work, and one alert names it", async () => {
    const fleet = await fleetWith();
    fleet.write(".claude/handoff", "A file in the folder's place.");
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, "TOKENS=295000 STEPS=20");
    await fleet.reaches(pane, { reason: /memo folder cannot be written/, needsPerson: true });
    await fleet.until("the alert", () => fleet.alerts().length > 0, pane);
    expect(fleet.requests().filter(({ tool }) => tool)).toHaveLength(20);
    expect(fleet.forks()).toEqual([]);
    expect(fleet.alerts()).toMatchObject([
      { code: "memo-folder", message: expect.stringContaining(fleet.path(".claude/handoff")) },
    ]);
  });

  test.each([
    ["stale", "HERDR_PANE_ID=w99:p9 claude", /HERDR_PANE_ID names w99:p9/],
    ["missing", "env -u HERDR_PANE_ID claude", /has no HERDR_PANE_ID/],
  ])("an agent whose pane id is %s gets one true alert, and still rotates in place", async (_, command, says) => {
    const fleet = await fleetWith({ config: { wait_timeout: "2s" } });
    await fleet.watch();
    const pane = await fleet.greetedAgent({ command });
    await pane.submit("TOKENS=310000 STEPS=30 DELAY=200");
    await pane.shows("Resumed from MEMO-");
    await fleet.until("the alert", () => fleet.alerts().length > 0, pane);
    // With so short a timeout, a swap on a busy machine is truly late.
    const alerts = fleet.alerts().filter(({ code }) => code !== "next-gap");
    expect(alerts).toMatchObject([{ code: "wrong-pane", message: expect.stringMatching(says) }]);
    expect((await fleet.status()).agents).toMatchObject([{ method: "in-place", rotations: 1 }]);
  });
});

describe("under an organisation's policy", () => {
  test("with no pane, a turn goes on in a new session behind a draft, on one memo", async () => {
    const fleet = await fleetWith({ plan: "enterprise", herdr: false });
    const terminal = await bareAgent(fleet);
    await fleet.turn(terminal, "Hello");
    expect(await fleet.cli("status")).toMatch(/in a new session, as an\s+organisation's\s+policy/);
    await terminal.submit("TOKENS=298000 STEPS=24 DELAY=200 MEMO_DELAY=700");
    await terminal.shows("Working on it.");
    terminal.type("half a thought");
    await terminal.shows("Resumed from MEMO-");
    const [rotation] = await fleet.until("the history", () => fleet.history().length > 0 && fleet.history(), terminal);
    const [fork] = fleet.forks();
    const before = fleet.requests().filter(({ session }) => session === rotation.sessionBefore);
    const { given } = await fleet.firstAfter(rotation);
    const unseen = before.filter(({ callIds: [id] }) => id && !fork.resultsSeen.includes(id));
    expect(unseen.length).toBeGreaterThan(1);
    for (const { target } of unseen) expect(given).toContain(`It returned:\n\`\`\`\n${target.replace("echo ", "")}\n`);
    expect(rotation).toMatchObject({
      method: "in-place",
      outcome: "resumed",
      checked: expect.arrayContaining(["new-session"]),
    });
    expect([fleet.forks().length, kinds(fleet, "compact")]).toEqual([1, []]);
    expect(terminal.text()).toMatch(/❯ half a thought/);
    expect((await fleet.run(["doctor"])).stdout).toMatch(
      /in a new session, as an organisation's policy[\s\S]*Checked: /,
    );
  });

  test("at idle the last answer stays on the screen, and the handoff outlasts an exit and a fork", async () => {
    const fleet = await fleetWith({ plan: "team", herdr: false });
    const terminal = await bareAgent(fleet);
    await fleet.turn(terminal, "Hello");
    await fleet.turn(terminal, "TOKENS=310000");
    await terminal.shows(/cleared the conversation[\s\S]*Answer 2\./);
    await terminal.submit("/exit");
    await terminal.done;
    await fleet.turn(await bareAgent(fleet, ["--continue", "--fork-session"]), "Go on.");
    expect(fleet.requests().at(-1)).toMatchObject({ markersSeen: [fleet.forks()[0].markerWritten], tokens: 20_000 });
  });

  test("a tool that was loaded outlasts a rotation, a fork of the session and another rotation", async () => {
    const fleet = await fleetWith({ plan: "team", herdr: false });
    fleet.env.ENABLE_TOOL_SEARCH = "true";
    const first = await bareAgent(fleet);
    await fleet.turn(first, 'TOKENS=310000 TOOL=ToolSearch:{"query":"select:WebFetch","max_results":1};');
    await first.shows("cleared the conversation");
    await fleet.turn(first, "Go on.");
    await first.submit("/exit");
    await first.done;
    const fork = await bareAgent(fleet, ["--continue", "--fork-session"]);
    await fork.submit("ONCE=f TOKENS=310000 STEPS=20 DELAY=200");
    const rotation = await fleet.until("the second rotation", () => fleet.history()[1], fork);
    const { body } = await fleet.firstAfter(rotation);
    expect(body.tools.map(({ name }) => name)).toContain("WebFetch");
  });

  test("an open goal is set again in the new session", async () => {
    const fleet = await fleetWith({ plan: "team" });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, "TOKENS=220000");
    await pane.submit("/goal Finish. AGAIN UNMET=70");
    const { sessionAfter } = await fleet.rotated(pane);
    await fleet.until(
      "the goal's judge",
      () => kinds(fleet, "goal").some(({ session }) => session === sessionAfter),
      pane,
    );
    expect(fleet.typed()).toEqual([]);
  });
});
