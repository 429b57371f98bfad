import { basename } from "node:path";
import { counted, formatDuration, formatTokens, formatUsd, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import { shortNameOf } from "../fleet/names.ts";
import { localTime } from "../platform/time.ts";
import type { HistoryEntry } from "../store/logs.ts";
import { nameWithin, truncate, withTilde, wrap, wrapLines } from "./columns.ts";
import { type Column, cellOf, fitColumns } from "./fitted-table.ts";

/** Under this width a rotation takes two lines. */
const TABLE_COLUMNS_MIN = 76;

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
  const count = counted(matching.count, "rotation");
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
    "`herd-resume history --thread AGENT` shows what was checked, what each handoff held, and how to reopen what came before.",
  ].join("\n");
  const lines =
    columns < TABLE_COLUMNS_MIN ? entries.flatMap((entry) => cardOf(entry, columns)) : tableOf(entries, home, columns);
  return `${lines.join("\n")}\n\n${wrapLines(notes, columns)}`;
}

function tableOf(entries: readonly HistoryRow[], home: string, width: number): string[] {
  const hasNoLimit = width === Infinity;
  const all: Column<HistoryRow>[] = [
    { heading: "TIME", text: ({ at }) => localTime(at).slice(width < 110 ? 5 : 0, 16), rank: 0 },
    { heading: "AGENT", text: shortNameOf, rank: 0, most: Math.floor(width / 5) },
    { heading: "PANE", text: paneName, rank: 0 },
    {
      heading: "PROJECT",
      text: ({ project }) => (hasNoLimit ? withTilde(project ?? "", home) : basename(project ?? "")),
      rank: 3,
      most: Math.floor(width / 6),
      isUsed: ({ name }) => hasNoLimit || Boolean(name),
    },
    { heading: "CAUSE", text: causeOf, rank: 0 },
    { heading: "METHOD", text: ({ method }) => method ?? "-", rank: 5 },
    { heading: "OUTCOME", text: ({ outcome }) => outcome, rank: 0 },
    { heading: "BEFORE", text: ({ tokensBefore }) => sizeOf(tokensBefore), rank: 1, side: "right" },
    { heading: "AFTER", text: ({ tokensAfter }) => sizeOf(tokensAfter), rank: 1, side: "right" },
    { heading: "TOOK", text: ({ durationMs }) => formatDuration(durationMs), rank: 4, side: "right" },
    { heading: "EST. SAVING", text: savingOf, rank: 2, side: "right" },
  ];
  const gap = width < 110 ? " " : "  ";
  // The last column needs no gap after it.
  const columns = fitColumns(all, entries, { width: width + gap.length, gap: gap.length });
  const lineOf = (textOf: (column: Column<HistoryRow>) => string): string =>
    columns
      .map((column) => cellOf(textOf(column), column))
      .join(gap)
      .trimEnd();
  return [lineOf(({ heading }) => heading), ...entries.map((entry) => lineOf(({ text }) => text(entry)))];
}

function cardOf(entry: HistoryRow, columns: number): string[] {
  const time = localTime(entry.at).slice(5, 16);
  const name = nameWithin(entry, columns - time.length - 1);
  const sizes = [entry.tokensBefore, entry.tokensAfter].flatMap((tokens) => (tokens === null ? [] : sizeOf(tokens)));
  const facts = [causeOf(entry), entry.outcome, sizes.join(" → "), savingOf(entry)];
  return [
    truncate(oneLine(`${time} ${name}`), columns),
    ...wrap(`  ${facts.filter((fact) => fact && fact !== "-").join(", ")}`, columns),
  ];
}

function causeOf({ cause, trigger }: HistoryRow): string {
  return cause ?? trigger;
}

function sizeOf(tokens: number | null): string {
  return tokens === null ? "-" : formatTokens(tokens);
}

function savingOf({ estimatedSavingUsd }: HistoryRow): string {
  return estimatedSavingUsd === null ? "-" : formatUsd(estimatedSavingUsd);
}
