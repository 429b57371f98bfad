import { asLines } from "./transcript.js";

/** Builds the rows of a Codex rollout. */
export class Rollout {
  rows = [];

  add(type, payload) {
    this.rows.push({ type, payload });
    return this;
  }

  /** With no `author` it is a row of a release that named none. */
  user(text, author, turn) {
    const content = [text].flat().map((block) => (block.type ? block : { type: "input_text", text: block }));
    const metadata = author && {
      turn_id: turn,
      content_item_metadata: content.map(() => ({ provenance: { type: author } })),
    };
    return this.add("response_item", {
      type: "message",
      role: "user",
      content,
      internal_chat_message_metadata_passthrough: metadata,
    });
  }

  say(text) {
    return this.add("response_item", { type: "message", role: "assistant", content: [{ type: "output_text", text }] });
  }

  call(name, input, output) {
    const call_id = `call_${this.rows.length}`;
    const given =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    this.add("response_item", { ...given, name, call_id });
    return output === undefined ? this : this.add("response_item", { type: `${given.type}_output`, call_id, output });
  }

  ran(command, exit_code, aggregated_output) {
    const item = {
      type: "CommandExecution",
      command: ["/bin/bash", "-lc", command],
      cwd: "file:///code/app",
      aggregated_output,
      exit_code,
    };
    return this.add("event_msg", { type: "item_completed", item });
  }

  get text() {
    return asLines(this.rows);
  }
}
