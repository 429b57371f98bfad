import { spawnSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, ROOT } from "../support/sandbox.js";
import { Terminal } from "../support/terminal.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const hosted = (sandbox, ...command) => new Terminal(sandbox, [...sandbox.command, "run", "--", ...command]);

/** An interactive shell with `hr` for our command. */
async function shellIn(sandbox) {
  sandbox.write("bin/hr", `#!/bin/sh\nexec ${sandbox.command.join(" ")} "$@"\n`, { mode: 0o755 });
  const shell = new Terminal(sandbox, ["/bin/sh", "-i"], { env: { PS1: "ready> " } });
  await shell.shows("ready>");
  return shell;
}

test("arguments, colours and the exit code pass through, and nothing is left behind", async () => {
  const sandbox = useSandbox();
  const terminal = hosted(
    sandbox,
    "sh",
    "-c",
    'printf "\\033[38;2;1;2;3m%s|" "$@"; exit 148',
    "-",
    "a b",
    "--help",
    "$HOME",
    "日本",
  );
  expect(await terminal.done).toMatchObject({ exitCode: 148 });
  expect(terminal.lines()[0]).toBe("a b|--help|$HOME|日本|");
  expect(terminal.output).toContain("\x1b[38;2;1;2;3m");
  expect([...sandbox.list("tmp"), ...sandbox.list(".local/state/herd-resume/terminals")]).toEqual([]);
});

test("every byte goes both ways unchanged", async () => {
  const sandbox = useSandbox();
  const terminal = hosted(sandbox, "sh", "-c", 'stty raw -echo; printf "a\\nb"; head -c 27 > input');
  await terminal.shows("b");
  const keys = "\x03\x1a\x1b[<0;4;9M\x1b[200~日\r\x1b[201~";
  terminal.type(keys);
  await terminal.done;
  expect(terminal.output).toMatch(/^a\nb/);
  expect(sandbox.read("input")).toBe(keys);
});

test("a resize and Ctrl+C reach the agent", async () => {
  const terminal = hosted(useSandbox(), "sh", "-c", "while stty size; do sleep 0.1; done");
  await terminal.shows("30 100");
  terminal.resize(77, 21);
  await terminal.shows("21 77");
  terminal.type("\x03");
  expect(await terminal.done).toMatchObject({ exitCode: 130 });
});

const SHELLS = ["dash", "bash", "busybox"].flatMap(
  (name) => spawnSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).stdout.trim() || [],
);

test.each(SHELLS)("where sh is %s, Ctrl+Z gives the shell back, and fg the agent, again and again", async (path) => {
  const sandbox = useSandbox();
  symlinkSync(path, sandbox.path("bin/sh"));
  const shell = await shellIn(sandbox);
  shell.type(`hr run -- sh -c 'echo "up"date; while read -r line; do echo "got $line"; done; exit 7'\r`);
  await shell.shows("update");
  for (const round of [1, 2]) {
    shell.type("\x1a");
    await until("the shell's prompt", () => shell.text().trimEnd().endsWith("ready>"), {
      explain: () => shell.text(),
    });
    expect((await sandbox.status()).agents).toEqual([]);
    shell.type("fg\r");
    await until("the pane to be back", async () => (await sandbox.status()).agents.length === 1);
    shell.type(`line ${round}\r`);
    await shell.shows(`got line ${round}`);
  }
  shell.type("\x04");
  await until("the shell's prompt", () => shell.text().trimEnd().endsWith("ready>"));
  shell.type("echo code $?\r");
  await shell.shows("code 7");
});

test("a killed agent leaves the terminal as it was", async () => {
  const sandbox = useSandbox();
  const shell = await shellIn(sandbox);
  shell.type(
    `stty -g > before; hr run -- sh -c 'printf "\\033[?1049h\\033[?1003h\\033[?2004h\\033[>1u"; kill -9 $$'; echo code $?; stty -g > after\r`,
  );
  await shell.shows("code 137");
  expect(await until("the settings", () => sandbox.read("after"))).toBe(sandbox.read("before"));
  expect(shell.screen.buffer.active.type).toBe("normal");
  expect(shell.screen.modes).toMatchObject({ mouseTrackingMode: "none", bracketedPasteMode: false });
  expect(shell.output).toContain("\x1b[<1u");
});

test.each(["SIGTERM", "SIGHUP", "SIGKILL"])("%s to the host ends the agent too", async (signal) => {
  const sandbox = useSandbox();
  const terminal = hosted(sandbox, "sh", "-c", "echo pid $$.; exec sleep 600");
  await terminal.shows(/pid \d+\./);
  const pid = Number(/pid (\d+)/.exec(terminal.text())[1]);
  terminal.pty.kill(signal);
  await until("the agent to end", () => !isRunning(pid));
  await hosted(sandbox, "true").done;
  expect(sandbox.list("tmp")).toEqual([]);
});

test("an agent of another kind is listed as unsupported, and cannot be rotated", async () => {
  const sandbox = useSandbox();
  sandbox.write("bin/gemini", "#!/bin/sh\necho up\nexec cat\n", { mode: 0o755 });
  await new Terminal(sandbox, [...sandbox.command, "run", "--name", "other", "gemini", "--json"]).shows("up");
  expect((await sandbox.status()).agents).toMatchObject([
    { host: "run", name: "other", kind: "gemini", phase: "unsupported" },
  ]);
  expect(await sandbox.run(["rotate", "other"])).toMatchObject({ code: 1 });
});

test("a missing command, a pipe and a missing node-pty are each named", async () => {
  const sandbox = useSandbox();
  const missing = hosted(sandbox, "no-such-agent");
  expect(await missing.done).toMatchObject({ exitCode: 127 });
  expect(missing.text()).toMatch(/no-such-agent was not found.*PATH/s);
  expect(await sandbox.run(["run", "true"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs a terminal"),
  });

  cpSync(join(ROOT, "dist"), sandbox.path("alone"), { recursive: true });
  sandbox.command = [process.execPath, sandbox.path("alone/cli.cjs")];
  expect(await sandbox.run(["run", "true"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("npm rebuild node-pty"),
  });
  expect(await sandbox.cli("status")).toContain("No agents");
});
