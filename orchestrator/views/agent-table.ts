import { WAITS } from "../../policies/cycle/wait-reasons.ts";
import { counted, oneLine } from "../../policies/format.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { agentColumns } from "./agent-columns.ts";
import { truncate, widthOf, wrap } from "./columns.ts";
import { cellOf, fitColumns } from "./fitted-table.ts";
import type { Paint } from "./paint.ts";

/** No other column may take this much from the reason. Most reasons are shorter. */
const REASON_CELLS = 32;
const REASON_INDENT = 4;

export interface AgentTable {
  heading: string;
  /** One line, and below it any reason that does not fit on it. */
  linesOf(row: AgentRow, isPicked?: boolean): string[];
}

/** The table of `status` and `watch`. Who and why always show, and the other columns as there is room. */
export function agentTable(
  rows: readonly AgentRow[],
  { width, home, isLive, paint }: { width: number; home: string; isLive: boolean; paint: Paint },
): AgentTable {
  const gap = width >= 110 ? "  " : " ";
  const columns = fitColumns(agentColumns(width, home, isLive), rows, { width, gap: gap.length, spare: REASON_CELLS });
  const room = columns.reduce((left, { cells }) => left - cells - gap.length, width);
  const hasState = columns.some(({ heading }) => heading === "STATE");
  const lastHeading = hasState || room >= REASON_CELLS ? "REASON" : "STATE";
  const lineOf = (cells: string[], last: string): string => [...cells, last].join(gap).trimEnd();
  const headings = columns.map((column) => cellOf(column.heading, column));
  return {
    heading: paint(lineOf(headings, truncate(lastHeading, room)), "dim"),
    linesOf(row, isPicked = false) {
      const cells = columns.map((column, place) =>
        isPicked && place === 0
          ? paint(cellOf(column.text(row).replace(/^(.) /, "$1>"), column), "inverse")
          : paint(cellOf(column.text(row), column), column.tone?.(row) ?? null),
      );
      const why = oneLine(whyOf(row) ?? "");
      const tone = row.needsPerson ? "red" : row.holds.length > 0 ? "yellow" : null;
      if (why && widthOf(why) <= room) return [lineOf(cells, paint(why, tone))];
      const below = why ? wrap(" ".repeat(REASON_INDENT) + why, width, REASON_INDENT) : [];
      // The live table has to keep room for the others, so only the picked agent says all.
      const shown =
        isLive && !isPicked && below.length > 2 ? [below[0] ?? "", `${below[1]} ${below[2]?.trim()}`] : below;
      return [
        lineOf(cells, hasState ? "" : paint(truncate(row.state, room), "dim")),
        ...shown.map((line) => paint(truncate(line, width), tone)),
      ];
    },
  };
}

/** Its reason, after any hold that the reason does not tell of. */
export function whyOf({ reason, holds }: Pick<AgentRow, "reason" | "holds">): string | null {
  const untold = holds.filter((hold) => reason !== WAITS[hold].reason).map((hold) => hold.replace("-", " "));
  return [...untold, ...(reason ? [reason] : [])].join("; ") || null;
}

/** As ["20 agents", "2 need you", "1 held"]. */
export function countsOf(rows: readonly AgentRow[]): string[] {
  const needy = rows.filter((row) => row.needsPerson).length;
  const held = rows.filter((row) => row.holds.length > 0).length;
  return [
    counted(rows.length, "agent"),
    ...(needy > 0 ? [`${needy} need${needy === 1 ? "s" : ""} you`] : []),
    ...(held > 0 ? [`${held} held`] : []),
  ];
}
