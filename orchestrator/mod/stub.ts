import type { HttpResponse, SessionMessage } from "claude-code";

// The few lines that Claude Code compacts during a swap. Their summary is thrown away, so no model is waited for.

export const STUB_INSTRUCTIONS = "herd-resume stub: nothing to keep. Answer in one word.";

export function row(role: SessionMessage["role"], text: string): SessionMessage {
  return { role, text, toolUses: [] };
}

export const STUB = [
  row("user", "Hello."),
  row("assistant", "Hello."),
  row("user", "Nothing yet."),
  row("assistant", "Notes follow."),
];

/** The answer to the stub's summary request, or null for any other request. */
export function stubSummary(url: string, body: unknown): HttpResponse | null {
  if (!/\/v1\/messages(\?|$)/.test(url) || typeof body !== "string" || !body.includes(STUB_INSTRUCTIONS)) return null;
  const { model, stream, messages } = JSON.parse(body);
  // A conversation may well quote our source.
  const said = messages.filter(({ role }: { role: string }) => role !== "system");
  if (!stream || said.length > STUB.length + 1 || !JSON.stringify(said[0]).includes("Hello.")) return null;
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
