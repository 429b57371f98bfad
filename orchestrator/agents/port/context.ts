import { dirname } from "node:path";
import type { Part } from "../../../policies/context/breakdown.ts";
import { type Group, HANDOFF, type Piece, RECALL, serverPart } from "../../../policies/context/pieces.ts";
import { isRecallTool } from "../../../policies/handoff/entries.ts";
import { HANDOFF_MARK } from "../../../policies/model/mod-protocol.ts";
import type { Files } from "../../platform/system.ts";
import { arrayIn, type JsonObject, objectIn, orElse, SETTINGS_BYTES_MAX } from "../../platform/text.ts";

/** How `context` reads what an agent's fresh context holds, and what of that was used. */
export interface ContextFormat {
  /** A line without this says nothing of either. */
  readonly wanted: RegExp;
  /** The pieces after one more row. It is given the rows up to the first request of the context. */
  piecesAfter(pieces: readonly Piece[], row: JsonObject, place: Place): readonly Piece[];
  /** By `useKey`. Null for a row that hides its calls. */
  usesIn(row: JsonObject): string[] | null;
  howToTurnOff(part: Part): string | null;
  /** What its files add to the pieces that a transcript has told of. */
  piecesInFiles?(known: readonly Piece[], place: Place & { transcriptPath: string }): Piece[];
  /** Where they do not lie in a folder beside the session's transcript. */
  subagentsOf?(place: Place, transcriptPath: string): string[];
}

export interface Place {
  files: Files;
  home: string;
  project: string;
}

export function pieceOf(place: Omit<Piece, "size">, text: unknown): Piece {
  return {
    ...place,
    size: { bytes: Buffer.byteLength(typeof text === "string" ? text : (JSON.stringify(text) ?? "")) },
  };
}

/** None unless the text has one of our headings. A long handoff comes as several. */
export function handoffIn(text: unknown): Piece[] {
  const head = typeof text === "string" ? text.slice(0, 400) : "";
  return head.includes("herd-resume") ? [pieceOf({ ...HANDOFF, item: head }, text)] : [];
}

/** The same where a person's prompt or the agent's own summary could stand, and mention us. */
export function swappedIn(text: unknown): Piece[] {
  return String(text).includes(HANDOFF_MARK) ? handoffIn(text) : [];
}

/** Null for one of the agent's own tools. */
export function toolPart(name: string): Omit<Piece, "size"> | null {
  const server = /^mcp__(.+?)__/.exec(name)?.[1];
  const part = server ? serverPart(server) : isRecallTool(name) && RECALL;
  return part ? { ...part, item: name } : null;
}

export function toolsIn(tools: unknown): Piece[] {
  return arrayIn(tools).flatMap((tool) => {
    const part = !objectIn(tool).defer_loading && toolPart(String(objectIn(tool).name));
    return part ? pieceOf(part, tool) : [];
  });
}

/** One piece for each match. The pattern has the group `name`, and may have `path`. */
export function listedIn(text: unknown, group: Group, pattern: RegExp): Piece[] {
  return [...String(text ?? "").matchAll(pattern)].map(({ 0: entry, groups: { name = "", path } = {} }) =>
    pieceOf(group === "mcp" ? { ...serverPart(name), item: "listing" } : { group, name, ...(path && { path }) }, entry),
  );
}

export function without(pieces: readonly Piece[], ...groupsOrNames: string[]): Piece[] {
  return pieces.filter(({ group, name }) => !groupsOrNames.includes(group === "ours" ? name : group));
}

/** Empty where it cannot be read. */
export function textAt(files: Files, path: string): string {
  return orElse("", () => files.read(path, 0, SETTINGS_BYTES_MAX)?.toString().trim() ?? "");
}

export function foldersUpFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
