import { describeProofs } from "../../policies/cycle/rotation.ts";
import { counted, formatTokens, oneLine } from "../../policies/format.ts";
import { localTime } from "../platform/time.ts";
import type { HistoryEntry } from "../store/logs.ts";
import type { LookBack } from "../thread/look-back.ts";

/** One thread's rotations, oldest first. */
export function renderThread(entries: readonly (HistoryEntry & LookBack)[]): string {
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
    return [`${index + 1}. ${localTime(entry.at).slice(0, 16)}, ${facts.join(", ")}`, ...lines].join("\n   ");
  });
  return rotations.join("\n\n");
}

export function lookBackLines({ handoff, reopenCommand }: LookBack): string[] {
  const lines = [];
  if (handoff) {
    const { prompts, clippedPrompts, files, commands, characters, path } = handoff;
    const words = `${counted(prompts, "prompt")} whole${clippedPrompts > 0 ? ` and ${clippedPrompts} clipped` : ""}`;
    lines.push(`Held: the memo, ${words}, ${counted(files, "file")}, ${counted(commands, "command")}`);
    lines.push(`Handoff: ${path} (${counted(characters, "character")})`);
  }
  if (reopenCommand) lines.push(`Reopen: ${reopenCommand}`);
  return lines.map(oneLine);
}
