// The installed hooks, as they hand code's parts over.
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Conversation } from "../support/conversation.js";
import { HookCaller } from "../support/hook-caller.js";
import { useSandbox } from "../support/use.js";

const MEMO = Array.from({ length: 1400 }, (_, index) => `Memo ${index}.`).join("\n");
const SPECS = [1, 2, 3, 4, 5].map((index) => `Spec ${index}: ${"必ず word ".repeat(350)}end`);

async function setUp(config) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false, ...config });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  await agent.fire("SessionStart.startup");
  const talk = new Conversation();
  for (const spec of SPECS) talk.prompt(spec).run("make lexer");
  writeFileSync(agent.transcript, talk.text);
  return { sandbox, agent };
}

test("a long memo, the person's words and the ledger all arrive whole, and are kept in private", async () => {
  const { sandbox, agent } = await setUp();
  await agent.handOver(MEMO);
  const { context } = await agent.clear();
  for (const piece of [...MEMO.split("\n"), ...SPECS, "`make lexer` in /code/app → passed"])
    expect(context).toContain(piece);
  expect((await agent.fire("UserPromptSubmit")).context).toBe("");
  const notes = sandbox.list(".local/state/herd-resume/notes");
  expect(notes.map((name) => statSync(sandbox.state("notes", name)).mode & 0o777)).toEqual([0o600, 0o600]);
});

test("a very long open request leaves the memo its room", async () => {
  const { agent } = await setUp();
  await agent.stop(310_000);
  appendFileSync(agent.transcript, new Conversation("b").prompt(`Start ${"word ".repeat(7900)}finish`).text);
  await agent.stop(311_000, `<handoff>\n${MEMO}\n</handoff>`, { stop_hook_active: true });
  const { context } = await agent.clear();
  for (const piece of ["(open) Start word", "word finish", "Memo 1399."]) expect(context).toContain(piece);
});

test("with only two start hooks, status names the step, and the next hooks hand the rest over", async () => {
  const { sandbox, agent } = await setUp();
  const settings = JSON.parse(sandbox.read(".claude/settings.json"));
  settings.hooks.SessionStart.length = 2;
  sandbox.write(".claude/settings.json", JSON.stringify(settings));
  await agent.handOver(MEMO);
  const { context } = await agent.clear();
  expect(context).toContain("Memo 1399.");
  let rest = "";
  for (const _ of [3, 4, 5]) rest += (await agent.fire("PostToolBatch")).context;
  expect(context + rest).toContain(SPECS[4]);
  expect((await sandbox.run(["status"])).stderr).toContain("Run `herd-resume install`");
});

test("they go in after the agent's own compaction, with no rotation on record", async () => {
  const { sandbox, agent } = await setUp();
  expect((await agent.fire("SessionStart.compact")).context).toContain(SPECS[0]);
  expect(await sandbox.cli("history")).toContain("No rotations");
  expect((await agent.clear()).context).toBe("");
  await agent.stop(20_000);
  expect(await sandbox.cli("ledger", "w1:p1")).not.toContain("Spec");
});

test("`ledger = false` turns them off", async () => {
  const { agent } = await setUp({ ledger: false });
  expect((await agent.fire("SessionStart.compact")).context).toBe("");
  await agent.handOver("Finish.");
  const { context } = await agent.clear();
  expect(context).toContain("Finish.");
  expect(context).not.toMatch(/Spec|make lexer|recall/);
});

test.each([null, "", "a = 1", "a = 1\n", "# mine\r\n[b]\r\nc = 1\r\n"])(
  "Codex's config %j gets the recall server once, and is put back",
  async (text) => {
    const sandbox = useSandbox();
    if (text !== null) sandbox.write(".codex/config.toml", text);
    for (const _ of [1, 2]) await sandbox.cli("install", "--agent", "codex");
    expect(sandbox.read(".codex/config.toml").match(/recall\.sh/g)).toHaveLength(1);
    await sandbox.cli("uninstall");
    expect(sandbox.read(".codex/config.toml")).toBe(text || null);
  },
);
