import { table, truncate, widthOf } from "./columns.ts";

/** A name is cut to this before a figure is dropped for it. */
const NAME_COLUMNS_MIN = 32;

/** A table that fits: it does without the `spare` columns, in that order, and then cuts the names in its first. */
export function tableWithout(
  columns: number,
  spare: readonly string[],
  headings: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  const lines = table(headings, rows).split("\n");
  const excess = Math.max(...lines.map(widthOf)) - columns;
  const nameWidth = Math.max(...rows.map(([name = ""]) => widthOf(name)), 0);
  const [dropped, ...rest] = spare;
  if (excess <= 0) return lines.join("\n");
  if (dropped === undefined || nameWidth - excess >= NAME_COLUMNS_MIN)
    return table(
      headings,
      rows.map(([name = "", ...figures]) => [truncate(name, nameWidth - excess), ...figures]),
    );
  const kept = (cells: readonly string[]): string[] => cells.filter((_, index) => headings[index] !== dropped);
  return tableWithout(columns, rest, kept(headings), rows.map(kept));
}
