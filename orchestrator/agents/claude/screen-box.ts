import type { Cell, Row } from "../../../pane-io/ansi.ts";
import type { Room } from "../../../pane-io/host.ts";
import { isBlank, isFaint, textOf } from "../../../policies/screens/rows.ts";

/** Claude Code's input box: the rows between the last two full-width rules. */
export interface Box {
  above: readonly Row[];
  /** The first character of the first row: the prompt mark, `!` in shell mode, or a space when scrolled. */
  mark: Cell | undefined;
  /** Only the main prompt puts U+00A0 after its mark. */
  hasPromptSpacing: boolean;
  scrolled: boolean;
  hasCursor: boolean;
  draft: string;
  ghost: string;
  footer: readonly Row[];
  room: Room;
}

const INDENT = 2;
const WIDTH_MIN = 12;
/** No terminal shows a larger box, and each character read costs memory. */
const BOX_LENGTH_MAX = 100_000;
/** A long label leaves only the rule's last stroke. The rows of a draft are indented further. */
const TOP_RULE = /^─|^ \S.* ─\s*$/;
const SCROLL_LABEL = /[↑↓] \d+ more/;

export function findBox(rows: readonly Row[]): Box | null {
  const bottom = rows.findLastIndex((row) => row.text.startsWith("─"));
  const top = rows.findLastIndex((row, index) => index < bottom && TOP_RULE.test(row.text));
  const body = rows.slice(top + 1, bottom);
  const [first, ...others] = body;
  if (top < 0 || !first) return null;

  const topRule = rows[top]?.text.trimEnd() ?? "";
  const bottomRule = rows[bottom]?.text.trimEnd() ?? "";
  if (!areRules(topRule, bottomRule) || body.reduce((sum, row) => sum + row.text.length, 0) > BOX_LENGTH_MAX)
    return null;
  if (!others.every((row) => isBlank(row.text.slice(0, INDENT)))) return null;

  const lines = body.map((row) => row.cells().slice(INDENT));
  return {
    above: rows.slice(0, top),
    mark: first.cells()[0],
    hasPromptSpacing: first.text[1] === "\u00a0",
    scrolled: SCROLL_LABEL.test(topRule + bottomRule),
    footer: rows.slice(bottom + 1),
    room: roomOf(bottomRule.length, rows.findLastIndex((row) => !isBlank(row.text)) + 1),
    ...readInput(lines),
  };
}

/** The box takes about half of a pane. In a very low one, a second row pushes its bottom rule off the screen. */
function roomOf(width: number, height: number): Room {
  return { columns: width - 2 * INDENT, rows: height < 12 ? 1 : Math.max(3, Math.floor(height / 2) - 5) };
}

/** The top rule can carry a label, whose wide characters make it shorter as text. */
function areRules(top: string, bottom: string): boolean {
  const wideInLabel = top.match(/[^\x20-\x7e─]/gu)?.length ?? 0;
  return (
    bottom.length >= WIDTH_MIN &&
    /^─+(?: [↑↓] \d+ more ─+)?$/.test(bottom) &&
    top.endsWith("─") &&
    Math.abs(top.length - bottom.length) <= wideInLabel
  );
}

/** Splits the box into what a person typed and the ghost text that trails it. */
function readInput(lines: readonly (readonly Cell[])[]): Pick<Box, "draft" | "ghost" | "hasCursor"> {
  const cells = lines.flatMap<Cell | null>((line, index) => (index === 0 ? line : [null, ...line]));
  const cursor = cells.findIndex((cell) => cell?.inverse);
  const lastTyped = cells.findLastIndex((cell, index) => isInk(cell) && index !== cursor && !isFaint(cell));
  const ghostCells = cells.slice(Math.max(lastTyped, cursor) + 1).filter((cell) => cell !== null);
  const ghost = textOf(ghostCells).trim();

  // Whatever stands before the drawn cursor is input, even blank or faint. The cursor's own character is input too,
  // unless it is the first letter of the ghost text.
  const cursorIsTyped = isInk(cells[cursor]) && (ghost === "" || lastTyped > cursor);
  const end = Math.max(lastTyped + 1, cursorIsTyped ? cursor + 1 : cursor);
  const typed = cells.slice(0, end).map((cell) => cell?.text ?? "\n");
  // Rows after the last one with ink or cursor exist only because of typed newlines.
  const lastUsed = Math.max(cursor, cells.findLastIndex(isInk));
  const newlines = "\n".repeat(cells.slice(lastUsed + 1).filter((cell) => cell === null).length);
  const draft = typed.join("").replace(/(?<! ) +\n/g, "\n") + newlines;

  const lead = isInk(cells[cursor]) && !cursorIsTyped && lastTyped < cursor ? (cells[cursor]?.text ?? "") : "";
  return { draft, ghost: lead + ghost, hasCursor: cursor >= 0 };
}

function isInk(cell: Cell | null | undefined): cell is Cell {
  return cell != null && !isBlank(cell.text);
}
