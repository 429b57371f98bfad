import { HEAD_BYTES, type Link, type TranscriptFormat } from "../agents/port/transcript-format.ts";
import type { Files } from "../platform/system.ts";
import { type JsonObject, parseObject } from "../platform/text.ts";
import { chunksOf, lineEnd } from "./chunks.ts";

export interface Row {
  offset: number;
  /** Where the next begins. */
  end: number;
  link: Link;
  /** Null for one that was not worth parsing. */
  fields: JsonObject | null;
}

/** Shorter than any row that says something. */
const ROW_BYTES_MIN = 20;

/** The rows of a transcript from an offset on. One that cannot be read is passed over, and so is one being written. */
export function* rowsOf(
  files: Files,
  format: TranscriptFormat,
  path: string,
  from: number,
  wanted: "all" | "lasting",
): Generator<Row> {
  for (const { bytes, text, offset } of chunksOf(files, path, from, (head) => format.weigh(head) === "lasting")) {
    for (let start = 0, end = 0; start < text.length; start = end + 1) {
      end = lineEnd(text, start);
      if (end - start < ROW_BYTES_MIN) continue;
      const head = text.slice(start, Math.min(end, start + HEAD_BYTES));
      const weight = format.weigh(head);
      const isEnded = end < text.length;
      const span = { offset: offset + start, end: offset + Math.min(end + 1, text.length) };
      const line = text.slice(start, end);
      if (weight === "noise" || (weight === "bulk" && wanted === "lasting" && !format.mayLast(line, head))) {
        if (isEnded) yield { ...span, link: format.skim(weight === "noise" ? noiseEnds(line) : line), fields: null };
        continue;
      }
      const fields = parseObject(bytes.toString("utf8", start, end));
      if (isEnded || "type" in fields) yield { ...span, link: format.linkOf(fields), fields };
    }
  }
}

/** Some of these are links of the chain all the same. They can be long, and name themselves at their ends. */
function noiseEnds(line: string): string {
  return line.length <= 2 * HEAD_BYTES ? line : line.slice(0, HEAD_BYTES) + line.slice(-HEAD_BYTES);
}
