import { describe, expect, test } from "vitest";
import { codexTranscript } from "../../orchestrator/agents/codex/entries.ts";
import { additions } from "../support/additions.js";
import { Conversation } from "../support/conversation.js";
import { Rollout } from "../support/rollout.js";

const OK = "ok  \texample.com/app/lexer\t0.2s";
const MANY_OK = Array(10).fill(OK).join("\n");
const brief = (talk, format) => additions(talk, format).results.map(({ command, outcome }) => `${command}: ${outcome}`);
const outcomesOf = (command, output, options) => brief(new Conversation().run(command, output, options));

describe("a command line that ends with 0", () => {
  test.each([
    ["npm test", "", "passed"],
    ["cd web && CI=1 npm test 2>&1", "", "passed"],
    ["(cd web && npm test)", "", "passed"],
    ["set -o pipefail; npm test | tail -3", "", "passed"],
    ["npm test | tail -3", "Tests  12 passed (12)\nDuration 1s", "passed"],
    ["npm test | tail", "✓ reports 2 errors\n✓ FAIL is printed\nTests: 2 passed, 2 total", "passed"],
    ["pytest | tail -1", "==== 12 passed, 1 skipped in 0.31s ====", "passed"],
    ["cargo test | tail -3", "test result: ok. 4 passed; 0 failed; 0 ignored", "passed"],
    ["go test ./... | tail -30", `${OK}\n${OK}`, "passed"],
    ["go test ./lexer/ -v | tail -1", OK, "passed"],
    ["golangci-lint run | tail -1", "0 issues.", "passed"],
    ["go test ./... | tail", `--- FAIL: TestScan (0.0s)\nFAIL\texample.com/app/scan\t0.1s\n${OK}`, "failed"],
    ["npm test | tail", "Tests  1 failed | 11 passed (12)", "failed"],
    ["npm test | tail", "Tests  12 passed (12)\n\x1b[31mErrors  1 error\x1b[0m", "failed"],
    ["npm test", "Tests: 1 failed, 3 passed", "failed"],
    ["pytest || true", "==== 1 failed, 12 passed in 0.31s ====", "failed"],
    ["npm test; echo done", "# pass 3\n# fail 1\ndone", "failed"],
    ["mvn test | tail", "Tests run: 5, Failures: 1, Errors: 0", "failed"],
    ["go build ./... 2>&1 | head", "lexer/scan.go:4:2: undefined: read", "failed"],
    ["tsc | head", "src/a.ts(3,1): error TS2304: Cannot find name", "failed"],
    ["go test ./... | tail", MANY_OK, "unknown"],
    ["go test ./... | head", MANY_OK, "unknown"],
    ["go test ./... | grep ok", OK, "unknown"],
    ["npm test | head -2", "stage one\nTests  12 passed (12)", "unknown"],
    ["npm test | grep passed", "Tests  12 passed (12)", "unknown"],
    ["npm test; echo ALL PASS", "ALL PASS", "unknown"],
    ["npm test || echo oops", "", "unknown"],
    ["npm test > log 2>&1 &", "", "unknown"],
    ["npm test\nls", "", "unknown"],
    ["if npm test; then echo fine; fi", "", "unknown"],
    ["(npm test && echo fine) | tail", "", "unknown"],
    ['bash -c "npm test | tail"', "", "unknown"],
    ["go test -run Nothing ./lexer", `${OK} [no tests to run]`, "unknown"],
    ["npm test | cat", "<persisted-output>\nPreview:\nTests  12 passed (12)", "unknown"],
    ["go build ./gone/...", 'go: warning: "./gone/..." matched no packages', "unknown"],
    ["cd gone; npm test", "sh: cd: gone: No such file or directory", "unknown"],
    ["mise run lint | tail", "[lint:docs] Look at README.md\n[lint:go] 0 issues.", "unknown"],
    ["mise run lint", "[lint:fmt] These files need to be formatted:\n[lint:go] 0 issues.", "failed"],
    ["go test ./empty", "?   \texample.com/app/empty\t[no test files]", "unknown"],
    ["go test ./log", `2026/01/20 16:02:36 ERROR as expected\n${OK}`, "passed"],
    ["gofmt -l .", "lexer/scan.go", "unknown"],
  ])("%j with %j is %s", (command, output, outcome) => {
    expect(additions(new Conversation().run(command, output)).results.map((result) => result.outcome)).toEqual([
      outcome,
    ]);
  });

  test("proves only the steps that it depends on, and a summary only its own", () => {
    expect(outcomesOf("make lint && make build | tail", "0 issues.")).toEqual([
      "make build: unknown",
      "make lint: passed",
    ]);
    expect(outcomesOf("make build; make lint && make test", "")).toEqual([
      "make test: passed",
      "make lint: passed",
      "make build: unknown",
    ]);
  });
});

