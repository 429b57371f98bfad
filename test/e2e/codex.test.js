import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { prepareCodex, trustHooks } from "../support/codex-home.js";
import { RESUME_PROMPT } from "../support/fleet.js";
import { startMockResponses } from "../support/mock-responses.js";
import { sleep } from "../support/until.js";
import { use, useFleet } from "../support/use.js";

const CODEX = "codex --no-daemon --dangerously-bypass-hook-trust";

async function mixedFleet(options) {
  const fleet = await useFleet(options);
  const responses = use(await startMockResponses());
  prepareCodex(fleet, responses.url, [fleet.path("code/app")]);
  await fleet.cli("install", "--agent", "codex");
  await fleet.watch();
  return { fleet, responses };
}

async function codexPane(fleet, command = CODEX) {
  const pane = await fleet.herdr.open(fleet.path("code/app"), command, {
    CODEX_HOME: fleet.env.CODEX_HOME,
    MOCK_API_KEY: "dummy",
  });
  await pane.shows(command === CODEX ? /Ask Codex[\s\S]*code\/app/ : "Hooks need review");
  return pane;
}

test("the real Codex rotates beside a real Claude Code, under its own compaction point", {
  tags: ["smoke"],
}, async () => {
  const { fleet, responses } = await mixedFleet();
  const [claude, codex] = await Promise.all([fleet.agent(), codexPane(fleet)]);
  await claude.submit("Work. TOKENS=310000");
  // The second is asked in mid-turn, and its memo of 13,000 bytes needs both hooks.
  for (const [round, prompt] of ["First. TOKENS=220000", "Second. TOKENS=220000 STEPS=9 MEMO_CHARS=6000"].entries()) {
    await codex.submit(prompt);
    expect(await fleet.rotated(codex, round + 1)).toMatchObject({
      kind: "codex",
      outcome: "resumed",
      tokensBefore: 220_000,
    });
    await fleet.reaches(codex, { state: "idle", tokens: 12_000, threshold: 214_800 });
    const { memo } = responses.requests.findLast((request) => request.memo);
    const given = responses.requests.at(-1).given.join("\n");
    for (const line of memo.split("\n")) expect(given).toContain(line);
    expect(given).toContain(RESUME_PROMPT);
    expect(responses.requests.at(-1).given).not.toContain(prompt);
    expect(given).toContain(`1. First. TOKENS=220000`);
    expect(given).toContain(`${round + 1}. ${round > 0 ? "(open) " : ""}${prompt}`);
  }
  expect(responses.requests.length).toBeLessThan(9);
  expect(fleet.typed(codex).filter((line) => line.startsWith("pasted"))).toHaveLength(4);
  expect(await fleet.rotated(claude)).toMatchObject({ kind: "claude", outcome: "resumed" });
  expect(await fleet.cli("ledger", codex.id)).toMatch(/2\. Second.*\n\n[^3]/);
  await codex.submit("Look. RECALL=MEMO_CHARS");
  const { outputs } = await fleet.until(
    "the hits",
    () => responses.requests.find(({ outputs }) => outputs.includes("Recalled")),
    codex,
  );
  expect(outputs).toContain("Second. TOKENS");
  expect(fleet.alerts()).toEqual([]);
});

