// Input past each stated limit, given to real processes whose memory and processor time are capped.
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { HookCaller, payload, usageRow } from "../support/hook-caller.js";
import { useSandbox } from "../support/use.js";

const MB = 1024 * 1024;
/** Linux counts buffers towards `-d` too. */
const CAPS = `ulimit -t 10; ${process.platform === "linux" ? "ulimit -d 400000;" : ""} exec "$0" --max-old-space-size=128 "$@"`;

async function setUp() {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  await agent.fire("SessionStart.startup");
  const capped = (args, options) => sandbox.spawn(["/bin/sh", "-c", CAPS, process.execPath, ...args], options).done;
  const hook = (name, fields) => {
    const input = JSON.stringify({
      ...payload(name),
      session_id: agent.session,
      transcript_path: agent.transcript,
      ...fields,
    });
    return capped([sandbox.path(".local/share/herd-resume/hook.cjs"), "claude"], { input, env: agent.env });
  };
  return { sandbox, agent, hook, capped, cli: (...args) => capped([sandbox.command[1], ...args]) };
}

test("the caps end a process that takes too much", async () => {
  const { capped } = await setUp();
  expect((await capped(["-e", "for (const all = []; ; ) all.push({ all })"])).code).not.toBe(0);
});

test("hook input under 32 MB is read, and over it is refused and logged", async () => {
  const { sandbox, hook } = await setUp();
  expect(await hook("UserPromptSubmit", { prompt: "x".repeat(31 * MB) })).toMatchObject({ code: 0 });
  expect(await hook("UserPromptSubmit", { prompt: "x".repeat(100 * MB) })).toMatchObject({ code: 1, stdout: "" });
  expect(sandbox.log()).toMatchObject([{ message: expect.stringContaining("over the limit") }]);
});

test("a memo over 1 MB is not saved, and permits no /clear", async () => {
  const { sandbox, agent, hook } = await setUp();
  await agent.stop(310_000);
  const { stdout } = await hook("Stop", { last_assistant_message: `<handoff>${"x".repeat(20 * MB)}</handoff>` });
  expect(stdout).toContain("over the limit");
  expect((await sandbox.status()).agents[0].reason).toMatch(/no memo|no supervisor/);
  expect(sandbox.list(".claude/handoff")).toEqual([]);
});

test("a memo file of 50 MB is handed over as its head and path, and archived whole", async () => {
  const { sandbox, agent, hook } = await setUp();
  writeFileSync((await sandbox.status()).agents[0].memoPath, "Line.\n".repeat(9 * MB));
  agent.sessions += 1;
  expect((await hook("SessionStart.clear")).stdout).toContain("/handoff/used/");
  expect(sandbox.read(`.claude/handoff/used/${sandbox.list(".claude/handoff/used")[0]}`)).toHaveLength(54 * MB);
});

test("a transcript row over 8 MB is skipped", async () => {
  const { sandbox, agent, hook } = await setUp();
  writeFileSync(agent.transcript, usageRow(120_000) + usageRow(130_000, "x".repeat(50 * MB)));
  expect((await hook("PostToolBatch")).code).toBe(0);
  expect((await sandbox.status()).agents[0].tokens).toBe(120_000);
});

test("a screen under 2,000,000 characters is classified, and a larger one refused", async () => {
  const { sandbox, cli } = await setUp();
  const rule = "─".repeat(3000);
  const shapes = [
    "\x1b[2mx".repeat(390_000),
    "\n".repeat(1_900_000),
    "\x1b]".repeat(900_000),
    `${rule}\n❯\u00a0x\n${`  ${"x".repeat(3000)}\n`.repeat(600)}${rule}`,
  ];
  for (const shape of shapes)
    expect(await cli("screen", sandbox.write("big.ansi", shape)), shape.slice(0, 9)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("not safe"),
    });
  expect(await cli("screen", sandbox.write("big.ansi", "x".repeat(50 * MB)))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("over the limit"),
  });
});

test("a herdr reply with no end is dropped at 16 MB", async () => {
  const { sandbox, cli } = await setUp();
  let sent = 0;
  const server = createServer((socket) => {
    const flood = () => {
      sent += MB;
      socket.write(Buffer.alloc(MB, "x"), (error) => error || flood());
    };
    socket.on("error", () => {});
    flood();
  });
  mkdirSync(sandbox.path(".config/herdr"));
  server.listen(sandbox.path(".config/herdr/herdr.sock"));
  onTestFinished(() => server.close());
  expect((await cli("status")).code).toBe(0);
  expect(sent / MB).toBeOneOf([17, 18, 19]);
});

test.each(["\n", "\r\n"])("a transcript of 60 MB of blank lines (%j) is read within the caps", async (blank) => {
  const { sandbox, agent, hook, cli } = await setUp();
  writeFileSync(agent.transcript, usageRow(120_000) + blank.repeat(60e6 / blank.length));
  expect((await hook("PostToolBatch")).code).toBe(0);
  expect((await sandbox.status()).agents[0].tokens).toBe(120_000);
  for (const args of [["cost"], ["ledger", "--transcript"], ["recall", "Done", "--transcript"]])
    expect(await cli(...args, agent.transcript), args[0]).toMatchObject({ code: 0 });
});

test("a full history is printed within the caps", async () => {
  const { sandbox, cli } = await setUp();
  const line = `${JSON.stringify({ version: 1, at: 1, trigger: "threshold", memoPath: "/m".repeat(250) })}\n`;
  const count = Math.floor((16 * MB) / line.length);
  for (const name of ["history.jsonl", "history.jsonl.1"]) writeFileSync(sandbox.state(name), line.repeat(count));
  expect(JSON.parse((await cli("history", "--json")).stdout).rotations).toHaveLength(2 * count);
});
