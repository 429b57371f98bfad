import { oneLine } from "../../policies/format.ts";
import { pad, truncate, widthOf } from "./columns.ts";
import type { Tone } from "./paint.ts";

export interface Column<Row> {
  heading: string;
  text(row: Row): string;
  tone?(row: Row): Tone | null;
  /** Columns get their room in this order. Those of rank 0 always show, and are cut if need be. */
  rank: number;
  /** The widths between which it follows its content. */
  least?: number;
  most?: number;
  side?: "right";
  /** Where given, the column shows only while this holds for some row. */
  isUsed?(row: Row): boolean;
}

export type Fitted<Row> = Column<Row> & { cells: number };

/** The columns that fit into `width`, each with the gap after it, in the order given. `spare` is kept free if it can be. */
export function fitColumns<Row>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  { width, gap, spare = 0 }: { width: number; gap: number; spare?: number },
): Fitted<Row>[] {
  const fitted = new Map<Column<Row>, number>();
  let room = width;
  for (const column of columns.toSorted((one, other) => one.rank - other.rank)) {
    if (column.isUsed && !rows.some(column.isUsed)) continue;
    const least = column.least ?? widthOf(column.heading);
    const widest = rows.reduce((most, row) => Math.max(most, widthOf(oneLine(column.text(row)))), least);
    const wanted = Math.min(widest, column.most ?? Infinity);
    const cells = column.rank === 0 ? Math.min(wanted, room - gap) : wanted;
    if (cells < 1 || (column.rank > 0 && cells + gap > room - spare)) continue;
    fitted.set(column, cells);
    room -= cells + gap;
  }
  return columns.flatMap((column) => (fitted.has(column) ? { ...column, cells: fitted.get(column) ?? 0 } : []));
}

/** Foreign text made harmless, at the width of its column. */
export function cellOf<Row>(text: string, { cells, side }: Fitted<Row>): string {
  return pad(truncate(oneLine(text), cells), cells, side);
}
