import type { Cell, Row } from "../../pane-io/ansi.ts";

export function isBlank(text: string): boolean {
  return text.trim() === "";
}

export function textOf(cells: readonly Cell[]): string {
  return cells.map((cell) => cell.text).join("");
}

/** The last rows that hold anything, where a dialog or a status line is. */
export function bottomRows(rows: readonly Row[], count: number): Row[] {
  return rows.filter((row) => !isBlank(row.text)).slice(-count);
}

/** The key hints in these rows: pieces set apart by a dot or a gap, such as "esc to cancel". */
export function hintsIn(rows: readonly Row[]): string[] {
  return rows.flatMap((row) => row.text.toLowerCase().split(/[·•]|\s{2,}/)).map((hint) => hint.trim());
}

/** Dim, or the mid grey that light themes use in its place. Black and white are ordinary text. */
export function isFaint({ dim, foreground }: Cell): boolean {
  if (dim) return true;
  if (foreground === null) return false;
  if (typeof foreground === "number") return [8, 59, 102, 145].includes(foreground) || between(foreground, 239, 249);
  return Math.max(...foreground) - Math.min(...foreground) <= 8 && between(foreground[0], 78, 180);
}

function between(value: number, low: number, high: number): boolean {
  return value >= low && value <= high;
}
