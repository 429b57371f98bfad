import { counted, formatDuration, formatTokens } from "../../policies/format.ts";
import type { HistoryEntry } from "../store/logs.ts";
import { table, withTilde } from "./columns.ts";
import { localTime, paneName } from "./events.ts";

export function renderHistory(entries: readonly HistoryEntry[], matching: number, home: string): string {
  if (entries.length === 0) return "No rotations match.";
  const size = (tokens: number | null): string => (tokens === null ? "-" : formatTokens(tokens));
  const rows = entries.map((entry) => [
    localTime(entry.at).slice(0, 16),
    `${paneName(entry)}${entry.name ? ` ${entry.name}` : ""}`,
    withTilde(entry.project ?? "", home),
    size(entry.tokensBefore),
    size(entry.tokensAfter),
    formatDuration(entry.durationMs),
    entry.trigger,
    entry.outcome,
  ]);
  const count = counted(matching, "rotation");
  return [
    table(["TIME", "PANE", "PROJECT", "BEFORE>", "AFTER>", "TOOK>", "TRIGGER", "OUTCOME"], rows),
    "",
    entries.length < matching ? `The latest ${entries.length} of ${count}; --limit shows more.` : `${count}.`,
  ].join("\n");
}
