import { counted, formatDuration, formatTokens, formatUsd, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { HistoryEntry } from "../store/logs.ts";
import { localTime } from "../system/time.ts";
import { table, withTilde } from "./columns.ts";

type HistoryRow = HistoryEntry & { estimatedSavingUsd: number | null };

export function renderHistory(entries: readonly HistoryRow[], matching: readonly HistoryRow[], home: string): string {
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
  const count = counted(matching.length, "rotation");
  const savings = matching.flatMap((entry) => entry.estimatedSavingUsd ?? []);
  const saved = formatUsd(savings.reduce((sum, usd) => sum + usd, 0));
  return [
    table(
      ["TIME", "PANE", "PROJECT", "BEFORE>", "AFTER>", "TOOK>", "EST. SAVING>", "CAUSE", "METHOD", "OUTCOME"],
      rows,
    ),
    "",
    entries.length < matching.length ? `The latest ${entries.length} of ${count}; --limit shows more.` : `${count}.`,
    ...new Set(
      entries.flatMap(({ method, methodReason }) =>
        methodReason ? oneLine(`Method ${method}: ${methodReason}.`) : [],
      ),
    ),
    ...(savings.length > 0
      ? [`Estimated saving: ${saved}, against running on until the agent compacts by itself.`]
      : []),
    "`herd-resume history --thread PANE` shows what each handoff held, and how to reopen what came before.",
  ].join("\n");
}
