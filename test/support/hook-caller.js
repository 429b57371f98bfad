import { appendFileSync, readFileSync } from "node:fs";
import { fixture } from "./sandbox.js";

export const payload = (name) => JSON.parse(readFileSync(fixture("claude-payloads", `${name}.json`), "utf8"));

export function usageRow(tokens, text = "Done.", { at = Date.now(), ...more } = {}) {
  const usage = { input_tokens: 3, cache_creation_input_tokens: 0, cache_read_input_tokens: tokens - 3, ...more };
  const message = { model: "claude-opus-5-6", content: [{ type: "text", text }], stop_reason: "end_turn", usage };
  return `${JSON.stringify({ type: "assistant", timestamp: new Date(at).toISOString(), message })}\n`;
}

/** Stands for an agent's process, and runs the installed hook lines with recorded payloads as Claude Code does. */
export class HookCaller {
  sessions = 1;

  constructor(sandbox, { pane = null, project = "code/app", env = {} } = {}) {
    this.sandbox = sandbox;
    this.pid = sandbox.spawn(["sleep", "600"]).child.pid;
    this.project = sandbox.path(project);
    this.env = { CLAUDE_PID: String(this.pid), CLAUDE_PROJECT_DIR: this.project, ...env };
    if (pane) this.env.HERDR_PANE_ID = pane;
    sandbox.write(`${project}/.keep`, "");
  }

  get session() {
    return `session-${this.pid}-${this.sessions}`;
  }

  get transcript() {
    return this.sandbox.path("tmp", `${this.session}.jsonl`);
  }

  lines(event) {
    const groups = JSON.parse(this.sandbox.read(".claude/settings.json")).hooks[event] ?? [];
    return groups.flatMap(({ hooks }) => hooks.map(({ command }) => command));
  }

  raw(event, input) {
    const run = (line) => this.sandbox.spawn(["/bin/sh", "-c", line], { env: this.env, input }).done;
    return Promise.all(this.lines(event).map(run));
  }

  /** Gives what the hooks told the model and the person. */
  async fire(name, fields = {}) {
    const body = { ...payload(name), session_id: this.session, transcript_path: this.transcript, ...fields };
    const results = await this.raw(body.hook_event_name, JSON.stringify(body));
    const answers = results.map(({ stdout }) => JSON.parse(stdout || "{}"));
    return {
      context: answers.map((answer) => answer.hookSpecificOutput?.additionalContext ?? "").join(""),
      notice: answers.map((answer) => answer.systemMessage ?? "").join(""),
    };
  }

  stop(tokens, reply = "Done.", fields = {}) {
    appendFileSync(this.transcript, usageRow(tokens, reply));
    const window = { context_window: { context_window_size: 1_000_000 } };
    return this.fire("Stop", { last_assistant_message: reply, ...window, ...fields });
  }

  async handOver(memo) {
    await this.stop(310_000);
    return this.stop(311_000, `<handoff>\n${memo}\n</handoff>`, { stop_hook_active: true });
  }

  clear() {
    this.sessions += 1;
    return this.fire("SessionStart.clear");
  }
}
