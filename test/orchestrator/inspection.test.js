import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { HookCaller, payload } from "../support/hook-caller.js";
import { isRunning } from "../support/sandbox.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

async function installed(config = {}) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false, ...config });
  await sandbox.cli("install");
  return sandbox;
}

describe("history", () => {
  const HOUR = 3_600_000;
  function withHistory() {
    const sandbox = useSandbox();
    const entry = (id, at, pane, project, name = null) =>
      JSON.stringify({
        version: 1,
        id,
        at,
        host: "default",
        pane,
        name,
        project: sandbox.path(project),
        trigger: "threshold",
        outcome: "resumed",
        tokensBefore: 301_000,
        tokensAfter: 22_000,
        durationMs: 9000,
      });
    const lines = [
      entry("old", Date.parse("2026-03-01T23:30Z"), "w1:p1", "code/app"),
      '{"version":1,"at":17',
      entry("deep", Date.now() - 5 * HOUR, "w1:p2", "code/app/web", "Reviewer"),
      entry("new", Date.now() - HOUR, "w1:p1", "code/apple\x1b[2J"),
    ];
    sandbox.write(".local/state/herd-resume/history.jsonl", `${lines.join("\n")}\n`);
    return sandbox;
  }

  test.each([
    [[], "old deep new"],
    [["--pane", "default/W1:P1"], "old new"],
    [["--pane", "reviewer"], "deep"],
    [["--pane", "app"], "old"],
    [["--project", "code/app/"], "old deep"],
    [["--project", "Web"], "deep"],
    [["--since", "2h"], "new"],
    [["--since", "1d", "--until", "2 hours ago"], "deep"],
    [["--since", "2026-03-01", "--until", "2026-03-01"], "old"],
    [["--limit", "1"], "new"],
  ])("%j gives %s", async (args, ids) => {
    const { stdout } = await withHistory().run(["history", "--json", ...args], { env: { TZ: "UTC" } });
    expect(
      JSON.parse(stdout)
        .rotations.map(({ id }) => id)
        .join(" "),
    ).toBe(ids);
  });

  test("the table holds no control sequence, and a day that does not exist is refused", async () => {
    const sandbox = withHistory();
    expect(await sandbox.cli("history")).toMatch(/^[^\x1b]*301k +22k +9s[^\x1b]*3 rotations[^\x1b]*$/);
    expect(await sandbox.run(["history", "--since", "2026-02-30"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Allowed"),
    });
  });
});

test("memo shows the current memo with the last answer, then the archived one, also after the agent has ended", async () => {
  const sandbox = await installed();
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  await agent.stop(310_000, "The parser is done.");
  expect(await sandbox.run(["memo", "w1:p1"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no memo") });
  await agent.stop(311_000, "<handoff>\nGoal: one\n</handoff>", { stop_hook_active: true });
  expect(await sandbox.cli("memo", "w1:p1")).toMatch(/current[\s\S]*Goal: one[\s\S]*The parser is done/);
  await agent.clear();
  await agent.stop(20_000);
  await agent.handOver("Goal: two");
  process.kill(agent.pid);
  await until("the agent to end", () => !isRunning(agent.pid));
  expect((await sandbox.run(["memo"], { env: { HERDR_PANE_ID: "w1:p1" } })).stdout).toContain("Goal: two");
  expect(await sandbox.cli("memo", "w1:p1", "--back", "1")).toMatch(
    /handed over[\s\S]*Goal: one[\s\S]*The parser is done[\s\S]*File: .*used\//,
  );
});

test("rotate refuses a paused agent with the remedy, and rotates none if one name is wrong", async () => {
  const sandbox = await installed();
  await new HookCaller(sandbox, { pane: "w1:p1" }).stop(50_000);
  expect((await sandbox.run(["rotate", "w1:p1"])).stderr).toContain("no supervisor");
  sandbox.configure({});
  expect((await sandbox.run(["rotate", "w1:p1", "w9:p9"])).code).toBe(1);
  await sandbox.cli("pause", "w1:p1");
  expect((await sandbox.run(["rotate", "w1:p1"])).stderr).toContain("unpause");
  expect((await sandbox.status()).agents[0].phase).toBe("watching");
});

describe("doctor", () => {
  const faults = async (sandbox, args = [], env = {}) => {
    const { code, stdout } = await sandbox.run(["doctor", "--json", ...args], { env });
    const found = JSON.parse(stdout).findings.filter(({ status }) => status !== "ok");
    expect(found.filter(({ fix }) => !fix)).toEqual([]);
    return { code, text: found.map(({ text, fix }) => `${text} ${fix}`).join("\n") };
  };
  const editSettings = (edit) => (sandbox) => {
    const settings = JSON.parse(sandbox.read(".claude/settings.json"));
    edit(settings);
    sandbox.write(".claude/settings.json", JSON.stringify(settings));
  };

  test("passes after install, and fails before", async () => {
    expect(await faults(useSandbox())).toMatchObject({ code: 1, text: expect.stringContaining("herd-resume install") });
    expect((await faults(await installed())).code).toBe(0);
  });

  test.each([
    [/cannot run/, (sandbox) => rmSync(sandbox.path(".local/share/herd-resume/hook.cjs"))],
    [/lacks our hook for Stop/, editSettings(({ hooks }) => delete hooks.Stop)],
    [/disableAllHooks/, editSettings((settings) => Object.assign(settings, { disableAllHooks: true }))],
    [
      /Rival.*handoff-inject.sh/,
      editSettings(({ hooks }) => hooks.Stop.push({ hooks: [{ command: "~/handoff-inject.sh" }] })),
    ],
    [/line 1/, (sandbox) => sandbox.write(".claude/settings.json", "{,")],
    [/threshold = "lots"/, (sandbox) => sandbox.configure({ threshold: "lots" })],
    [/Memo folder/, (sandbox) => sandbox.write(".claude/handoff", "")],
    [/2.0.77 is too old/, (sandbox) => sandbox.write("bin/claude", "#!/bin/sh\necho 2.0.77", { mode: 0o755 })],
  ])("fails with %s", async (cause, damage) => {
    const sandbox = await installed();
    damage(sandbox);
    expect(await faults(sandbox)).toEqual({ code: 1, text: expect.stringMatching(cause) });
  });

  test("names a compaction window that lowers the threshold, and tries the notify command", async () => {
    const sandbox = await installed({ notify_command: "echo >> ~/got" });
    const { text } = await faults(sandbox, ["--notify"], { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000" });
    expect(text).toMatch(/due at 237k.*363000 or more/);
    expect(sandbox.read("got")).toContain("test alert");
    expect((await faults(sandbox, ["--notify"], { AUTO_RESUME_NOTIFY_CMD: "false" })).code).toBe(1);
  });
});

describe("statusline", () => {
  const draw = async (sandbox, agent, name) => {
    const { command } = JSON.parse(sandbox.read(".claude/settings.json")).statusLine;
    const input = JSON.stringify(payload(name));
    return (await sandbox.spawn(["/bin/sh", "-c", command], { env: agent?.env, input }).done).stdout;
  };

  test("shows the payload's tokens against the threshold, and the phase", async () => {
    const sandbox = await installed();
    await sandbox.cli("install", "--statusline");
    const agent = new HookCaller(sandbox, { pane: "w1:p1" });
    await agent.fire("SessionStart.startup");
    const tokens = Math.round(payload("statusline.over-threshold").context_window.total_input_tokens / 1000);
    expect(await draw(sandbox, agent, "statusline.over-threshold")).toMatch(`${tokens}k/300k · due`);
    expect(await draw(sandbox, null, "statusline.startup")).toBe("-/300k · no hook has run\n");
  });

  test("keeps the user's line, also with our program gone, and gives it back after other edits", async () => {
    const sandbox = useSandbox();
    const statusLine = { type: "command", command: `printf '%s' "it's $(grep -c session_id)" # mine`, padding: 1 };
    sandbox.write(".claude/settings.json", JSON.stringify({ statusLine }));
    await sandbox.cli("install", "--statusline");
    expect(await sandbox.cli("install", "--statusline")).toContain("up to date");
    expect(await draw(sandbox, null, "statusline.startup")).toMatch(/^it's 1\n-\/300k/);
    rmSync(sandbox.path(".local/share"), { recursive: true });
    expect(await draw(sandbox, null, "statusline.startup")).toBe("it's 1\n");
    sandbox.write(".claude/settings.json", sandbox.read(".claude/settings.json").replace("{", '{"model":"x",'));
    await sandbox.cli("uninstall");
    expect(JSON.parse(sandbox.read(".claude/settings.json"))).toEqual({ model: "x", statusLine });
  });
});

test("every command's help has examples", async () => {
  const sandbox = useSandbox();
  const names = [...(await sandbox.cli("--help")).matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(12);
  for (const name of names) expect(await sandbox.cli(name, "--help")).toMatch(/Examples:\n {2}herd-resume /);
});
