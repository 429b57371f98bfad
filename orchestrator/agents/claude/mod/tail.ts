import type { ApiMessage, SessionMessage } from "claude-code";
import type { TailPiece } from "../../../../policies/model/mod-protocol.ts";

// The tail is all that the fork may not have seen: the conversation from the first reply in `since`. Claude Code's
// lists have no ids in common, and each has rows that the others lack, so replies are matched by what they say.

/** The tail among the rows that Claude Code can keep whole. Null if one of its replies cannot be found. */
export function tailStartIn(rows: readonly SessionMessage[], since: readonly SessionMessage[]): number | null {
  const contents = rows.map((message) => (message.role === "assistant" ? contentOf(message) : null));
  let start = rows.length;
  for (const reply of since.filter(({ role }) => role === "assistant").reverse()) {
    start = contents.slice(0, start).lastIndexOf(contentOf(reply));
    if (start < 0) return null;
  }
  if (start === rows.length) return null;
  // One reply is several rows.
  while (rows[start - 1]?.role === "assistant") start--;
  return start;
}

/** Thinking is signed for the conversation before it, and newer models refuse it once that is gone. */
export function withoutThinking(rows: readonly SessionMessage[]): SessionMessage[] {
  return rows.filter((message) => message.role !== "assistant" || contentOf(message) !== "");
}

/** The tail as it is sent, with the reminders and queued prompts that no row shows. */
export function sentTailOf(sent: readonly ApiMessage[], since: readonly SessionMessage[]): ApiMessage[] | null {
  const said = sent.flatMap(({ role, content }, index) =>
    role === "assistant" ? content.map((block) => ({ index, key: String(block.id ?? block.text).trim() })) : [],
  );
  const keys = withoutThinking(since.filter(({ role }) => role === "assistant")).map(
    ({ text, toolUses }) => toolUses[0]?.tool_use_id ?? text.trim(),
  );
  let start = said.length;
  let found = -1;
  for (const key of keys.reverse()) {
    // The row for an API error is never sent.
    found = said.slice(0, start).findLastIndex((block) => block.key === key);
    if (found >= 0) start = found;
  }
  const first = said[found];
  return first ? sent.slice(first.index) : null;
}

export function hasPersonsPicture(tail: readonly ApiMessage[]): boolean {
  return tail.some(({ content }) => content.some(({ type }) => type === "image" || type === "document"));
}

export function piecesOf(tail: readonly ApiMessage[]): TailPiece[] {
  return tail.flatMap(({ role, content }) =>
    content.flatMap((block): TailPiece | [] => {
      if (block.type === "tool_use") return { from: "call", text: `${block.name} ${JSON.stringify(block.input)}` };
      if (block.type === "tool_result")
        return { from: "result", text: `${block.is_error ? "(failed) " : ""}${textOf(block.content)}` };
      return block.type === "text" ? { from: role, text: String(block.text) } : [];
    }),
  );
}

function textOf(content: unknown): string {
  if (!Array.isArray(content)) return String(content ?? "");
  return content.map(({ type, text, tool_name: tool }) => text ?? `[${tool ?? type}]`).join("\n");
}

function contentOf({ text, toolUses }: SessionMessage): string {
  return [text, ...toolUses.map((use) => use.tool_use_id)].join("\n");
}
