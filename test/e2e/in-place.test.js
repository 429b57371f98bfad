import { readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { freePort } from "../support/free-port.js";
import { HERDR_NAME } from "../support/herdr.js";
import { swapFaults } from "../support/swaps.js";
import { Terminal } from "../support/terminal.js";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const claude = { settings: { permissions: { allow: ["Bash", "Skill", "Read"] } } };
const inPlace = (options) =>
  useFleet({ method: "in-place", claude, api: { keepText: true, keepBodies: true }, ...options });
const kinds = (fleet, kind) => fleet.api.requests.filter((request) => request.kind === kind);

async function bareAgent(fleet, command = ["claude"]) {
  const terminal = new Terminal(fleet, command, { cwd: fleet.path("code/app") });
  await terminal.shows(/for shortcuts|⏸/);
  return terminal;
}

describe(`in place, with real Claude Code in ${HERDR_NAME}`, () => {
  test("a turn works straight through its rotation behind a draft, with one fork and no key", {
    tags: ["smoke"],
  }, async () => {
    const fleet = await inPlace();
    const port = await freePort();
    await fleet.watch(["--metrics", String(port)]);
    const pane = await fleet.greetedAgent();
    await pane.submit("Work. THINK PARALLEL=2 TOKENS=298000 STEPS=30 DELAY=200 MEMO_DELAY=1000");
    await pane.shows("Working on it.");
    await pane.type("half a thought");
    const rotation = await fleet.rotated(pane);
    await pane.shows("Resumed from MEMO-");

    const [fork] = fleet.forks();
    const first = await fleet.firstAfter(rotation);
    expect(rotation).toMatchObject({ method: "in-place", outcome: "resumed", sessionAfter: rotation.sessionBefore });
    expect([fleet.forks().length, kinds(fleet, "compact"), fleet.typed(), fleet.alerts()]).toEqual([1, [], [], []]);
    expect(swapFaults(fleet.api.requests)).toEqual([]);
    expect(fleet.requests().filter(({ time }) => time > fork.time && time < rotation.at).length).toBeGreaterThan(1);
    expect(first).toMatchObject({
      markersSeen: [fork.markerWritten],
      tokens: expect.toSatisfy((size) => size < 50_000),
    });
    const replies = first.body.messages.filter(({ role }) => role === "assistant");
    expect(new Set(replies.map(({ content }) => content.map(({ type }) => type).join()))).toEqual(
      new Set(["text,tool_use,tool_use"]),
    );
    expect(await pane.text()).toMatch(/❯ half a thought/);
    expect(await pane.text()).not.toContain("END-");

    expect(readFileSync(rotation.memoPath, "utf8")).toContain(fork.markerWritten);
    expect(statSync(rotation.memoPath).mode & 0o777).toBe(0o600);
    expect(await fleet.cli("memo", pane.id)).toContain(fork.markerWritten);
    expect(await fleet.cli("history")).toMatch(/size +in-place +resumed/);
    expect(await fleet.cli("explain", pane.id, "--gates")).toMatch(
      /Method +in-place \(the default\)[\s\S]*yes +the mod answers/,
    );
    expect(await fleet.row(pane)).toMatchObject({ method: "in-place", phase: "watching", rotations: 1 });
    const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
    expect(metrics).toContain('herd_resume_rotations_by_method_total{method="in-place"} 1');
  });

  test("a rotation in mid-turn starts our program four times at most, and for no hook of the swap", async () => {
    const fleet = await useFleet({ method: "in-place", config: { early: false }, api: { delay: 1000 } });
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, "TOKENS=296000 RATE=100");
    const path = ".local/share/herd-resume/hook.cjs";
    const note = 'require("node:fs").appendFileSync(process.env.HOME + "/starts", (process.argv[3] ?? "hook") + " ");';
    await pane.submit("ONCE=long STEPS=60 RATE=400 DELAY=500");
    await fleet.until("a few steps", () => fleet.requests().some(({ tokens }) => tokens > 298_800), pane);
    fleet.write(
      path,
      fleet.read(path).replace("\n", () => `\n${note}\n`),
    );
    await fleet.rotated(pane);
    expect(fleet.read("starts")).toMatch(/^(mod ){3,4}$/);
  });

  test("at idle the swap keeps a draft and the last answer alone, and shows one folded line", async () => {
    // The size is known while the person's Stop hook still runs.
    const hooks = { Stop: [{ hooks: [{ type: "command", command: "test -e ~/slow && sleep 3; touch ~/slow" }] }] };
    const fleet = await inPlace({ claude: { settings: { hooks } } });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, "TOKENS=310000 MEMO_DELAY=1000");
    await pane.type("half a thought");
    const rotation = await fleet.rotated(pane);
    await pane.shows("herd-resume ↻ Context rotated at 310k (ctrl+o)");
    expect(await pane.text()).toMatch(/● Answer 1\.[\s\S]*❯ half a thought/);
    await pane.press("enter");
    const { body, prompt } = await fleet.firstAfter(rotation);
    const replies = body.messages.filter(({ role }) => role === "assistant");
    expect([prompt, replies.map(({ content }) => content[0].text)]).toEqual(["half a thought", ["Answer 2."]]);
  });

  test("a loaded skill, plan mode, a background shell, an image and a queued prompt are all still there", async () => {
    const fleet = await inPlace();
    fleet.write(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nAlways tag first.");
    const image = fleet.write("code/app/shot.png", Buffer.from(PIXEL, "base64"));
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit('TOOL=Skill:{"skill":"deploy"};');
    await pane.shows("Done.");
    await fleet.turn(pane, "BACKGROUND=120 TOOL=EnterPlanMode:{};");
    const steps = `TOOL=Bash:{"command":"sleep 1"}; TOOL=Read:{"file_path":"${image}"}; TOOL=Bash:{"command":"sleep 4"};`;
    await pane.submit(`ONCE=a TOKENS=310000 MEMO_DELAY=2000 ${steps}`);
    await fleet.until("the long step", () => fleet.requests().some(({ target }) => target === "sleep 4"), pane);
    await pane.submit("Mind the changelog too.");
    const first = await fleet.firstAfter(await fleet.rotated(pane));
    expect(first.given).toContain("Always tag first.");
    expect(first.given).toMatch(/plan mode is (still )?active/i);
    expect(first.given).toContain("sleep 120");
    expect(first.given).toContain("Mind the changelog too.");
    expect(JSON.stringify(first.body.messages)).toContain('"type":"image"');
    expect(await pane.text()).toMatch(/plan mode on.*1 shell/);
    expect(swapFaults(fleet.api.requests)).toEqual([]);
  });

  test("a subagent works on through the swap, and no shell or setting sees our variable", async () => {
    const env = { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "99" };
    const fleet = await inPlace();
    fleet.write("bin/echo-env", '#!/bin/sh\necho "$CLAUDE_AUTOCOMPACT_PCT_OVERRIDE" >> ~/seen\n', { mode: 0o755 });
    const settings = fleet.read(".claude/settings.json");
    await fleet.watch();
    const pane = await fleet.greetedAgent({ env });
    const task = {
      description: "Survey",
      subagent_type: "general-purpose",
      prompt: "STEPS=40 STEP=echo-env",
      run_in_background: true,
    };
    await fleet.turn(pane, `TOOL=Agent:${JSON.stringify(task).replaceAll("=", "\\u003d")};`);
    await pane.submit("ONCE=a TOKENS=310000 STEPS=20 STEP=echo-env");
    const rotation = await fleet.rotated(pane);
    const own = () => fleet.api.requests.filter(({ agent }) => agent);
    await fleet.until("the subagent's end", () => own().some(({ tool, kind }) => kind === "main" && !tool), pane);
    await fleet.reaches(pane, { state: "idle" });
    await fleet.turn(pane, "STEPS=1 STEP=echo-env");
    expect(rotation.outcome).toBe("resumed");
    expect([own().length, own().at(-1).resultsSeen.length, kinds(fleet, "compact")]).toEqual([41, 40, []]);
    expect(own().at(-1).time).toBeGreaterThan(rotation.at);
    expect(new Set(fleet.read("seen").trim().split("\n"))).toEqual(new Set(["99"]));
    expect(fleet.read(".claude/settings.json")).toBe(settings);
  });

  test("an open dialog stays open while the memo is written, and the swap follows its answer", async () => {
    const fleet = await inPlace({ claude: {} });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit('ONCE=a TOKENS=310000 MEMO_DELAY=1000 SLEEP=0 TOOL=Bash:{"command":"touch stamp"};');
    await fleet.reaches(pane, { phase: "ready" });
    expect([await pane.text(), fleet.read("code/app/stamp")]).toEqual([
      expect.stringContaining("Do you want to proceed?"),
      null,
    ]);
    await pane.press("enter");
    await fleet.rotated(pane);
    expect([fleet.read("code/app/stamp"), fleet.typed(), swapFaults(fleet.api.requests)]).toEqual(["", [], []]);
  });

  test("a panel that is open at idle is left open", async () => {
    const fleet = await inPlace();
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit("/model");
    await pane.shows("Select model");
    await fleet.cli("rotate", pane.id);
    await fleet.until("the memo", () => fleet.forks().length > 0, pane);
    await sleep(2500);
    expect(await pane.text()).toContain("Select model");
    await pane.press("esc");
    expect(await fleet.rotated(pane)).toMatchObject({ method: "in-place", trigger: "command" });
  });

  test.each([
    ["in mid-turn", "STEPS=14 DELAY=100"],
    ["at idle", ""],
  ])("a checkpoint is run in the conversation before the fork, %s", async (_, steps) => {
    const fleet = await inPlace({ config: { checkpoint: "Run: echo checkpoint" } });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit(`TOKENS=310000 ${steps}`);
    expect((await fleet.rotated(pane)).method).toBe("in-place");
    const checkpoints = fleet.requests().filter(({ target }) => target === "echo checkpoint");
    expect(checkpoints).toHaveLength(1);
    expect(fleet.forks()[0].resultsSeen).toContain(checkpoints[0].callIds[0]);
  });

  test("a skipped agent gets a memo and keeps its context, and a person's /clear hands the memo over", async () => {
    const fleet = await inPlace();
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await fleet.cli("skip", pane.id);
    await fleet.turn(pane, "TOKENS=310000 STEPS=6");
    await pane.shows("memo saved. Type /clear");
    await fleet.reaches(pane, { reason: /skipped/, method: "in-place" });
    await pane.submit("/clear");
    const rotation = await fleet.rotated(pane);
    await fleet.turn(pane, "Go on.");
    expect(rotation).toMatchObject({ trigger: "person", method: null });
    expect((await fleet.firstAfter(rotation)).markersSeen).toEqual([fleet.forks()[0].markerWritten]);
  });

  test("an agent that a skip has held past its threshold rotates once the skip is taken back", async () => {
    const fleet = await inPlace();
    const pane = await fleet.greetedAgent();
    await fleet.cli("skip", "app");
    await fleet.turn(pane, "TOKENS=310000");
    await fleet.reaches(pane, { reason: /skipped/, phase: "ready" });
    await fleet.cli("unskip", "app");
    await fleet.reaches(pane, { rotations: 1 });
  });

  test("a person's /compact stays Claude Code's own, also with a memo waiting", async () => {
    const fleet = await inPlace();
    await fleet.watch();
    const pane = await fleet.greetedAgent({ env: { CLAUDE_AUTO_RESUME: "0" } });
    await fleet.turn(pane, "TOKENS=310000");
    await pane.shows("memo saved");
    await pane.submit("/compact");
    const rotation = await fleet.rotated(pane);
    await pane.shows("Compacted");
    await fleet.turn(pane, "Go on.");
    expect([rotation.trigger, kinds(fleet, "compact").length]).toEqual(["compaction", 1]);
    expect((await fleet.firstAfter(rotation)).given).toContain("The user is converting a parser.");
  });
});

