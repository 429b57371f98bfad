import { oneLine } from "../../policies/format.ts";
import { table, truncate, widthOf } from "./columns.ts";

/** A name is cut to the first of these before a figure is dropped for it, and is never longer than the second. */
const NAME_COLUMNS = { min: 32, max: 100 };

export interface Fit {
  columns: number;
  /** The headings of the columns that a narrow screen does without, in order. */
  spare: readonly string[];
  /** The end at which a name is cut. A path or a model's id says most at its own end. */
  cut?: "start" | "end";
}

/** A table of names and figures that fits the screen. */
export function tableFitted(
  { columns, spare, cut = "end" }: Fit,
  headings: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  const widths = headings.map((heading, column) =>
    rows.reduce(
      (widest, row) => Math.max(widest, widthOf(oneLine(row[column] ?? ""))),
      heading.replace(/>$/, "").length,
    ),
  );
  let figures = [...headings.keys()].slice(1);
  const room = (): number => figures.reduce((left, column) => left - 2 - (widths[column] ?? 0), columns);
  for (const heading of spare)
    if (room() < Math.min(widths[0] ?? 0, NAME_COLUMNS.min))
      figures = figures.filter((column) => headings[column] !== heading);
  const nameColumns = Math.max(10, Math.min(room(), NAME_COLUMNS.max));
  const cellsOf = (row: readonly string[], side: "start" | "end"): string[] => [
    truncate(oneLine(row[0] ?? ""), nameColumns, side),
    ...figures.map((column) => row[column] ?? ""),
  ];
  return table(
    cellsOf(headings, "end"),
    rows.map((row) => cellsOf(row, cut)),
  );
}
