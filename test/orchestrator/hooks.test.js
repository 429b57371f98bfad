import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { HookCaller, payload } from "../support/hook-caller.js";
import { useSandbox } from "../support/use.js";

const SILENT = { code: 0, stdout: "", stderr: "" };

async function setUp(options) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox, options);
  await agent.fire("SessionStart.startup");
  return { sandbox, agent };
}

test("outside a pane the hooks ask, save, tell the person to type /clear, inject and archive", async () => {
  const { sandbox, agent } = await setUp();
  expect(await agent.stop(20_000)).toEqual({ context: "", notice: "" });
  expect((await agent.handOver("Finish the parser.")).notice).toContain("Type /clear");
  const name = `${agent.project.replaceAll("/", "-")}.md`;
  expect(sandbox.read(`.claude/handoff/${name}`)).toMatch(/^Finish the parser\.\n<!-- .* -->\n$/);
  expect(statSync(sandbox.path(".claude/handoff", name)).mode & 0o777).toBe(0o600);
  expect((await agent.clear()).context).toContain("Finish the parser.");
  expect([sandbox.list(".claude/handoff"), sandbox.list(".claude/handoff/used").length]).toEqual([["used"], 1]);
  expect(statSync(sandbox.state()).mode & 0o777).toBe(0o700);
});

test.each([
  ["code/my café 設計", "w1:p2", /-my café 設計--default-w1-p2\.md$/],
  [`code/${"長".repeat(80)}/${"x".repeat(200)}`, "w1:p2", /x--default-w1-p2\.md$/],
  ["code/\x1b]0;x\x07", "../../../\x1b[2J", /^[^\p{Cc}]+\.md$/u],
])("the memo of folder %j and pane %j stays in the handoff folder and comes back", async (project, pane, name) => {
  const { sandbox, agent } = await setUp({ project, pane });
  await agent.handOver("Finish the parser.");
  const [{ memoPath }] = (await sandbox.status()).agents;
  expect(sandbox.list(".claude/handoff")).toEqual([basename(memoPath)]);
  expect(basename(memoPath)).toMatch(name);
  expect(await sandbox.cli("status")).not.toMatch(/[^\P{Cc}\n]/u);
  expect((await agent.clear()).context).toContain("Finish the parser.");
});

test("a memo file as a person saves it is injected", async () => {
  const { sandbox, agent } = await setUp({ pane: "w1:p1" });
  writeFileSync((await sandbox.status()).agents[0].memoPath, "\ufeffNext: Continue\r\nBy hand.\r\n");
  expect((await agent.clear()).context).toContain("\nNext: Continue\nBy hand.\n");
});

test("an overlong memo is sent back once, then handed over as head, next step and path", async () => {
  const { agent } = await setUp();
  const memo = `Head.\n${"Detail.\n".repeat(4000)}## Next step\nShip it.`;
  expect((await agent.handOver(memo)).context).toContain("shorter");
  expect((await agent.stop(320_000, `<handoff>${memo}</handoff>`, { stop_hook_active: true })).context).toBe("");
  const { context } = await agent.clear();
  expect(context.length).toBeLessThanOrEqual(20_000);
  for (const piece of ["Head.", "Ship it.", "The whole text is in"]) expect(context).toContain(piece);
});

test("a bad payload never disturbs the agent", async () => {
  const { agent } = await setUp();
  const stop = payload("Stop");
  const wrongTypes = Object.keys(stop).map((key) => JSON.stringify({ ...stop, [key]: [{}] }));
  const wrongPaths = ["/", "/dev/zero", "a\0b"].map((path) => JSON.stringify({ ...stop, transcript_path: path }));
  for (const input of ["", "null", "[]", '{"hook_event_name":', Buffer.from([255, 0, 1]), ...wrongTypes, ...wrongPaths])
    expect(await agent.raw("Stop", input), String(input)).toMatchObject([SILENT]);
});

test("a damaged transcript still gives its last good count", async () => {
  const { sandbox, agent } = await setUp();
  await agent.stop(120_000);
  appendFileSync(
    agent.transcript,
    Buffer.from('\0\0\xff\n{"type":"assistant","message":{"usage":{"input_tokens":9', "latin1"),
  );
  await agent.fire("PostToolBatch");
  expect((await sandbox.status()).agents[0].tokens).toBe(120_000);
});

test.each([
  ["bundle", (sandbox) => rmSync(sandbox.path(".local/share/herd-resume/hook.cjs"))],
  ["launcher", (sandbox) => rmSync(sandbox.path(".local/share/herd-resume"), { recursive: true })],
  ["Node", (sandbox) => sandbox.write(".local/share/herd-resume/hook.sh", 'exec /no/such/node "$@"')],
])("with its %s gone, a hook takes its input and succeeds in silence", async (_, remove) => {
  const { sandbox, agent } = await setUp();
  remove(sandbox);
  const [result] = await agent.raw("Stop", "x".repeat(1_000_000));
  expect(result).toMatchObject(SILENT);
  expect(result.inputError).toBeUndefined();
});
