import type { Entry } from "../../policies/handoff/entries.ts";
import { type JsonObject, objectIn } from "../system/text.ts";

/** How one kind of agent writes its conversation down, one JSON row on each line. */
export interface TranscriptFormat {
  /** None for a row that is unknown, a subagent's, or stored a second time. */
  entriesIn(row: JsonObject): Entry[];
  /**
   * Tells from a line's first bytes that it need not be parsed: `noise` never, and `bulk` only while it is recent, or
   * holds one of `lasting`.
   */
  weigh(head: string): "noise" | "bulk" | "lasting";
  readonly lasting: readonly string[];
}

const DEPTH_MAX = 8;

/** Every text in a tool's input, one on each line. */
export function textsIn(value: unknown, depth = 0): string {
  if (typeof value === "string") return value;
  const inner = depth < DEPTH_MAX ? Object.values(objectIn(value)) : [];
  return inner
    .map((member) => textsIn(member, depth + 1))
    .filter(Boolean)
    .join("\n");
}

/** A content that is a text, or a list of blocks of which some are. */
export function textBlocksIn(content: unknown): string[] {
  if (!Array.isArray(content)) return typeof content === "string" ? [content] : [];
  return content.map((block) => objectIn(block).text).filter((text) => typeof text === "string");
}
