import type { HttpResponse, SessionMessage } from "claude-code";

// The few lines that Claude Code compacts during a swap. Their summary is thrown away, so no model is waited for.

/** They name the job, as a conversation may well quote our source. */
export function stubInstructions(jobId: string): string {
  return `herd-resume stub: nothing to keep of ${jobId}. Answer in one word.`;
}

export function row(role: SessionMessage["role"], text: string): SessionMessage {
  return { role, text, toolUses: [] };
}

/**
 * Claude Code puts back a folder's instructions and the tools that were loaded only if it finds them in what it
 * compacts, where they travel with a prompt, a result or an answer. A result without its call is not sent, so the
 * request stays small.
 */
export function stubFor(rows: readonly SessionMessage[]): SessionMessage[] {
  const isAnswer = ({ text, toolUses }: SessionMessage, index: number): boolean =>
    text !== "" && toolUses.length === 0 && rows[index + 1]?.role !== "assistant";
  const carriers = rows.filter((message, index) => message.role === "user" || isAnswer(message, index));
  const [start, end] = [row("assistant", "Hello."), row("assistant", "Notes follow.")];
  return [row("user", "Hello."), start, ...carriers, row("assistant", "So."), row("user", "Nothing yet."), end];
}

/** The answer to the stub's summary request, or null for any other request. */
export function stubSummary(url: string, body: unknown, instructions: string): HttpResponse | null {
  if (!/\/v1\/messages(\?|$)/.test(url) || typeof body !== "string" || !body.includes(instructions)) return null;
  const { model, stream } = JSON.parse(body);
  if (!stream) return null;
  const usage = { input_tokens: 0, output_tokens: 0 };
  const message = { id: "msg_stub", type: "message", role: "assistant", model, content: [], usage };
  const events = [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "<summary>Nothing.</summary>" } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn", stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return { status: 200, ok: true, headers: { "content-type": "text/event-stream" }, text };
}
