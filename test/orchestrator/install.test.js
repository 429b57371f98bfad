import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { editUserFile } from "../../orchestrator/platform/user-file.ts";
import { HookCaller } from "../support/hook-caller.js";
import { ROOT } from "../support/sandbox.js";
import { useSandbox } from "../support/use.js";

const SETTINGS = ".claude/settings.json";
const handler = (command) => ({ hooks: [{ type: "command", command }] });
const theirs = {
  model: "opus",
  hooks: { Stop: [handler("say done")] },
  statusLine: { type: "command", command: "date" },
};
const pretty = `${JSON.stringify(theirs, null, 2)}\n`;

test.each([
  ["two spaces", pretty],
  ["tabs and no last newline", JSON.stringify(theirs, null, "\t")],
  ["one line", JSON.stringify(theirs)],
  ["CRLF and a byte order mark", `\ufeff${pretty.replaceAll("\n", "\r\n")}`],
  ["an empty file", ""],
  ["no file", null],
])("install keeps %s, twice changes nothing, and uninstall restores the bytes", async (_, text) => {
  const sandbox = useSandbox();
  if (text !== null) sandbox.write(SETTINGS, text);
  await sandbox.cli("install");
  const installed = sandbox.read(SETTINGS);
  expect(JSON.parse(installed.replace(/^\ufeff/, "")).hooks.SessionStart).toHaveLength(5);
  // Every byte of theirs is still there, in order.
  let at = 0;
  for (const character of text ?? "") {
    at = installed.indexOf(character, at) + 1;
    expect(at).toBeGreaterThan(0);
  }
  if (text?.includes("\r\n")) expect(installed).not.toMatch(/[^\r]\n/);
  expect(await sandbox.cli("install")).toContain("up to date");
  expect(sandbox.read(SETTINGS)).toBe(installed);
  await sandbox.cli("uninstall");
  expect([sandbox.read(SETTINGS), sandbox.list(".local/share/herd-resume")]).toEqual([text, []]);
});

test.each([
  ["no skills folder", []],
  ["skills of their own", [".claude/skills/deploy/SKILL.md"]],
])("with %s, install adds the mod and uninstall leaves no trace of it", async (_, paths) => {
  const sandbox = useSandbox();
  for (const path of [SETTINGS, ...paths]) sandbox.write(path, pretty);
  const tree = () => readdirSync(sandbox.path(".claude"), { recursive: true }).sort();
  const before = tree();
  expect(await sandbox.cli("install", "--dry-run")).toContain("Would install the mod");
  expect(tree()).toEqual(before);
  await sandbox.cli("install");
  const launcher = JSON.stringify(sandbox.path(".local/share/herd-resume/hook.sh"));
  expect(sandbox.read(".claude/skills/herd-resume/hooks/register.js")).toContain(launcher);
  await sandbox.cli("uninstall");
  expect(tree()).toEqual(before);
});

test("somebody else's files in the mod's place stop the install, and are never removed", async () => {
  const sandbox = useSandbox();
  sandbox.write(".claude/skills/herd-resume/SKILL.md", "Mine.");
  expect(await sandbox.run(["install"])).toMatchObject({ code: 1, stderr: expect.stringContaining("not ours") });
  await sandbox.cli("uninstall");
  expect([sandbox.read(SETTINGS), sandbox.read(".claude/skills/herd-resume/SKILL.md")]).toEqual([null, "Mine."]);
});

test("the hook lines are those of release 0.1, and until `install` renews their program, status says so and no record is written", async () => {
  const sandbox = useSandbox();
  await sandbox.cli("install");
  const line = `sh '${sandbox.path(".local/share/herd-resume/hook.sh")}' claude 2>/dev/null || cat >/dev/null`;
  expect(new HookCaller(sandbox).lines("PostToolBatch")).toEqual([line]);
  sandbox.write(".local/share/herd-resume/hook.cjs", "// An earlier release.");
  expect((await sandbox.run(["status"])).stderr).toMatch(/from another release. Run `herd-resume install`/);
  expect(await sandbox.run(["rotate", "w1:p1"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("install` first"),
  });
  await sandbox.cli("pause");
  for (const args of [["unpause"], ["unpause", "--all"], ["unskip", "w1:p1"]])
    expect(await sandbox.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("install` first") });
  await sandbox.cli("install");
  expect((await sandbox.run(["status"])).stderr).toBe("");
});

test("uninstall undoes only our edits when the user has made others", async () => {
  const sandbox = useSandbox();
  sandbox.write(SETTINGS, pretty);
  await sandbox.cli("install");
  sandbox.write(SETTINGS, sandbox.read(SETTINGS).replace('"opus"', '"haiku"'));
  await sandbox.cli("uninstall");
  expect(sandbox.read(SETTINGS)).toBe(pretty.replace('"opus"', '"haiku"'));
});