test("Codex keeps the person's words through a rewind, a fork and the archiving of an earlier conversation", async () => {
  const { fleet, responses } = await mixedFleet();
  const codex = await codexPane(fleet);
  const rule = "<task_description>Never edit vendor/.</task_description>";
  const say = async (text) => {
    await codex.submit(text);
    await fleet.until("its request", () => responses.requests.at(-1)?.given.includes(text), codex);
    await fleet.reaches(codex, { state: "idle" });
  };
  await codex.submit(`${rule} TOKENS=220000`);
  const { sessionBefore } = await fleet.rotated(codex);
  await fleet.reaches(codex, { state: "idle" });
  await say("Use tabs.");
  await say("Drop the table.");
  for (const key of ["esc", "esc", "enter"]) await codex.press(key).then(() => sleep(800));
  await codex.shows("Conversation reverted");
  await codex.type("\x15");
  await say("Keep it.");
  await codex.submit("/fork");
  await codex.shows("Use current Git worktree");
  await codex.press("enter");
  await codex.shows("Fork created");
  const rollout = readdirSync(fleet.path(".codex/sessions"), { recursive: true }).find((name) =>
    name.includes(sessionBefore),
  );
  mkdirSync(fleet.path(".codex/archived_sessions"));
  renameSync(fleet.path(".codex/sessions", rollout), fleet.path(".codex/archived_sessions", basename(rollout)));
  await codex.submit("Last. TOKENS=220000");
  await fleet.rotated(codex, 2);
  const given = responses.requests.at(-1).given.join("\n");
  expect(given).toContain(`1. ${rule} TOKENS=220000\n\n2. Use tabs.\n\n3. Keep it.\n\n4. Last.`);
  expect(await fleet.cli("recall", "Drop the table", "--pane", codex.id)).toMatch(/user +\(taken back/);
  expect(await fleet.cli("recall", "Finish the parser", "--pane", codex.id)).toMatch(/ agent\n| memo\n/);
});

test("a background terminal, Plan mode and a goal each hold the rotation, with one alert", async () => {
  const { fleet, responses } = await mixedFleet({ config: { wait_timeout: "3s" } });
  const [background, plan, goal] = await Promise.all([1, 2, 3].map(() => codexPane(fleet)));
  await background.submit("Serve. BACKGROUND=60");
  await background.shows("Done.");
  await background.submit("More. TOKENS=220000");
  await plan.type("\x1b[Z");
  await plan.shows("Plan mode");
  await plan.submit("Think. TOKENS=220000");
  await goal.submit("/goal Win. TOKENS=220000 STEPS=3 DELAY=400 ");
  await fleet.until("three alerts", () => fleet.alerts().length >= 3, goal);
  const alertOf = ({ id }) =>
    fleet
      .alerts()
      .filter(({ pane }) => pane === id)
      .map(({ message }) => message);
  expect([background, plan, goal].map(alertOf)).toEqual(
    ["background terminals", "Plan mode", "a goal"].map((what) => [expect.stringContaining(what)]),
  );
  expect(fleet.typed()).toEqual([]);
  expect(responses.requests.filter(({ memo, given }) => memo && given.join().includes("Win."))).toEqual([]);

  await background.submit("/stop");
  expect(await fleet.rotated(background)).toMatchObject({ outcome: "resumed" });
});

test("doctor reports hooks that are not trusted, and then the method under the shared server", async () => {
  const { fleet } = await mixedFleet();
  expect(await fleet.run(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +Codex skips hooks/),
  });

  const pane = await codexPane(fleet, "codex");
  await trustHooks(pane);
  await pane.shows(/Ask Codex[\s\S]*code\/app/);
  await pane.submit("Hello");
  await pane.shows("Done.");
  expect((await fleet.run(["doctor"])).stdout).toMatch(
    /w1:p1 is to rotate in place.*Codex trusts our hooks|Codex trusts our hooks.*w1:p1 is to rotate in place/s,
  );
});

test("a project's own limit lowers the threshold, and an API error is told of", async () => {
  const { fleet } = await mixedFleet({ config: { wait_timeout: "2s" } });
  fleet.write("code/app/.codex/config.toml", "model_auto_compact_token_limit = 150000\n");
  const pane = await codexPane(fleet);
  await pane.submit("Work. TOKENS=125000");
  expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed", compactsAt: 150_000 });
  await fleet.reaches(pane, { state: "idle" });
  await pane.submit("Fail. ERROR=400");
  await fleet.reaches(pane, { reason: /API error.*Scripted 400/, needsPerson: true });
  await fleet.until("the alert", () => fleet.alerts().length > 0, pane);
  expect(fleet.alerts().map(({ code }) => code)).toEqual(["api-error"]);
});
