import type { SessionMessage } from "claude-code";

/**
 * The rows that the fork has not seen: those of `rows`, which Claude Code can keep whole, from the first reply in
 * `since`. The two lists have no ids in common, and each has rows that the other lacks, so replies are matched by what
 * they say. Null if one of them cannot be found.
 */
export function tailOf(rows: readonly SessionMessage[], since: readonly SessionMessage[]): SessionMessage[] | null {
  const contents = rows.map((message) => (message.role === "assistant" ? contentOf(message) : null));
  let start = rows.length;
  for (const reply of since.filter(({ role }) => role === "assistant").reverse()) {
    start = contents.slice(0, start).lastIndexOf(contentOf(reply));
    if (start < 0) return null;
  }
  if (start === rows.length) return null;
  // One reply is several rows, and its thinking comes first.
  while (rows[start - 1]?.role === "assistant") start--;
  return rows.slice(start);
}

function contentOf({ text, toolUses }: SessionMessage): string {
  return [text, ...toolUses.map((use) => use.tool_use_id)].join("\n");
}
