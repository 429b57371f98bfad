import type { Origin, TranscriptFormat } from "../agents/port/transcript-format.ts";
import type { Files } from "../platform/system.ts";
import { rowsOf } from "./rows.ts";

// What the start of a transcript says of the conversation that it was forked from.

/** A copy names its origin within its first turns. */
const ROWS_MAX = 300;

/** `unnamed`: it goes on from some conversation. A copy of one that has made no request does not say which. */
export function originOf(
  files: Files,
  format: TranscriptFormat,
  path: string,
  sessionId: string,
): Origin | "unnamed" | null {
  let [count, hasHandoff] = [0, false];
  for (const { fields } of rowsOf(files, format, path, 0, "lasting")) {
    const origin = fields && format.originIn(fields, sessionId);
    if (origin) return origin;
    hasHandoff ||= Boolean(fields && format.isHandoff?.(fields));
    if (++count > ROWS_MAX) break;
  }
  return hasHandoff ? "unnamed" : null;
}

/** The ids of the rows that begin turns. Of a copy, the record of its origin has some as nodes. */
export function turnsIn(files: Files, format: TranscriptFormat, path: string): string[] {
  const ids: string[] = [];
  for (const { link } of rowsOf(files, format, path, 0, "lasting"))
    if (link.turn !== undefined && link.id !== undefined) ids.push(link.id);
  return ids;
}
