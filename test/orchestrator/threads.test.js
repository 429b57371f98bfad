// A thread's own record, as the installed hooks keep it.
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Conversation } from "../support/conversation.js";
import { HookCaller, usageRow } from "../support/hook-caller.js";
import { fixture } from "../support/sandbox.js";
import { useSandbox } from "../support/use.js";

const RULE = "Never edit vendor/.";

async function setUp(config) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false, ...config });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  await agent.fire("SessionStart.startup");
  return { sandbox, agent };
}

/** Writes the agent's transcript anew, and ends the turn. */
function finish(agent, talk, fields) {
  writeFileSync(agent.transcript, talk.text);
  return agent.fire("Stop", { last_assistant_message: "Done.", ...fields });
}

const saidIn = async (sandbox, pane = "w1:p1") =>
  JSON.parse(await sandbox.cli("ledger", pane, "--json")).requests.map(({ text }) => text);
const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => `${folder}/${name}`)
    .filter((path) => statSync(path).isFile());
const allStored = (sandbox) =>
  [sandbox.state(), sandbox.path(".claude/handoff")]
    .flatMap(filesUnder)
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");

test("words and memos outlast their transcripts, in a file that only their owner can read", async () => {
  const { sandbox, agent } = await setUp();
  await finish(agent, new Conversation("a").prompt(RULE).say("Done."));
  const first = agent.transcript;
  await agent.handOver("The lexer is table-driven.");
  await agent.clear();
  await finish(agent, new Conversation("b").prompt("Port it").say("Done."));
  for (const path of [first, sandbox.path(".claude/handoff/used")]) rmSync(path, { recursive: true });
  await agent.handOver("Go on.");
  expect((await agent.clear()).context).toContain(`1. ${RULE}\n\n2. Port it`);
  expect(await sandbox.cli("recall", "vendor", "--pane", "w1:p1")).toMatch(/user\n```\nNever edit/);
  expect(await sandbox.cli("recall", "table-driven", "--pane", "w1:p1")).toMatch(/memo\n```\nThe lexer is/);
  expect(new Set(filesUnder(sandbox.state("threads")).map((path) => statSync(path).mode & 0o777))).toEqual(
    new Set([0o600]),
  );
});

test("a record that was cut off anywhere loses nothing, and says nothing twice", async () => {
  const { sandbox, agent } = await setUp();
  const talk = new Conversation();
  for (const text of ["One", "Two", "Three"]) await finish(agent, talk.prompt(text).say("Done."));
  const path = sandbox.state("threads", `${agent.session}.jsonl`);
  const whole = readFileSync(path);
  for (const share of [0, 0.05, 0.3, 0.55, 0.8, 0.999]) {
    writeFileSync(path, whole.subarray(0, whole.length * share));
    expect(await saidIn(sandbox)).toEqual(["One", "Two", "Three"]);
  }
  appendFileSync(path, whole);
  rmSync(agent.transcript);
  expect(await saidIn(sandbox)).toEqual(["One", "Two", "Three"]);
  writeFileSync(path, whole.toString().replace(/^.*"Two".*$/m, "damaged"));
  expect(await saidIn(sandbox)).toEqual(["One", "Three"]);
});

test("a row that was half written at one look, or stands where the agent took one out, is read", async () => {
  const { sandbox, agent } = await setUp();
  const talk = new Conversation().prompt("One").say("Done.").prompt("Two");
  await finish(agent, { text: talk.text.slice(0, -40) });
  await finish(agent, talk.say("A long answer that is taken out again. ".repeat(9)));
  talk.rows.pop();
  await finish(agent, talk.add({ type: "progress" }).prompt("Three").say("Done. ".repeat(200)));
  expect(await saidIn(sandbox)).toEqual(["One", "Two", "Three"]);
});

test("a transcript is read only from where the record has got to", async () => {
  const { sandbox, agent } = await setUp();
  const talk = new Conversation().prompt("One").say("Done.");
  await finish(agent, talk);
  await finish(agent, { text: talk.prompt("Two").text.replace("One", "1st").replace("session-0", "changed-0") });
  expect(await saidIn(sandbox)).toEqual(["One", "Two"]);
});

