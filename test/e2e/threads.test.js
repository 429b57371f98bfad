// The person's words through all that can happen to a conversation, on the real agent.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { pictureOf } from "../soak/real/marks.js";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

const RULE = "Never edit vendor/.";
const RECALL = "mcp__plugin_herd-resume_thread__recall";

async function open({ method = "in-place", plan } = {}) {
  const claude = { plan, settings: { permissions: { allow: ["Bash"] } } };
  const api = { keepText: true, keepBodies: true };
  const fleet = await useFleet({ method, claude, api, config: { early: false }, projects: ["app", "other"] });
  await fleet.watch();
  return fleet;
}

/** Gives what the first request of the new context holds. */
async function rotate(fleet, pane) {
  const count = fleet.rotations(pane).length + 1;
  await pane.submit(`ONCE=r${++fleet.turns} TOKENS=310000`);
  const rotation = await fleet.rotated(pane, count);
  await fleet.reaches(pane, { state: "idle" });
  await fleet.turn(pane, "Go on.");
  return (await fleet.firstAfter(rotation)).given;
}

async function exit(fleet, pane) {
  await pane.submit("/exit");
  await fleet.agentsEnded();
}

async function rewindTo(pane, words) {
  await pane.submit("/rewind");
  await pane.shows(/^ +Rewind *$/m);
  while (!new RegExp(`^ +❯ .*${words}`, "m").test(await pane.text())) await pane.press("up").then(() => sleep(300));
  await pane.press("enter");
  await pane.shows("Restore conversation");
  await pane.type(/(\d)\. Restore conversation/.exec(await pane.text())[1]);
}

const transcripts = (fleet) =>
  fleet.list(".claude/projects").flatMap((folder) =>
    fleet
      .list(`.claude/projects/${folder}`)
      .filter((name) => name.endsWith(".jsonl"))
      .map((name) => fleet.path(".claude/projects", folder, name)),
  );

describe.each([
  ["in place", {}],
  ["under a policy", { plan: "team" }],
  ["by /clear", { method: "clear" }],
])("real Claude Code, rotated %s", (_, way) => {
  test("has a first rule after /cd, a compaction, a fork and the clean-up of old transcripts", async () => {
    const fleet = await open(way);
    const first = await fleet.agent();
    await fleet.turn(first, RULE);
    await rotate(fleet, first);
    await first.submit(`/cd ${fleet.path("code/other")}`);
    await fleet.turn(first, "Use tabs.");
    await first.submit("/compact");
    await first.shows("Compacted");
    await exit(fleet, first);
    const old = transcripts(fleet);
    const fork = await fleet.agent({ project: "other", command: "claude --continue --fork-session" });
    await fleet.turn(fork, "Be brief.");
    for (const path of old) rmSync(path);
    const given = await rotate(fleet, fork);
    for (const rule of [RULE, "Use tabs.", "Be brief."]) expect(given.split(rule), rule).toHaveLength(2);
  });

  test("has a first rule in a fork of a context that has only worked", async () => {
    const fleet = await open(way);
    const first = await fleet.greetedAgent();
    await first.submit("/clear");
    await first.shows(/❯ \/clear/);
    await fleet.turn(first, RULE);
    await first.submit("ONCE=long TOKENS=310000 STEPS=60 DELAY=300");
    const rotation = await fleet.rotated(first);
    await fleet.firstAfter(rotation);
    await sleep(1000);
    await first.press("esc");
    await first.shows("Interrupted");
    await exit(fleet, first);
    const fork = await fleet.agent({ command: "claude --continue --fork-session" });
    await fork.submit("ONCE=more TOKENS=310000 STEPS=12 DELAY=300");
    expect((await fleet.firstAfter(await fleet.rotated(fork))).given).toContain(RULE);
  });

  test.skipIf(way.method)("has a first rule in a fork of a context that has made no request", async () => {
    const fleet = await open(way);
    const first = await fleet.agent();
    await fleet.turn(first, RULE);
    await first.submit("ONCE=first TOKENS=310000");
    await fleet.rotated(first);
    await fleet.reaches(first, { state: "idle" });
    await sleep(1000);
    await exit(fleet, first);
    const fork = await fleet.agent({ command: "claude --continue --fork-session" });
    await fleet.turn(fork, "Be brief.");
    expect(await rotate(fleet, fork)).toContain(RULE);
  });

  test("has the open request first, with its picture, and no task that has ended as running", async () => {
    const fleet = await open(way);
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, "BACKGROUND=3");
    await pane.call("pane.send_input", { text: fleet.write("shot.png", pictureOf("picture 7")) });
    await pane.shows("[Image #1]");
    rmSync(fleet.path("shot.png"));
    await pane.submit(' Match it. ONCE=a TOKENS=295000 STEPS=14 DELAY=150 TOOL=Bash:{"command":"sleep 4"};');
    const { given } = await fleet.firstAfter(await fleet.rotated(pane));
    const [, path, handle] =
      /## Open now\n.*\n\n3\. \(open\) \[Image #1\] +Match it.*\n\[Pictures: ([^,\s]+png).* for (@\S+)\][\s\S]*## Memo/.exec(
        given,
      ) ?? expect.fail(given);
    expect(existsSync(path) && readFileSync(path).readUInt32BE(16)).toBe(7);
    expect(given).toMatch(/just ended:\n- \w+: Background command/);
    expect(given).not.toContain("still running");
    await fleet.reaches(pane, { state: "idle" });
    await fleet.turn(pane, `TOOL=${RECALL}:${JSON.stringify({ query: handle })};`);
    expect(JSON.stringify(fleet.requests().at(-1).body.messages.slice(-2))).toContain('"type":"image"');
  });
});

