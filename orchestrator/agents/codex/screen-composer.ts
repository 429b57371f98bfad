import type { Cell, Row } from "../../../pane-io/ansi.ts";
import { bottomRows, isBlank } from "../../../policies/screens/rows.ts";

/** Codex's input: a mark in column 0 and indented rows, framed by rules, by a shaded band or by nothing. */
export interface Composer {
  above: readonly Row[];
  mark: Cell;
  /** Empty only where the placeholder shows: a bare mark is a draft of blanks. */
  draft: string;
  footer: readonly Row[];
}

const INDENT = 2;
const BODY_LENGTH_MAX = 100_000;

const isRule = (row: Row | undefined): boolean => /^─{8,}\s*$/.test(row?.text ?? "");
const isEmpty = (row: Row | undefined): boolean => isBlank(row?.text ?? "");

export function findComposer(screen: readonly Row[]): Composer | null {
  const rows = screen.slice(0, screen.findLastIndex((row) => !isEmpty(row)) + 1);
  // All below the composer is indented, so anything later in column 0 belongs to another view or to a shell.
  const start = rows.findLastIndex((row) => /^\S/.test(row.text) && !isRule(row));
  const mark = /^[›»!]( |$)/.test(rows[start]?.text ?? "") ? rows[start]?.cells()[0] : undefined;
  // An earlier prompt has a dim mark, and so has a composer without the focus.
  if (!mark?.bold || mark.dim) return null;
  const bottomRule = rows.findIndex((row, index) => index > start && isRule(row));
  const end = bottomRule >= 0 ? bottomRule : rows.findLastIndex(isEmpty);
  const body = rows.slice(start, end > start ? end : undefined);
  if (body.reduce((sum, row) => sum + row.text.length, 0) > BODY_LENGTH_MAX) return null;
  const above = rows.slice(0, start);
  // An attached image can sit inside the frame, above the mark.
  const attachment = /^ {2}(\[Image #\d+\])\s*$/.exec(bottomRows(above, 1)[0]?.text ?? "")?.[1];
  return {
    above,
    mark,
    draft: draftIn(body, bottomRule >= 0) || (attachment ?? ""),
    footer: rows.slice(start + body.length),
  };
}

function draftIn(body: readonly Row[], isRuled: boolean): string {
  const ink = body.map((row) =>
    row
      .cells()
      .slice(INDENT)
      .filter((cell) => !isBlank(cell.text)),
  );
  if (ink[0]?.length && ink.flat().every((cell) => cell.dim)) return "";
  const text = body.map((row) => row.text.slice(INDENT).trimEnd()).join("\n");
  return (isRuled ? text : text.trimEnd()) || " ";
}