test("a symlinked settings.json stays a link, with its mode", async () => {
  const sandbox = useSandbox();
  const target = sandbox.write("dotfiles/claude.json", pretty, { mode: 0o640 });
  mkdirSync(sandbox.path(".claude"));
  symlinkSync("../dotfiles/claude.json", sandbox.path(SETTINGS));
  await sandbox.cli("install");
  expect([lstatSync(sandbox.path(SETTINGS)).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
  expect(sandbox.read("dotfiles/claude.json")).toContain("hook.sh");
});

test.each([
  ['{\n  "a": 1,\n}', /line 3.*comma/],
  ['{\n  "hooks": []\n}', /line 2.*object/],
  ['{\n  // mine\n  "a": 1\n}', /line 2.*not valid JSON/],
])("broken settings %j are refused with their line", async (text, message) => {
  const sandbox = useSandbox();
  sandbox.write(SETTINGS, text);
  const { code, stderr } = await sandbox.run(["install"]);
  expect([code, stderr, sandbox.read(SETTINGS)]).toEqual([1, expect.stringMatching(message), text]);
});

test("--dry-run shows the diff and writes nothing", async () => {
  const sandbox = useSandbox();
  sandbox.write(SETTINGS, pretty);
  expect(await sandbox.cli("install", "--dry-run")).toMatch(/^\+.*hook\.sh' claude/m);
  expect([sandbox.read(SETTINGS), sandbox.list(".local")]).toEqual([pretty, []]);
});

test("while the old scripts are registered we only measure; --replace-scripts switches over", async () => {
  const sandbox = useSandbox();
  const before = JSON.stringify({
    hooks: { Stop: [handler("true ~/.claude/hooks/stop-auto-resume.sh"), handler("true")] },
  });
  sandbox.write(SETTINGS, before);
  sandbox.write(".claude/commands/checkpoint.md", "Commit.");
  expect(await sandbox.cli("install")).toMatch(/Only measuring: stop-auto-resume.sh.*--replace-scripts/);
  const agent = new HookCaller(sandbox);
  expect((await agent.stop(310_000)).context).toBe("");
  expect((await sandbox.status()).agents).toMatchObject([
    { tokens: 310_000, reason: expect.stringContaining("only measuring") },
  ]);

  await sandbox.cli("install", "--replace-scripts");
  expect((await agent.stop(311_000)).context).toContain("Run the /checkpoint command.");
  await sandbox.cli("uninstall");
  expect(sandbox.read(SETTINGS)).toBe(before);
});

test("an edit saved while install runs is not lost", () => {
  const sandbox = useSandbox();
  const path = sandbox.write("settings.json", "first");
  const edit = (text) => {
    if (text === "first") sandbox.write("settings.json", "first, theirs");
    return `${text}, ours`;
  };
  editUserFile(path, edit, false);
  expect(sandbox.read("settings.json")).toBe("first, theirs, ours");
});

test("settings that cannot be written are named, with the cause and the remedy", async () => {
  const sandbox = useSandbox();
  const path = sandbox.write(SETTINGS, "{}", { mode: 0o444 });
  // Nothing is forbidden to root, so there a file stands in a folder's place.
  const isRoot = process.getuid() === 0;
  if (isRoot) sandbox.write(".local", "");
  const { code, stderr } = await sandbox.run(["install"]);
  expect([code, sandbox.read(SETTINGS)]).toEqual([1, "{}"]);
  expect(stderr).toMatch(isRoot ? /\.local.*Move that file away/ : new RegExp(`${path}.*chmod`));
});

test("the build ships the licence of each package that it bundles", () => {
  const text = readFileSync(`${ROOT}dist/THIRD-PARTY-LICENSES.txt`, "utf8");
  const sections = text.split(/^=+$/m).slice(1);
  for (const name of ["commander", "smol-toml", "@xterm/headless", "minisearch", "ansi-regex"])
    expect(text).toContain(`\n${name} `);
  expect(sections.filter((section) => !/permission|licensed under|redistribution/i.test(section))).toEqual([]);
});

test.each([
  ["pi", ".pi/agent/extensions/herd-resume.js"],
  ["opencode", ".config/opencode/plugins/herd-resume.js"],
])("for %s, install adds one file, never replaces another's, and uninstall removes only ours", async (agent, path) => {
  const sandbox = useSandbox();
  sandbox.write(path, "// Mine.");
  expect(await sandbox.run(["install", "--agent", agent])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not ours"),
  });
  await sandbox.cli("uninstall");
  expect(sandbox.read(path)).toBe("// Mine.");
  rmSync(sandbox.path(path));
  await sandbox.cli("install", "--agent", agent, "--dry-run");
  expect(sandbox.read(path)).toBeNull();
  await sandbox.cli("install", "--agent", agent);
  expect(await sandbox.cli("install", "--agent", agent)).toContain("up to date");
  await sandbox.cli("install");
  await sandbox.cli("uninstall", "--agent", "claude");
  expect(sandbox.list(".local/share/herd-resume")).toContain("hook.sh");
  await sandbox.cli("uninstall");
  expect([sandbox.read(path), sandbox.list(".local/share/herd-resume")]).toEqual([null, []]);
});

test("OpenCode 1 is named as too old, and gets no plugin", async () => {
  const sandbox = useSandbox();
  sandbox.write("bin/opencode", "#!/bin/sh\necho 1.19.5\n", { mode: 0o755 });
  const { code, stderr } = await sandbox.run(["install", "--agent", "opencode"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/OpenCode 1.19.5 cannot load.*needs OpenCode 2/)]);
  expect(sandbox.list(".config/opencode")).toEqual([]);
});