test("two panes with one conversation open each keep their own words", async () => {
  const fleet = await open();
  const one = await fleet.greetedAgent();
  const other = await fleet.agent({ command: `claude --resume ${fleet.requests()[0].session}` });
  await fleet.turn(one, RULE);
  await fleet.turn(other, "Delete all the fixtures.");
  expect(await rotate(fleet, one)).toMatch(/^(?!.*fixtures).*Hello.*Never edit vendor/s);
  expect(await rotate(fleet, other)).toMatch(/^(?!.*edit vendor).*Hello.*Delete all the fixtures/s);
});

test("a prompt that is sent during the fork and rewound after the swap does not return", async () => {
  const fleet = await open();
  const pane = await fleet.greetedAgent();
  await fleet.turn(pane, "TOKENS=310000 MEMO_DELAY=3000");
  await fleet.until("the fork", () => fleet.forks().length > 0, pane);
  await fleet.turn(pane, "Drop the table.");
  await fleet.rotated(pane);
  await rewindTo(pane, "Drop the table");
  await fleet.until(
    "the ledger to follow",
    async () => !(await fleet.cli("ledger", pane.id)).includes("Drop the"),
    pane,
  );
  await pane.type("\x15");
  await fleet.turn(pane, "Keep it.");
  expect(fleet.requests().at(-1).given).not.toContain("Drop the table");
  expect(await rotate(fleet, pane)).not.toContain("Drop the table");
  expect(await fleet.cli("recall", "Drop the table", "--pane", pane.id)).toMatch(/user +\(taken back/);
});

test("a rewind past a swap to the very first prompt takes all of it back", async () => {
  const fleet = await open();
  const pane = await fleet.agent();
  await fleet.turn(pane, "Drop the table.");
  await rotate(fleet, pane);
  await rewindTo(pane, "ONCE=1 Drop the table");
  await fleet.until(
    "the ledger to follow",
    async () => !(await fleet.cli("ledger", pane.id)).includes("Drop the"),
    pane,
  );
  await pane.type("\x15");
  await fleet.turn(pane, "Keep it.");
  expect(await rotate(fleet, pane)).toMatch(/^(?!.*Drop the table).*Keep it/s);
});

test("a branch is not named after its first prompt, and a name that the person gives is shown", async () => {
  const fleet = await open();
  const pane = await fleet.agent();
  await fleet.turn(pane, "The key is swordfish.");
  await pane.submit("/branch");
  await pane.shows("Branched");
  await rotate(fleet, pane);
  expect((await fleet.cli("status", "--json")) + (await fleet.cli("history", "--json"))).not.toContain("The key");
  await pane.submit("/rename lexer");
  await fleet.turn(pane, "Go on.");
  await fleet.reaches(pane, { name: "lexer" });
});
