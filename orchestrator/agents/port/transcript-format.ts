import type { Entry } from "../../../policies/handoff/entries.ts";
import type { Measurement } from "../../../policies/model/reports.ts";
import type { Files } from "../../platform/system.ts";
import { type JsonObject, objectIn } from "../../platform/text.ts";

/** This much of a line tells what it is. */
export const HEAD_BYTES = 400;

/** How one kind of agent writes its conversation down, one JSON row on each line. */
export interface TranscriptFormat {
  /** The size of the latest request, from the end of the file. */
  readTokens(files: Files, path: string): Reading | null;
  /** None for a row that is unknown, or a subagent's. */
  entriesIn(row: JsonObject): Entry[];
  linkOf(row: JsonObject): Link;
  /** The same for a `bulk` line, without parsing it. */
  skim(line: string): Link;
  /** What one of its first rows says of a transcript that this one goes on from. */
  originIn(row: JsonObject, sessionId: string): Origin | null;
  /** Whether one of its first rows is a handoff of ours, so that some conversation came before it. */
  isHandoff?(row: JsonObject): boolean;
  /** Where the transcript with this id in its name is now, in the agent's own folder. */
  find(files: Files, home: string, id: string): string | null;
  /** Where the transcript is a copy of our own making: takes what was said out of it, and moves no row. */
  eraseWords?(files: Files, path: string): void;
  /** Where outputs go that are too long for a transcript. */
  sideFolderOf?(path: string): string;
  /**
   * Tells from a line's first bytes that it need not be parsed: `noise` never, and `bulk` only while it is recent, or
   * `mayLast`.
   */
  weigh(head: string): "noise" | "bulk" | "lasting";
  mayLast(line: string, head: string): boolean;
}

export interface Reading extends Measurement {
  /** The end of the measured response's text, if it ended a turn. */
  finalText: string | null;
}

/** How a row hangs together with the others. Without `parent`, it follows the latest. */
export interface Link {
  id?: string | undefined;
  parent?: string | undefined;
  /** A conversation can branch only at a row that has this: the id by which hooks name its turn, or "". */
  turn?: string | undefined;
  /** The row that this one stores a second time. */
  copyOf?: string | undefined;
}

export interface Origin {
  sessionId: string;
  /** The id in that transcript's name. */
  fileId: string;
  /** How much of it this one builds on. Null where this one begins with a copy. */
  bytes: number | null;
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

/** For rows that begin with their own id and their parent's. */
export function leadingIds(line: string): Link {
  const [, id, parent] = /"id":"([\w-]+)","parentId":(?:"([\w-]+)")?/.exec(line.slice(0, 200)) ?? [];
  // The copy lets go of the line, which a slice would hold in memory.
  return structuredClone({ id, parent });
}
