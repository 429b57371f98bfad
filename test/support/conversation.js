import { START } from "./transcript.js";

/** Builds the rows of a Claude Code transcript, each following the last. */
export class Conversation {
  rows = [];

  constructor(sessionId = "session") {
    this.sessionId = sessionId;
  }

  add(row) {
    const index = this.rows.length;
    const links = { parentUuid: this.rows.at(-1)?.uuid ?? null, isSidechain: false };
    const stamps = { uuid: `${this.sessionId}-${index}`, timestamp: new Date(START + index * 1000).toISOString() };
    this.rows.push({ ...links, ...row, ...stamps, cwd: "/code/app", sessionId: this.sessionId, gitBranch: "lexer" });
    return this;
  }

  prompt(content, more) {
    return this.add({ type: "user", message: { role: "user", content }, ...more });
  }

  reply(...content) {
    return this.add({ type: "assistant", message: { role: "assistant", model: "claude-opus-5-6", content } });
  }

  say(text) {
    return this.reply({ type: "text", text });
  }

  tool(name, input, content = "", { failed = false, details, note } = {}) {
    const id = `toolu_${this.sessionId}_${this.rows.length}`;
    this.reply({ type: "tool_use", id, name, input });
    const result = { tool_use_id: id, type: "tool_result", content, is_error: failed };
    return this.prompt([result, ...(note ? [{ type: "text", text: note }] : [])], { toolUseResult: details });
  }

  run(command, output, options) {
    return this.tool("Bash", { command }, output, options);
  }

  get text() {
    return this.rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  }
}
