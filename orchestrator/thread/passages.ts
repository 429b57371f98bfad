import type { Entry } from "../../policies/handoff/entries.ts";
import { isOurPrompt } from "../../policies/handoff/words.ts";
import { type JsonObject, timeIn } from "../system/text.ts";
import type { Thread } from "./thread.ts";

/** Something that was said or shown in a thread. */
export interface Passage {
  at: number | null;
  speaker: "user" | "agent" | "tool call" | "tool output" | "system";
  text: string;
  /** Given to recall, it shows more. */
  handle: string;
}

/** How each answer of recall begins, so that it is not found again. */
export const RECALL_MARK = "Recalled from ";

export function passagesIn({ format }: Thread, row: JsonObject, handle: string): Passage[] {
  return format.entriesIn(row).flatMap((entry) => {
    const speaker = speakerOf(entry);
    if (!speaker || !("text" in entry) || entry.text === "") return [];
    const text = entry.type === "call" ? `${entry.tool}: ${entry.text}` : entry.text;
    return { at: timeIn(row.timestamp), speaker, text, handle };
  });
}

function speakerOf(entry: Entry): Passage["speaker"] | null {
  switch (entry.type) {
    case "prompt":
      // An answer is also in its tool's output, and only the whole thread tells whether a person gave it.
      return entry.answers || isOurPrompt(entry.text) ? null : "user";
    case "say":
      return "agent";
    case "call":
      return entry.action.type === "recall" ? null : "tool call";
    case "result":
      return entry.text.slice(0, 200).includes(RECALL_MARK) ? null : "tool output";
    default:
      return entry.type === "note" ? "system" : null;
  }
}