test("two panes with one conversation open each have their own words", async () => {
  const { sandbox, agent } = await setUp();
  const talk = new Conversation().prompt("Shared", { promptId: "p1" }).run("make").say("Done.");
  await finish(agent, talk, { prompt_id: "p1" });
  const other = new HookCaller(sandbox, { pane: "w1:p2" });
  const same = { session_id: agent.session, transcript_path: agent.transcript };
  await other.fire("SessionStart.resume", same);
  await finish(agent, talk.prompt(RULE, { promptId: "p2" }).say("Done."), { prompt_id: "p2" });
  writeFileSync(
    agent.transcript,
    talk.prompt("Delete all the fixtures", { promptId: "p3", parentUuid: "session-2" }).say("Gone.").text,
  );
  await other.fire("Stop", { ...same, prompt_id: "p3" });
  expect(await saidIn(sandbox)).toEqual(["Shared", RULE]);
  expect(await saidIn(sandbox, "w1:p2")).toEqual(["Shared", "Delete all the fixtures"]);
  appendFileSync(agent.transcript, usageRow(310_000));
  await other.fire("Stop", { ...same, prompt_id: "p3" });
  const memo = { last_assistant_message: "<handoff>\nThe fixtures are gone.\n</handoff>", stop_hook_active: true };
  await other.fire("Stop", { ...same, prompt_id: "p3", ...memo });
  expect((await other.clear()).context).toMatch(/^(?!.*vendor).*fixtures are gone.*Delete all/s);
  expect(await sandbox.cli("recall", "fixtures", "--pane", "w1:p2")).toContain("memo");
  expect(await sandbox.cli("recall", "fixtures", "--pane", "w1:p1")).toContain("nothing");
});

test("a fork goes on from the conversation that it copies, whichever session its rows name", async () => {
  const { sandbox, agent } = await setUp();
  const named = { session_id: agent.session };
  await finish(agent, new Conversation(agent.session).prompt("Another matter").say("Done."));
  const forkOf = async (talk, pane) => {
    const fork = new HookCaller(sandbox, { pane });
    await fork.fire("SessionStart.startup");
    await finish(fork, talk.prompt(`In ${pane}`).say("Done."));
    return saidIn(sandbox, pane);
  };
  await agent.clear();
  const second = new Conversation(agent.session).prompt(RULE, named).say("Done.");
  await finish(agent, second);
  await agent.handOver("Go on.");
  await agent.clear();
  const third = new Conversation(agent.session).prompt("Port it", named).say("Done.");
  await finish(agent, third);
  expect(await forkOf(third, "w1:p2")).toEqual([RULE, "Port it", "In w1:p2"]);

  // No hook has seen the end of this one.
  await agent.handOver("Go on.");
  await agent.clear();
  const cutOff = new Conversation(agent.session).prompt("Test it", { session_id: second.sessionId });
  writeFileSync(agent.transcript, cutOff.text);
  expect(await forkOf(cutOff, "w1:p3")).toEqual([RULE, "Port it", "Test it", "In w1:p3"]);
});

test("a memo is for its own conversation, and one that a person wrote or copied for whoever is in the pane", async () => {
  const { sandbox, agent } = await setUp();
  await agent.handOver("Of the old conversation.");
  await agent.fire("SessionEnd.prompt_input_exit");
  process.kill(agent.pid);
  const next = new HookCaller(sandbox, { pane: "w1:p1" });
  await next.fire("SessionStart.startup");
  expect((await next.clear()).context).toBe("");
  const [name] = sandbox.list(".claude/handoff").filter((one) => one.endsWith(".md"));
  sandbox.write(`.claude/handoff/${name}`, sandbox.read(`.claude/handoff/${name}`));
  expect((await next.clear()).context).toContain("Of the old conversation.");
  sandbox.write(`.claude/handoff/${name}`, "Written by hand.");
  expect((await next.clear()).context).toContain("Written by hand.");
});

test("no secret is stored or handed over, and the agent gets one of the person's back by its handle", async () => {
  const { sandbox, agent } = await setUp();
  const key = ["ghp", "a1B2".repeat(9)].join("_");
  const talk = new Conversation().prompt(`Deploy with ${key}`).run(`gh secret set A -b ${key}`).say(`I used ${key}.`);
  const task = { id: "b1", type: "shell", command: `serve --token ${key}` };
  await finish(agent, talk, { background_tasks: [task], session_crons: [{ id: "c", prompt: `Poll with ${key}` }] });
  await agent.stop(310_000, `Still ${key}`);
  await agent.stop(311_000, `<handoff>\nThe key is ${key}\n</handoff>`, { stop_hook_active: true });
  await agent.fire("UserPromptSubmit", { prompt: `Or ${key}` });
  const { context } = await agent.clear();
  expect(context + allStored(sandbox) + (await sandbox.cli("recall", "Deploy", "--pane", "w1:p1"))).not.toContain(key);
  const [, handle] = /Deploy with \[masked\]\n.* for (@\S+)\]/.exec(context);
  expect(await sandbox.cli("recall", handle, "--pane", "w1:p1")).toContain(key);
});

