import { describeProofs } from "../../policies/cycle/rotation.ts";
import { counted, formatTokens, oneLine } from "../../policies/format.ts";
import { localTime } from "../platform/time.ts";
import type { HistoryEntry } from "../store/logs.ts";
import type { LookBack } from "../thread/look-back.ts";
import { prose, widthOf } from "./columns.ts";

const REOPEN = "Reopen:";

/** One thread's rotations, oldest first. */
export function renderThread(entries: readonly (HistoryEntry & LookBack)[], columns: number): string {
  if (entries.length === 0) return "No rotations match.";
  const size = (tokens: number | null): string => (tokens === null ? "?" : formatTokens(tokens));
  const rotations = entries.map((entry, index) => {
    const facts = [
      `at ${size(entry.tokensBefore)}`,
      entry.cause ?? entry.trigger,
      entry.method ?? [],
      entry.outcome,
    ].flat();
    const checked = entry.checked.length > 0 ? [`Checked: ${oneLine(describeProofs(entry.checked))}`] : [];
    const lines = [
      ...checked,
      `Memo: ${oneLine(entry.memoPath ?? "the agent's own summary")}`,
      ...lookBackLines(entry),
    ];
    const title = `${index + 1}. ${localTime(entry.at).slice(0, 16)}, ${facts.join(", ")}`;
    return [...prose(title, columns, 3), ...lines.flatMap((line) => fitted(`   ${line}`, columns))].join("\n");
  });
  return rotations.join("\n\n");
}

/** A memo, a ledger or hits for a terminal. What is fenced stays as it was written. */
export function readable(text: string, columns: number): string {
  let fence: string | null = null;
  const lines = text.split("\n").flatMap((line) => {
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && (fence === null || mark.startsWith(fence))) fence = fence === null ? mark : null;
    return mark || fence !== null || widthOf(line) <= columns ? line : fitted(line, columns);
  });
  return lines.join("\n");
}

/** The command that reopens a session is never broken, so that it can be copied. */
function fitted(line: string, columns: number): string[] {
  const indent = line.length - line.trimStart().length;
  return line.startsWith(REOPEN, indent) ? [line] : prose(line, columns, indent + 2);
}

export function lookBackLines({ handoff, reopenCommand }: LookBack): string[] {
  const lines = [];
  if (handoff) {
    const { prompts, clippedPrompts, files, commands, characters, path } = handoff;
    const words = `${counted(prompts, "prompt")} whole${clippedPrompts > 0 ? ` and ${clippedPrompts} clipped` : ""}`;
    lines.push(`Held: the memo, ${words}, ${counted(files, "file")}, ${counted(commands, "command")}`);
    lines.push(`Handoff: ${path} (${counted(characters, "character")})`);
  }
  if (reopenCommand) lines.push(`${REOPEN} ${reopenCommand}`);
  return lines.map(oneLine);
}
