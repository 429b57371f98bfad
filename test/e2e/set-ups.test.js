// Other people's set-ups, on the real agent.
import { describe, expect, test } from "vitest";
import { RESUME_PROMPT } from "../support/fleet.js";
import { Herdr } from "../support/herdr.js";
import { Terminal } from "../support/terminal.js";
import { useFleet } from "../support/use.js";

const KEYS = (bindings) => JSON.stringify({ bindings: [{ context: "Chat", bindings }] });
const steps = (fleet) => fleet.requests().filter(({ target }) => target?.startsWith("echo step"));
const codes = (fleet) => fleet.alerts().map(({ code }) => code);

async function open(method, options) {
  const settings = {
    ...options?.claude?.settings,
    enabledPlugins: { "herd-resume@skills-dir": method === "in-place" },
  };
  const fleet = await useFleet({
    method,
    ...options,
    claude: { settings },
    config: { wait_timeout: "3s", ...options?.config },
  });
  await fleet.watch();
  return fleet;
}

describe.each(["in-place", "clear"])("by %s", (method) => {
  async function expectRotation(fleet, pane) {
    await pane.submit("TOKENS=310000 STEPS=8 DELAY=150");
    await fleet.until("the rotation", () => fleet.history()[0], pane);
    await pane.shows("Done.");
    expect([fleet.history()[0].method, fleet.history()[0].outcome]).toEqual([method, "resumed"]);
  }

  async function expectWorkLeftAlone(fleet, pane, code, cause) {
    await fleet.until("the alert", () => codes(fleet).length > 0 && steps(fleet).length === 10, pane);
    expect([codes(fleet), fleet.typed(), fleet.history()]).toEqual([[code], [], []]);
    expect(fleet.alerts()[0].message).toMatch(cause);
    expect((await fleet.run(["doctor"])).stdout).toMatch(cause);
  }

  test("a compaction point from /autocompact lowers the threshold", async () => {
    const fleet = await open(method, { claude: { settings: { autoCompactWindow: 200_000 } } });
    const pane = await fleet.greetedAgent();
    await fleet.reaches(pane, { threshold: 137_000 });
    await pane.submit("TOKENS=140000");
    expect((await fleet.rotated(pane)).method).toBe(method);
  });

  test("with no transcript it rotates in place, and else one alert says why not", async () => {
    const fleet = await open(method);
    const pane = await fleet.greetedAgent({ env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: "1" } });
    if (method === "in-place") return expectRotation(fleet, pane);
    await pane.submit("TOKENS=310000 STEPS=10");
    await expectWorkLeftAlone(fleet, pane, "no-count", /CLAUDE_CODE_SKIP_PROMPT_HISTORY/);
  });

  test("a gateway that counts nothing gives one alert", async () => {
    const fleet = await open(method);
    const pane = await fleet.agent();
    await pane.submit("USAGE=0 STEPS=10");
    await expectWorkLeftAlone(fleet, pane, "no-count", /count no tokens/);
  });

  test("it rotates under an editor's entry point, a pty wrapper and a long name", async () => {
    const fleet = await open(method);
    const command = process.platform === "linux" ? "script -qc claude /dev/null" : "script -q /dev/null claude";
    const pane = await fleet.greetedAgent({ command, env: { CLAUDE_CODE_ENTRYPOINT: "claude-vscode" } });
    await pane.submit(`/rename ${"long name ".repeat(18)}`);
    await pane.shows(/^ long name.*… ─/m);
    await expectRotation(fleet, pane);
  });

  test("in screen-reader mode it rotates in place, and else its work is not stopped", async () => {
    const fleet = await open(method);
    const pane = await fleet.herdr.open(fleet.path("code/app"), "claude", { CLAUDE_AX_SCREEN_READER: "1" });
    await pane.shows("manual mode on");
    if (method === "in-place") return expectRotation(fleet, pane);
    await pane.submit("TOKENS=310000 STEPS=10");
    await expectWorkLeftAlone(fleet, pane, "cannot-type", /screen-reader mode/);
  });

  test("far under the threshold a question, a long retry and a limit come first, and alert once each", async () => {
    const fleet = await open(method, { config: { recover: [] } });
    const [done, asking, retrying] = [await fleet.greetedAgent(), await fleet.agent(), await fleet.agent()];
    const limited = await fleet.agent({ env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    await asking.submit("ASK");
    await retrying.submit("ERROR=429 RETRY_AFTER=50");
    await limited.submit("ERROR=429");
    await fleet.until("three alerts", () => codes(fleet).length >= 3, retrying);
    const { agents } = await fleet.status();
    const reasonOf = ({ id }) => agents.find(({ pane }) => pane === id).reason;
    expect(agents.at(-1)).toMatchObject({ pane: done.id, needsPerson: false });
    expect([asking, retrying, limited].map(reasonOf).join("\n")).toMatch(
      /dialog.*\n.*retrying in.*\n.*usage limit.*Scripted 429/,
    );
    process.kill(agents.find(({ pane }) => pane === retrying.id).pid, "SIGKILL");
    await fleet.until("the alert for the exit", () => codes(fleet).length >= 4);
    expect(codes(fleet).sort()).toEqual(["agent-gone", "api-error", "blocked", "retrying"]);
  });
});

test("a compaction that no setting that we read explains is learned, and reported once", async () => {
  const fleet = await open("clear");
  const settings = fleet.write("hidden settings.json", '{"autoCompactWindow":200000}');
  const pane = await fleet.greetedAgent({ command: `claude --settings '${settings}'` });
  await pane.submit("TOKENS=160000 RATE=3000 STEPS=6");
  await fleet.until("the alert", () => codes(fleet).length > 0, pane);
  expect(codes(fleet)).toEqual(["compacted-first"]);
  expect(Math.abs((await fleet.row(pane)).threshold - 137_000)).toBeLessThan(6000);
});

test("status names the file that turns hooks off, and one alert follows its first work", async () => {
  const fleet = await open("in-place");
  const path = fleet.write("code/app/.claude/settings.json", '{"disableAllHooks":true}');
  const pane = await fleet.agent();
  await pane.submit("STEPS=3 DELAY=2000");
  await fleet.until("the alert", () => codes(fleet).length > 0, pane);
  expect([codes(fleet), (await fleet.row(pane)).reason]).toEqual([["no-hooks"], expect.stringContaining(path)]);
  expect((await fleet.run(["doctor"])).stdout).toContain(path);
});

test("where Enter is a new line and Ctrl+J submits, Ctrl+J is pressed", async () => {
  const fleet = await open("clear", { herdr: false });
  fleet.write(".claude/keybindings.json", KEYS({ enter: "chat:newline", "ctrl+j": "chat:submit" }));
  const terminal = new Terminal(fleet, [...fleet.command, "run", "claude"], { cwd: fleet.path("code/app") });
  fleet.herdr = await new Herdr(fleet).start();
  const pane = await fleet.agent();
  await terminal.shows(/for shortcuts|⏸/);
  terminal.type("TOKENS=310000");
  await pane.type("TOKENS=310000");
  await Promise.all([terminal.shows("310000"), pane.shows("310000")]);
  terminal.type("\x1b[106;5u");
  await pane.press("ctrl+j");
  await fleet.until("both rotations", () => fleet.history().length === 2, pane);
  expect(fleet.requests().filter(({ prompt }) => prompt === RESUME_PROMPT)).toHaveLength(2);
});

test("a pane of 42 by 9 gets a short resume prompt, and the model the whole one", async () => {
  const fleet = await open("clear", { herdr: false, api: { keepText: true } });
  const terminal = new Terminal(fleet, [...fleet.command, "run", "claude"], {
    cwd: fleet.path("code/app"),
    cols: 42,
    rows: 9,
  });
  await terminal.shows("❯");
  await terminal.submit("TOKENS=310000");
  const rotation = await fleet.until("the rotation", () => fleet.history()[0], terminal);
  expect(await fleet.firstAfter(rotation)).toMatchObject({
    prompt: "herd-resume: go on",
    given: expect.stringContaining(RESUME_PROMPT),
  });
});

test("under run it rotates after the window has shrunk", async () => {
  const fleet = await open("clear", { herdr: false });
  const terminal = new Terminal(fleet, [...fleet.command, "run", "claude"], {
    cwd: fleet.path("code/app"),
    cols: 120,
    rows: 40,
  });
  await terminal.shows("⏸");
  await fleet.turn(terminal, "Hello");
  terminal.resize(80, 24);
  await terminal.submit("TOKENS=310000");
  expect((await fleet.until("the rotation", () => fleet.history()[0], terminal)).outcome).toBe("resumed");
});
