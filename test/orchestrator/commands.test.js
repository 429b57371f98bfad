import { expect, test } from "vitest";
import { HookCaller } from "../support/hook-caller.js";
import { spawn } from "../support/pty.js";
import { fixture } from "../support/sandbox.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const says = (running, text) =>
  until(text, () => running.stdout.includes(text), { explain: () => running.stdout + running.stderr });

test.each(["SIGINT", "SIGTERM"])("watch says what is missing, waits, and stops cleanly on %s", async (signal) => {
  const sandbox = useSandbox();
  const watch = sandbox.start(["watch"]);
  await says(watch, "Run `herd-resume install`");
  await says(watch, "herdr is not running; waiting");
  watch.child.kill(signal);
  expect(await watch.done).toMatchObject({ code: 0, stdout: expect.stringContaining("`herd-resume pause` stops it") });
  expect(sandbox.supervisorPid()).toBeNull();
});

test("watch on a terminal offers to install the hooks", async () => {
  const sandbox = useSandbox();
  const terminal = spawn(sandbox.command[0], [sandbox.command[1], "watch"], { env: sandbox.env });
  sandbox.children.push(terminal);
  const running = { stdout: "", stderr: "" };
  terminal.onData((text) => {
    running.stdout += text;
  });
  await says(running, "Install them now?");
  terminal.write("\r");
  await until("the supervisor", () => sandbox.supervisorPid());
  expect(sandbox.read(".claude/settings.json")).toContain("hook.sh");
});

test("watch takes over from the supervisor that a hook started, and hands back on exit", async () => {
  const sandbox = useSandbox();
  await sandbox.cli("install");
  await new HookCaller(sandbox, { pane: "w1:p1" }).fire("SessionStart.startup");
  await until("a background supervisor", () => sandbox.supervisorPid());
  const watch = sandbox.start(["watch"]);
  await until("the takeover", () => sandbox.supervisorPid() === watch.child.pid);
  watch.child.kill("SIGINT");
  expect((await watch.done).stdout).toContain("Rotation goes on in the background");
  await until("the hand-back", () => sandbox.supervisorPid());
  expect((await sandbox.status()).supervisor.mode).toBe("background");
});

test("a notify command that fails is logged, and the alert still is", async () => {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const watch = sandbox.start(["watch"], { env: { AUTO_RESUME_NOTIFY_CMD: "exit 3;" } });
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  await until("the supervisor", () => sandbox.supervisorPid());
  for (let turn = 0; turn < 4; turn++) await agent.stop(310_000 + turn, "No.", { stop_hook_active: turn > 0 });
  await says(watch, "The notify command failed: exit code 3");
  expect(sandbox.alerts()).toMatchObject([{ code: "no-memo", pane: "w1:p1" }]);
});

test("screen gives a JSON line for each file, and names one that it cannot read", async () => {
  const file = fixture("herdr-screens/idle-suggestion.ansi");
  const { code, stdout, stderr } = await useSandbox().run(["screen", file, "missing.ansi", "--json"]);
  expect(JSON.parse(stdout)).toEqual({ file, state: "idle", draft: "", safe: true, rule: "ghost-text" });
  expect([code, stderr]).toEqual([1, expect.stringContaining("missing.ansi")]);
});

test.each([[["frobnicate"]], [["screen"]], [["install", "--agent", "emacs"]], [["skip"]]])(
  "%j is bad usage",
  async (args) => {
    expect((await useSandbox().run(args)).code).toBe(2);
  },
);
