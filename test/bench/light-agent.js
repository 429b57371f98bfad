import { appendFileSync, rmSync } from "node:fs";
import { claude } from "../../orchestrator/agents/claude/kind.ts";
import { Runtime } from "../../orchestrator/engine/runtime.ts";
import { handleHook } from "../../orchestrator/entry/hook/handle.ts";
import { nodeSystem } from "../../orchestrator/platform/node-system.ts";
import { usageRow } from "../support/hook-caller.js";

const RULE = "─".repeat(60);

/** A box that takes a paste and Enter, and calls the real hook logic in this process. */
export class LightAgent {
  box = "";
  sessions = 0;
  resumes = 0;
  onDraw = () => {};
  onResume = () => {};

  constructor(sandbox, { pane, pid, socket }) {
    this.sandbox = sandbox;
    this.pid = pid;
    const own = {
      CLAUDE_PID: String(pid),
      CLAUDE_PROJECT_DIR: sandbox.path("tmp"),
      HERDR_PANE_ID: pane,
      HERDR_SOCKET_PATH: socket,
    };
    this.runtime = new Runtime(nodeSystem({ ...sandbox.env, ...own }));
  }

  get transcript() {
    return this.sandbox.path("tmp", `${this.pid}-${this.sessions}.jsonl`);
  }

  screen() {
    return ["", RULE, `❯\u00a0${this.box}`, RULE, "  ? for shortcuts"].join("\r\n");
  }

  async hook(hook_event_name, fields) {
    const input = JSON.stringify({
      hook_event_name,
      session_id: `${this.pid}-${this.sessions}`,
      transcript_path: this.transcript,
      ...fields,
    });
    await handleHook(this.runtime, claude, input, 1, () => {});
  }

  async start(source) {
    rmSync(this.transcript, { force: true });
    this.sessions += 1;
    await this.hook("SessionStart", { source });
  }

  async reply(tokens, text, stop_hook_active = false) {
    appendFileSync(this.transcript, usageRow(tokens, text));
    await this.hook("Stop", { last_assistant_message: text, stop_hook_active });
  }

  async turn(prompt, tokens) {
    await this.hook("UserPromptSubmit", { prompt });
    await this.reply(tokens, "Done.");
  }

  async becomeDue() {
    await this.turn("Go on.", 310_000);
    await this.reply(311_000, `<handoff>\nGoal: agent ${this.pid} goes on.\nNext step: go on.\n</handoff>`, true);
  }

  type(text) {
    this.box += text;
    this.onDraw();
  }

  async enter() {
    const text = this.box;
    this.box = "";
    this.onDraw();
    if (text === "/clear") return this.start("clear");
    await this.turn(text, 20_000);
    this.resumes += 1;
    this.onResume();
  }
}
