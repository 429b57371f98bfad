import { describe, expect, test } from "vitest";
import { claudeRelaunch } from "../../orchestrator/agents/claude/relaunch.ts";
import { codexRelaunch } from "../../orchestrator/agents/codex/relaunch.ts";
import { BUDGET, RECOVER } from "../../orchestrator/config/values.ts";
import { readAnsi } from "../../pane-io/ansi.ts";
import { activityIn } from "../../policies/attention/loops.ts";
import { isPassing } from "../../policies/model/api-errors.ts";
import { keptFlags } from "../../policies/model/launch.ts";
import { isAtEmptyPrompt } from "../../policies/screens/shell.ts";

test.each([
  ["server_error: API Error: 529 Overloaded", true],
  ["a usage limit, rate_limit: You've hit your 5-hour limit · resets 1:53am", true],
  ['429 {"type":"error","error":{"type":"rate_limit_error"}}', true],
  ["internal_server_error: We're currently experiencing high demand", true],
  ["unknown: API Error: Connection error.", true],
  ["unknown: API Error: 400 The stream field is wrong", false],
  ["provider.invalid-request: 400: Scripted", false],
  ["a usage limit, rate_limit: You've hit your monthly spend limit", false],
  ["a usage limit, billing_error: Credit balance is too low", false],
  ["authentication_failed: Please run /login", false],
  ["Something about 500 files", false],
  ["", false],
])("a retry mends %j: %s", (error, mends) => expect(isPassing(error)).toBe(mends));

test("a budget reads the same however it is typed", () => {
  const forms = [
    "$40",
    "40",
    40,
    "40 USD",
    "usd 40",
    " US$ 40.00 ",
    "40$",
    "＄４０",
    "40 dollars",
    "$40/day",
    "$40 a day",
  ];
  expect(forms.map(BUDGET.parse)).toEqual(forms.map(() => 40));
  expect(BUDGET.parse("$1,200.50")).toBe(1200.5);
  expect(
    ["€40", "40 EUR", "40,5", "0", -1, "forty", "$40/week", true].flatMap((form) => BUDGET.parse(form) ?? []),
  ).toEqual([]);
});

test("recover takes a list or words with commas, and no unknown one", () => {
  expect([["API_error", "crash"], "api-error, crash"].map(RECOVER.parse)).toEqual(
    Array(2).fill(["api-error", "crash"]),
  );
  expect([[], ["crashes"], true, [1]].map(RECOVER.parse)).toEqual([[], undefined, undefined, undefined]);
});

test.each([
  [claudeRelaunch, "--resume abc --disallowedTools A B --verbose", "--disallowedTools A B --verbose"],
  [claudeRelaunch, "--dangerously-skip-permissions delete-everything", "--dangerously-skip-permissions"],
  [claudeRelaunch, "-c --settings=x --effort high -- -prompt", "--settings=x --effort high"],
  [claudeRelaunch, "--new-switch --model opus -r", "--new-switch"],
  [claudeRelaunch, "--new-flag word", { unknown: "--new-flag" }],
  [codexRelaunch, "resume abc -c a=1 --no-daemon prompt", "-c a=1 --no-daemon"],
])("%#: an agent keeps its flags, and loses its first prompt and its choice of session", ({ flags }, line, kept) => {
  expect(keptFlags(line.split(" "), flags)).toEqual(kept.split?.(" ") ?? kept);
});

test.each([
  ["me@box:~/app$ ", true],
  ["Killed\r\n~/app on main\r\n❯ \r\n\r\n", true],
  ["box% ", true],
  ["me@box:~/app$ ls", false],
  ["me@box:~/app$ echo $", false],
  ["me@box:~/app$ rm x >", false],
  ["> ", false],
  ["Password: ", false],
  ["", false],
])("%j is an empty prompt: %s", (screen, isEmpty) => expect(isAtEmptyPrompt(readAnsi(screen))).toBe(isEmpty));

describe("a loop", () => {
  let ids = 0;
  const run = (command, text, exitCode = 1) => {
    const id = `c${++ids}`;
    return [
      { type: "call", id, tool: "Bash", text: `${command} ${id}`, action: { type: "command", command } },
      { type: "result", callId: id, text, failed: Boolean(exitCode), exitCode },
    ];
  };
  const loopIn = (count, step) =>
    activityIn(
      Array.from({ length: count }, (_, index) => step(index))
        .flat()
        .reverse(),
    ).loop;

  test("is ten failures that differ only in their time, and is named with no secret", () => {
    const step = (index) => run("deploy --password hunter2hunter2", `failed in ${index}.5s`);
    expect(loopIn(9, step)).toBeNull();
    expect(loopIn(10, step)).toMatchObject({
      hasFailed: true,
      call: expect.stringMatching(/^deploy --password (?!hunter)/),
    });
  });

  test("can have several steps", () => {
    expect(loopIn(10, () => [...run("make clean", "", 0), ...run("make", "no rule")])).toMatchObject({ call: "make" });
  });

  test.each([
    ["a poll whose output changes", (index) => run("gh run view", `job ${index}`, 0)],
    [
      "a test that fails after each new edit",
      (index) => [...run(`sed -i ${index}d a`, "", 0), ...run("make test", "1 failed")],
    ],
    ["a look at a build that still runs", () => run("make", "", null)],
    ["a check that a person asks for each time", () => [{ type: "prompt", text: "Again." }, ...run("make", "no rule")]],
  ])("is not %s", (_, step) => expect(loopIn(60, step)).toBeNull());
});
