import type { Row } from "../../pane-io/ansi.ts";
import { bottomRows } from "./rows.ts";

/** Not `>`: a shell also asks for the rest of a command with that, and a draft can end in it. */
const PROMPT_END = /[$#%❯](?= |$)/g;

/** The last row ends in a prompt's sign, and has no other before it, so nothing has been typed there. */
export function isAtEmptyPrompt(rows: readonly Row[]): boolean {
  const line = bottomRows(rows, 1)[0]?.text.trimEnd() ?? "";
  return [...line.matchAll(PROMPT_END)].map(({ index }) => index).join() === `${line.length - 1}`;
}

/** How often a line that was typed shows, wherever it has wrapped. */
export function timesShown(rows: readonly Row[], line: string): number {
  return squeezed(rows).split(squeezed([{ text: line }])).length - 1;
}

/** The screen ends in the prompt that it ended in before, and this line. */
export function holdsOnlyLine(before: readonly Row[], after: readonly Row[], line: string): boolean {
  return squeezed(after).endsWith(squeezed([...bottomRows(before, 1), { text: line }]));
}

function squeezed(rows: readonly Pick<Row, "text">[]): string {
  return rows.map(({ text }) => text.replace(/\s/g, "")).join("");
}
