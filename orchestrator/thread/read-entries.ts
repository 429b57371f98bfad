import { Branch, type Placed } from "../../policies/handoff/branch.ts";
import type { Entry } from "../../policies/handoff/entries.ts";
import { WORDS_SIZE_MAX } from "../../policies/handoff/words.ts";
import type { Files } from "../system/system.ts";
import { parseObject, timeIn } from "../system/text.ts";
import { chunksOf, lineEnd } from "./chunks.ts";
import { handleOf, type Thread, tagOf } from "./thread.ts";

/** Of the rows before these, only the person's words and the open work are read. */
const RECENT_BYTES = 8 * 1024 * 1024;
export const HEAD_BYTES = 400;
/** Shorter than any row that says something. */
const ROW_BYTES_MIN = 20;

/** What a thread says, as far as a handoff needs it. A row that cannot be read is passed over. */
export function readEntries(files: Files, { paths, format }: Thread): Placed[] {
  const branch = new Branch();
  const lasting = new RegExp(format.lasting.join("|"));
  const sizes = paths.map((path) => files.stat(path)?.size ?? 0);
  for (const [index, path] of paths.entries()) {
    const tag = tagOf(path);
    const recentFrom = sizes.slice(index).reduce((sum, size) => sum + size) - RECENT_BYTES;
    if (sizes[index]) branch.add({ type: "work", change: { type: "session" }, handle: "", at: null });
    for (const { bytes, text, offset } of chunksOf(files, path)) {
      for (let start = 0, end = 0; start < text.length; start = end + 1) {
        end = lineEnd(text, start);
        if (end - start < ROW_BYTES_MIN) continue;
        const weight = format.weigh(text.slice(start, Math.min(end, start + HEAD_BYTES)));
        const isRecent = offset + end >= recentFrom;
        if (weight === "noise" || (weight === "bulk" && !isRecent && !lasting.test(text.slice(start, end)))) continue;
        const row = parseObject(bytes.toString("utf8", start, end));
        const place = { handle: handleOf(tag, offset + start), at: timeIn(row.timestamp) };
        for (const entry of format.entriesIn(row))
          if (isRecent || lasts(entry)) branch.add({ ...bounded(entry), ...place });
      }
    }
  }
  return branch.entries;
}

function lasts(entry: Entry): boolean {
  if (entry.type === "call") return entry.action.type === "question" || entry.action.type === "schedule";
  return entry.type === "prompt" || entry.type === "work" || entry.type === "rewind";
}

/** No handoff shows more of a prompt. The copy lets go of the rest, which a slice would hold in memory. */
function bounded(entry: Entry): Entry {
  if (entry.type !== "prompt" || entry.text.length <= WORDS_SIZE_MAX) return entry;
  return { ...entry, text: structuredClone(entry.text.slice(0, WORDS_SIZE_MAX + 1)) };
}
