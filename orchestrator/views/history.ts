import { counted, formatDuration, formatTokens, formatUsd, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import { localTime } from "../platform/time.ts";
import type { HistoryEntry } from "../store/logs.ts";
import { nameOf, tableWithin, truncate, withTilde, wrap, wrapLines } from "./columns.ts";

type HistoryRow = HistoryEntry & { estimatedSavingUsd: number | null };

/** All rotations that match, of which the latest are shown. */
export interface Matching {
  count: number;
  savedUsd: number | null;
}

export function renderHistory(
  entries: readonly HistoryRow[],
  matching: Matching,
  home: string,
  columns: number,
): string {
  if (entries.length === 0) return "No rotations match.";
  const size = (tokens: number | null): string => (tokens === null ? "-" : formatTokens(tokens));
  const rows = entries.map((entry) => [
    localTime(entry.at).slice(0, 16),
    `${paneName(entry)}${entry.name ? ` ${entry.name}` : ""}`,
    withTilde(entry.project ?? "", home),
    size(entry.tokensBefore),
    size(entry.tokensAfter),
    formatDuration(entry.durationMs),
    entry.estimatedSavingUsd === null ? "-" : formatUsd(entry.estimatedSavingUsd),
    entry.cause ?? entry.trigger,
    entry.method ?? "-",
    entry.outcome,
  ]);
  const count = counted(matching.count, "rotation");
  const headings = [
    "TIME",
    "PANE",
    "PROJECT",
    "BEFORE>",
    "AFTER>",
    "TOOK>",
    "EST. SAVING>",
    "CAUSE",
    "METHOD",
    "OUTCOME",
  ];
  const cards = (): string[] =>
    rows.flatMap(([time = "", , , before, after, took, saving, cause, method, outcome], index) => [
      truncate(oneLine(`${time.slice(5)} ${nameOf(entries[index] as HistoryRow)}`), columns),
      ...wrap(
        `  ${[`${before} → ${after}`, cause, method, outcome, took, saving].filter((fact) => fact !== "-").join(", ")}`,
        columns,
      ),
    ]);
  const notes = [
    entries.length < matching.count ? `The latest ${entries.length} of ${count}; --limit shows more.` : `${count}.`,
    ...new Set(
      entries.flatMap(({ method, methodReason }) =>
        methodReason ? oneLine(`Method ${method}: ${methodReason}.`) : [],
      ),
    ),
    ...(matching.savedUsd !== null
      ? [`Estimated saving: ${formatUsd(matching.savedUsd)}, against running on until the agent compacts by itself.`]
      : []),
    "`herd-resume history --thread PANE` shows what was checked, what each handoff held, and how to reopen what came before.",
  ].join("\n");
  return `${tableWithin(columns, headings, rows) ?? cards().join("\n")}\n\n${wrapLines(notes, columns)}`;
}
