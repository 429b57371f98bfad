import { codex } from "../../../orchestrator/agents/codex/kind.ts";
import { ModelAgent } from "./agent.js";

const RULE = "─".repeat(70);
const DIALOG = "  Run this command?\r\n› 1. Yes\r\n  2. No\r\n\r\n  Press enter to confirm or esc to cancel";
const SESSION_END_MS = 60_000;

/** Codex, where it differs: no hook until the first prompt, none for a failed turn, a rollout, and a named `/clear`. */
export class ModelCodex extends ModelAgent {
  endHookSeconds = 3;

  get kind() {
    return codex;
  }

  get transcript() {
    return this.session.path;
  }

  newSession(clearedBy) {
    const session = super.newSession(clearedBy);
    const time = this.world.clock.wall().toString(16).padStart(12, "0");
    const id = `${time.slice(0, 8)}-${time.slice(8)}-${session.id}`;
    const day = new Date(this.world.clock.wall()).toISOString().slice(0, 10).replaceAll("-", "/");
    return { ...session, id, path: `/home/.codex/sessions/${day}/rollout-${id}.jsonl` };
  }

  submit(text, by, plan) {
    const [, name] = /^\/clear ?(.*)$/s.exec(text) ?? [];
    if (name === undefined) return super.submit(text, by, plan);
    if (this.queue.length > 0) return this.world.checker.onRefusedClear(this);
    this.nextName = name;
    super.submit("/clear", by, plan);
  }

  async clear(by) {
    const { session: old, nextName } = this;
    await super.clear(by);
    // No hook has told of a person's clear yet, so the memo before it is still the one that waits.
    if (!by.startsWith("us")) this.session.unreportedAfter = old.unreportedAfter ?? old;
    const line = JSON.stringify({ id: this.session.id, thread_name: nextName });
    if (nextName) this.world.disk.append("/home/.codex/session_index.jsonl", `${line}\n`);
    this.process.after(SESSION_END_MS, () =>
      super.hook("SessionEnd", { session_id: old.id, transcript_path: old.path }),
    );
  }

  async start(source) {
    if (source === "compact") return super.start(source);
    this.startsAs = source;
    this.terminal.redraw();
  }

  async hook(event, fields, part) {
    if (event === "SessionEnd") return { context: "", completed: false };
    if (event === "UserPromptSubmit" && this.startsAs) {
      const { startsAs: source, turn } = this;
      this.startsAs = this.session.unreportedAfter = undefined;
      await super.start(source);
      // Esc ends the hooks of its turn, also those yet to start.
      if (turn.over) return new Promise(() => {});
    }
    return super.hook(event === "PostToolBatch" ? "PostToolUse" : event, { cwd: this.project, ...fields }, part);
  }

  fail({ error }) {
    this.failure = { message: error === "rate_limit" ? "You have hit your usage limit." : error };
  }

  /** The rollout begins with the first turn. */
  write(row) {
    if (!this.world.disk.stat(this.transcript)) super.record({ type: "session_meta", payload: { cwd: this.project } });
    super.record(row);
  }

  record({ type, message }) {
    if (type === "user")
      this.write({ type: "response_item", payload: { type: "message", role: "user", content: message.content } });
    else if (type === "system") this.write({ type: "compacted", payload: {} });
    else this.write({ type: "token_usage_record", payload: { usage: { total_tokens: this.session.tokens } } });
  }

  setTurn(turn) {
    const payload = turn ? { type: "task_started" } : { type: "task_complete", error: this.failure };
    if (turn !== this.turn) this.write({ type: "event_msg", payload });
    Object.assign(this, { turn, failure: undefined });
    this.terminal.redraw();
  }

  screen({ dialog, text }, isWorking) {
    if (dialog) return DIALOG;
    const input = text.replace(/.{66}/g, "$&\n").replaceAll("\n", "\r\n  ") || "\x1b[2mAsk Codex to do anything\x1b[0m";
    const above = isWorking ? "• Working (3s • esc to interrupt)" : "• Done.";
    return `${above}\r\n${RULE}\r\n\x1b[1m›\x1b[0m ${input}\r\n${RULE}\r\n  ? for shortcuts`;
  }
}
