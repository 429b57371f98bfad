// Parsing is most of the time that `cost` takes, and what was said is most of a row. JSON escapes each quote inside a
// text, so a field's name in quotes is always structure, and the rest of a row can be found without reading its content.

import { headOf } from "../port/usage.ts";

/** Enough for the fields before a row's first inner object, with a long folder and branch. */
const HEAD_BYTES = 512;
/** At that object: a prompt, a tool's result or progress, an attachment, a copy of files. */
const UNBILLED =
  /(?<="message":)\{"role":"user"|(?<="attachment":|"snapshot":)\{|(?<="data":)\{(?:"type":"(?:bash|hook|mcp)_progress"|"message":\{"type":"user")/y;
const CONTENT_START = '"content":[';
const CONTENT_END = /\],(?:"\w+":(?:"[^"]*"|\w+),)*"stop_reason":/g;
const REQUEST_ID = /"requestId":"[^"]+"/g;
/** Most rows have less than this after their content. */
const USUAL_TAIL_BYTES = 1600;

/** What the start of a line shows it to be. */
export function kindOfRow(bytes: Buffer, start: number, end: number): "unbilled" | "message" | "other" {
  const head = headOf(bytes, start, end, HEAD_BYTES);
  const inner = head.indexOf("{", 1);
  if (inner < 0) return "other";
  UNBILLED.lastIndex = inner;
  if (UNBILLED.test(head)) return "unbilled";
  return head.endsWith('"message":', inner) ? "message" : "other";
}

/** A row without its content. A cut in the wrong place leaves brackets unmatched, so that the two do not parse. */
export interface Outline {
  head: string;
  tail: string;
}

export function outlineOf(line: string): Outline | null {
  const from = line.indexOf(CONTENT_START) + CONTENT_START.length;
  if (from < CONTENT_START.length) return null;
  const to = contentEnd(line, Math.max(from, line.length - USUAL_TAIL_BYTES)) ?? contentEnd(line, from);
  return to === undefined ? null : { head: line.slice(0, from), tail: line.slice(to) };
}

function contentEnd(line: string, from: number): number | undefined {
  CONTENT_END.lastIndex = from;
  return CONTENT_END.exec(line)?.index;
}

/** Each block of a reply is a row, and most have the counts and the request's id of the row before. */
export function repeats({ tail }: Outline, earlier: Outline): boolean {
  REQUEST_ID.lastIndex = 0;
  if (tail.length !== earlier.tail.length || !REQUEST_ID.test(tail)) return false;
  return tail.slice(0, REQUEST_ID.lastIndex) === earlier.tail.slice(0, REQUEST_ID.lastIndex);
}
