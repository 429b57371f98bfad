import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { codex } from "../../orchestrator/agents/codex/kind.ts";
import { isMainConversation, readCompactionPoint } from "../../orchestrator/agents/codex/rollout.ts";
import { classify } from "../../orchestrator/entry/supervisor/decide.ts";
import { nodeFiles } from "../../orchestrator/platform/node-files.ts";
import { fixture } from "../support/sandbox.js";
import { asLines } from "../support/transcript.js";
import { useSandbox } from "../support/use.js";

const recorded = (name) => JSON.parse(readFileSync(fixture("codex-payloads", `${name}.json`), "utf8"));
const count = recorded("rollout-token-count");
const record = (total_tokens) => ({ ...recorded("rollout-token-usage-record"), payload: { usage: { total_tokens } } });
const rollout = (...rows) => useSandbox().write("rollout.jsonl", asLines(rows));

describe("the rollout", () => {
  test.each([
    ["the context, not the running sum", [count], 310_020],
    ["a later record in mid-turn", [count, record(311_000)], 311_000],
    ["a later count", [record(5), count, '{"type":"token_usage_rec'], 310_020],
    [
      "past a count with no figures",
      [count, { type: "event_msg", payload: { type: "token_count", info: null } }],
      310_020,
    ],
    ["nothing from before a compaction", [count, { type: "compacted", payload: {} }], 0],
  ])("gives %s", (_, rows, tokens) =>
    expect(codex.transcript.readTokens(nodeFiles, rollout(...rows)).tokens).toBe(tokens),
  );

  test("gives the compaction point as 90% of the window", () =>
    expect(readCompactionPoint(nodeFiles, rollout(count))).toBe(450_000));

  test.each([
    [{ source: "cli", thread_source: "user" }, true],
    [{ source: "cli" }, true],
    [{ source: "exec", thread_source: "user" }, false],
    [{ source: { subagent: "review" } }, false],
    [{ source: "cli", thread_source: "tui_side_chat" }, false],
  ])("of %j is the main conversation: %s", (payload, expected) => {
    expect(isMainConversation(nodeFiles, rollout({ type: "session_meta", payload }))).toBe(expected);
  });
});

describe("the hooks", () => {
  async function caller() {
    const sandbox = useSandbox();
    sandbox.configure({ autostart: false });
    await sandbox.cli("install", "--agent", "codex");
    const { hooks } = JSON.parse(sandbox.read(".codex/hooks.json"));
    const fire = async (name, session, fields) => {
      const transcript_path = sandbox.write(`${session}.jsonl`, asLines(session === "full" ? [count] : []));
      const body = { ...recorded(name), session_id: session, transcript_path, ...fields };
      const lines = hooks[body.hook_event_name].map((group) => ["sh", "-c", group.hooks[0].command]);
      const results = await Promise.all(lines.map((line) => sandbox.spawn(line, { input: JSON.stringify(body) }).done));
      return results.map(({ stdout }) => JSON.parse(stdout || "{}"));
    };
    expect(await fire("stop-first", "full")).toMatchObject([{ decision: "block" }]);
    await fire("stop-first", "full", {
      stop_hook_active: true,
      last_assistant_message: "&lt;handoff&gt;\nParser\n&lt;/handoff&gt;",
    });
    return async (...call) => JSON.stringify(await fire(...call));
  }

  test("take a memo whose tags came back escaped, and hand it over at a clear", async () => {
    expect(await (await caller())("session-start-startup", "next", { source: "clear" })).toContain("Parser");
  });

  test("do not hand it to another conversation of the same process", async () => {
    expect(await (await caller())("user-prompt-submit", "other")).toBe("[{}]");
  });
});

describe("the screen", () => {
  const rule = "─".repeat(60);
  const composer = "\x1b[1m›\x1b[0m \x1b[2mAsk Codex to do anything\x1b[0m";
  const screen = ({ above = "", box = composer, hint = "? for shortcuts" }) =>
    classify("codex", `${above}\n${rule}\n${box}\n${rule}\n  model · ~/app\n  ${hint}`);

  test.each([
    [{ hint: "← for agents     Plan mode · ⚠ 1 · f2" }, "Plan mode"],
    [{ hint: "? for shortcuts     Goal paused (/goal resume)" }, "a goal"],
    [{ above: "\x1b[2m  2 background terminals running · /ps to\x1b[0m" }, "background terminals"],
    [{ hint: "? for shortcuts     Goal achieved" }, null],
    [{ above: "• Working (3s • esc to interrupt) is what it prints." }, null],
  ])("with %j is safe, and puts %s at risk", (parts, atRisk) =>
    expect(screen(parts)).toMatchObject({ safe: true, atRisk }),
  );

  test.each([
    ["a draft that begins on a later line", { box: "\x1b[1m›\x1b[0m\n  later" }],
    ["a colour with a 2 in it", { box: "\x1b[1m›\x1b[0m \x1b[38;2;2;2;2mAsk Codex to do anything" }],
    ["an earlier prompt", { box: "\x1b[1;2m›\x1b[0m \x1b[2mfix it" }],
    ["a shell below", { hint: "\n$ " }],
    ["a question's notes", { hint: "tab to add notes · enter to submit answer" }],
    ["an image above the mark", { box: `  [Image #1]\n\n${composer}` }],
    ["a status row in any style", { above: "◦ Booting MCP server: docs (2s • esc to interrupt)" }],
    ["a status row cut short", { above: "• Reading the parser \x1b[2m(1m 3s…\x1b[0m" }],
  ])("with %s is not safe", (_, parts) => expect(screen(parts).safe).toBe(false));
});
