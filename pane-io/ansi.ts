import AnsiParser from "ansi-parser";
import stripAnsi from "strip-ansi";
import { applySgr, PLAIN, type Style } from "./sgr.ts";

/** One code point. */
export interface Cell extends Style {
  readonly text: string;
}

export interface Row {
  readonly text: string;
  /** Worked out on demand: rules need the style of a few rows only, and they run between a read and a key. */
  cells(): readonly Cell[];
}

export const SCREEN_CHARACTERS_MAX = 2_000_000;

/** No terminal is this tall, and each row costs memory. */
const SCREEN_ROWS_MAX = 10_000;

const SGR = /\x1b\[([0-9;:]*)m/;
const STRING_SEQUENCE = /\x1b[\]P_][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Turns a capture (text and SGR, as herdr and tmux give it) into rows. Style carries across rows. */
export function readAnsi(capture: string): Row[] {
  if (capture.length > SCREEN_CHARACTERS_MAX) {
    throw new RangeError(`the screen has ${capture.length} characters; the limit is ${SCREEN_CHARACTERS_MAX}`);
  }
  let style = PLAIN;
  const lines = capture.replace(STRING_SEQUENCE, "").split(/\r?\n/, SCREEN_ROWS_MAX + 1);
  if (lines.length > SCREEN_ROWS_MAX) throw new RangeError(`the screen has more than ${SCREEN_ROWS_MAX} rows`);
  return lines.map((line): Row => {
    const runs: Run[] = [];
    for (const [index, piece] of line.split(SGR).entries()) {
      if (index % 2 === 1) style = applySgr(style, piece);
      else if (piece !== "") runs.push({ style, text: stripAnsi(piece).replace(CONTROLS, "") });
    }
    let cells: Cell[] | undefined;
    return { text: runs.map((run) => run.text).join(""), cells: () => (cells ??= cellsOf(runs)) };
  });
}

interface Run {
  style: Style;
  text: string;
}

/**
 * ansi-parser pairs characters with sequences but gives them no meaning, drops some compound ones and is quadratic
 * without resets. It therefore gets each run behind a reset and the number of its already folded style.
 */
function cellsOf(runs: readonly Run[]): Cell[] {
  const numbered = runs.map((run, index) => `\x1b[0m\x1b[${index + 1}m${run.text}`).join("");
  const cells: Cell[] = [];
  for (const { style, content } of AnsiParser.parse(numbered)) {
    const lead = /[\udc00-\udfff]/.test(content) ? (cells.pop()?.text ?? "") : "";
    cells.push({ ...(runs[Number(style.slice(2, -1)) - 1]?.style ?? PLAIN), text: lead + content });
  }
  return cells;
}