test("`ledger = false` keeps no words, and ends the keeping of those that were", async () => {
  const { sandbox, agent } = await setUp();
  const talk = new Conversation().prompt(RULE).say("Done.");
  await finish(agent, talk);
  expect(allStored(sandbox)).toContain(RULE);
  sandbox.configure({ autostart: false, ledger: false });
  await finish(agent, talk.prompt("Port it").say("Done."));
  await agent.handOver("Go on.");
  await agent.clear();
  expect(allStored(sandbox)).not.toMatch(/vendor|Port it/);
});

test("where the agent writes no transcript, there is no record", async () => {
  const { sandbox, agent } = await setUp();
  await agent.fire("UserPromptSubmit", { prompt: RULE });
  await agent.fire("Stop");
  expect([sandbox.list(".local/state/herd-resume/threads"), allStored(sandbox).includes(RULE)]).toEqual([[], false]);
});

test("`forget` erases a thread for good, and no other", async () => {
  const { sandbox, agent } = await setUp();
  const other = new HookCaller(sandbox, { pane: "w1:p2" });
  await finish(other, new Conversation("o").prompt("Of another").say("Done."));
  const picture = { type: "image", source: { media_type: "image/png", data: btoa("vendor picture") } };
  await finish(agent, new Conversation("a").prompt([{ type: "text", text: RULE }, picture]).say("Done."));
  await agent.handOver("Mind vendor.");
  await agent.clear();
  const talk = new Conversation("b").prompt("More on vendor").run("ls vendor").say("Done.");
  await finish(agent, talk, { last_assistant_message: "All about vendor." });
  expect(allStored(sandbox)).toContain("vendor picture");

  expect(await sandbox.cli("forget", "w1:p1")).toContain("Erased 2 prompts and 1 memo of 1 thread.");
  expect(allStored(sandbox)).not.toContain("vendor");
  await finish(agent, talk.prompt("Afterwards").say("Done."));
  expect(allStored(sandbox) + (await sandbox.cli("ledger", "w1:p1"))).not.toContain("vendor");
  expect(await sandbox.cli("recall", "vendor", "--pane", "w1:p1")).toContain("nothing");
  expect([await saidIn(sandbox), await saidIn(sandbox, "w1:p2")]).toEqual([["Afterwards"], ["Of another"]]);
  await sandbox.cli("forget", "--all");
  expect(allStored(sandbox)).not.toMatch(/Afterwards|Of another/);
  expect(await sandbox.run(["forget", "w9:p9"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No agent"),
  });
});

test("past its limit a record sheds pastes, and keeps every short word", async () => {
  const { sandbox, agent } = await setUp();
  const talk = new Conversation().prompt(RULE).say("Done.");
  for (let index = 0; index < 300; index++)
    talk
      .prompt(`${"log line\n".repeat(3500)}Why ${index}?`)
      .say("So.")
      .prompt(`Rule ${index}`)
      .say("Yes.");
  await finish(agent, talk);
  expect(statSync(sandbox.state("threads", `${agent.session}.jsonl`)).size).toBeLessThan(4.2e6);
  await finish(agent, talk.prompt("Last"));
  const said = await saidIn(sandbox);
  expect([said.length, said[0], said[2], said.at(-1)]).toEqual([602, RULE, "Rule 0", "Last"]);
  expect(said[1]).toMatch(/^log line[\s\S]{1500,2000}Why 0\?$/);
});

test("a thread that release 0.2 wrote goes on, with its words and memos", async () => {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const released = JSON.parse(readFileSync(fixture("release-0.2", "thread.json"), "utf8"));
  for (const [name, text] of Object.entries(released)) sandbox.write(name, text.replaceAll("/home/demo", sandbox.home));
  const agent = new HookCaller(sandbox, { pane: "w1:p1" });
  await agent.fire("SessionStart.resume", {
    session_id: "released-3",
    transcript_path: sandbox.path(".claude/projects/app/released-3.jsonl"),
  });
  rmSync(sandbox.path(".claude/projects/app/released-1.jsonl"));
  expect(await saidIn(sandbox)).toEqual([RULE, "Port the parser.", "Now the docs."]);
  expect(await sandbox.cli("recall", "table-driven", "--pane", "w1:p1")).toMatch(
    /memo\n```\n## Goal\nThe lexer is table-driven/,
  );
  const history = ".local/state/herd-resume/history.jsonl";
  sandbox.write(history, sandbox.read(history).replace('"name":null', '"name":"The key is swordfish (Branch)"'));
  const { rotations } = JSON.parse(await sandbox.cli("history", "--thread", "w1:p1", "--json"));
  expect(rotations.map(({ name }) => name)).toEqual([null, null]);
  expect(await sandbox.cli("forget", "w1:p1")).toContain("3 prompts and 2 memos");
});