describe("in place, with no herdr", () => {
  test("in a bare terminal with no supervisor it obeys pause and rotate, keeps history, and --continue finds the new context", async () => {
    const fleet = await inPlace({ herdr: false });
    const terminal = await bareAgent(fleet);
    await fleet.turn(terminal, "Hello");
    const name = `pid/${terminal.pty.pid}`;
    await fleet.cli("pause");
    await fleet.turn(terminal, "TOKENS=310000");
    await terminal.shows("memo saved");
    await sleep(1500);
    expect(fleet.history()).toEqual([]);
    await fleet.cli("unpause");
    await fleet.until("the held rotation", () => fleet.history().length === 1, terminal);
    await fleet.turn(terminal, "A small one.");
    // The answer is on the screen a moment before the mod has reported it.
    await fleet.until(
      "the mod's report",
      async () => !/next request/.test(await fleet.cli("explain", name, "--gates")),
      terminal,
    );
    expect(await fleet.cli("rotate", name)).toContain("rotates in place");
    await fleet.until("the rotation on request", () => fleet.history().length === 2, terminal);
    await terminal.shows(/Answer 3\.[\s\S]*Compacted/);
    expect([fleet.forks().length, fleet.supervisorPid()]).toEqual([2, null]);
    expect(await fleet.cli("memo", name, "--back", "1")).toContain(fleet.forks()[0].markerWritten);

    await terminal.submit("/exit");
    await terminal.done;
    await fleet.turn(await bareAgent(fleet, ["claude", "--continue"]), "Go on.");
    const { endsSeen, body } = fleet.requests().at(-1);
    expect(endsSeen).toEqual([fleet.forks()[1].markerWritten.replace("MEMO", "END")]);
    expect(body.messages.filter(({ role }) => role === "assistant")[0].content[0].text).toBe("Answer 3.");
  });

  test("under `run` it sends no key either", async () => {
    const fleet = await inPlace({ herdr: false, config: { autostart: true } });
    const terminal = await bareAgent(fleet, [...fleet.command, "run", "claude"]);
    await fleet.turn(terminal, "Hello");
    await terminal.submit("TOKENS=310000 STEPS=12 DELAY=100");
    const [rotation] = await fleet.until("the rotation", () => fleet.history().length > 0 && fleet.history(), terminal);
    expect([rotation.method, rotation.outcome, fleet.typed()]).toEqual(["in-place", "resumed", []]);
  });

  test("a nested claude -p past the threshold is left alone", async () => {
    const fleet = await inPlace({ herdr: false });
    const { stdout } = await fleet.spawn(["claude", "-p", "TOKENS=310000 STEPS=6 SAY=Its own."], {
      cwd: fleet.path("code/app"),
    }).done;
    expect([stdout, fleet.forks(), (await fleet.status()).agents]).toEqual(["Its own.\n", [], []]);
  });
});