describe("a command line that does not", () => {
  test("has failed, with the lines that say why", () => {
    const output = `Exit code 1\n${OK}\n--- FAIL: TestScan (0.0s)\nFAIL\nFAIL\texample.com/app/scan\t0.1s`;
    const { text } = additions(new Conversation().run("go test ./...", output, { failed: true }));
    expect(text).toContain(
      "- `go test ./...` → failed\n  > --- FAIL: TestScan (0.0s)\n  > FAIL example.com/app/scan 0.1s",
    );
  });

  test("blames no single step of a chain, and leaves none with its earlier pass", () => {
    const talk = new Conversation().run("make lint").run("make lint && make test", "Exit code 2", { failed: true });
    expect(brief(talk)).toEqual(["make lint && make test: failed"]);
    expect(brief(talk.run("make lint").run("make test"))).toEqual(["make test: passed", "make lint: passed"]);
  });

  test.each([
    ["was refused", "npm test", "The user doesn't want to proceed with this tool use."],
    ["timed out", "npm test", "Exit code 143\nCommand timed out after 2m 0s"],
    ["was never run", "npm test", "<tool_use_error>Sibling tool call errored</tool_use_error>"],
    ["ended in a search that found nothing", "npm test | grep FAIL", "Exit code 1"],
  ])("is unknown if it %s", (_, command, output) => {
    expect(outcomesOf(command, output, { failed: true })).toEqual(["npm test: unknown"]);
  });
});

describe("a result", () => {
  const staleAfter = (change) => additions(change(new Conversation().run("npm test"))).results.at(-1).stale;

  test("is stale once files have changed", () => {
    expect(staleAfter((talk) => talk.tool("Edit", { file_path: "/code/app/a.ts" }))).toBe(true);
    expect(staleAfter((talk) => talk.tool("Agent", { subagent_type: "general-purpose" }))).toBe(true);
    for (const command of ["sed -i s/a/b/ a.ts", "git pull", "cat > a.ts <<EOF\nx\nEOF", "npm run format"])
      expect(
        staleAfter((talk) => talk.run(command)),
        command,
      ).toBe(true);
    expect(additions(new Conversation().run("npm test").run("git pull")).text).toContain("`npm test` → passed, stale");
  });

  test("is not for looking around, or for an edit that failed", () => {
    expect(staleAfter((talk) => talk.tool("Read", { file_path: "/a.ts" }).run("git status > /dev/null"))).toBe(false);
    expect(staleAfter((talk) => talk.tool("Edit", { file_path: "/code/app/a.ts" }, "", { failed: true }))).toBe(false);
  });

  test("stands once for each folder, with how often it ran", () => {
    const talk = new Conversation()
      .run("cd packages/api && npm test")
      .run("cd packages/api && npm test | tail -1", "Tests  3 passed");
    const { text } = additions(talk.run("cd packages/web && npm test", "Exit code 1\n1 failed", { failed: true }));
    expect(text).toContain(
      "- `npm test` in packages/web → failed\n  > 1 failed\n- `npm test` in packages/api → passed, 2 runs",
    );
  });

  test("of a background task is as it is now", () => {
    const talk = new Conversation()
      .prompt("Go")
      .run("npm test", "Command running in background with ID: b1", { details: { backgroundTaskId: "b1" } });
    expect(brief(talk)).toEqual(["npm test: unknown"]);
    expect(additions(talk).text).toContain("still running:\n- b1 (shell): npm test");
    const summary = 'Background command "Tests" failed with exit code 1';
    const prompt = `<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>toolu_session_1</tool-use-id>\n<status>failed</status>\n<summary>${summary}</summary>\n</task-notification>`;
    const { text } = additions(
      talk.add({
        type: "attachment",
        attachment: { type: "queued_command", commandMode: "task-notification", prompt },
      }),
    );
    expect(brief(talk)).toEqual(["npm test: failed"]);
    expect(text).toContain(`just ended:\n- b1: ${summary}`);
    expect(text).not.toContain("still running");
  });

  test("of Codex comes from the exit code that Codex gives, whenever the command ends", () => {
    const script = (...commands) =>
      commands.map((cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`).join("\n");
    const rollout = new Rollout()
      .call("exec_command", { cmd: "cargo test" }, "Process exited with code 101\nOutput:\n2 failed")
      .call("exec_command", { cmd: "cargo build" }, "Process running with session ID 7\nOutput:\nExit code: 0")
      .call("exec", script("make lint"), [{ text: '{"session_id":8,"output":""}' }])
      .call("exec", script("make one", "make two"), [{ text: '{"exit_code":0,"output":""}' }])
      .ran("make one", 2, "")
      .ran("make two", 0, "")
      .ran("make lint", 0, "");
    expect(brief(rollout, codexTranscript)).toEqual([
      "make two: passed",
      "make one: failed",
      "make lint: passed",
      "cargo build: unknown",
      "cargo test: failed",
    ]);
  });
});
