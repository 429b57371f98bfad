import { join } from "node:path";
import type { Files } from "../../platform/system.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../../platform/text.ts";
import type { Link, Origin } from "../port/transcript-format.ts";

// A transcript is a tree: each row names the one before it. A rewind, or a second pane, gives a row two successors.

export function linkOf(row: JsonObject): Link {
  if (row.isSidechain === true) return {};
  // A goal that is set while a new session loads comes before the row with which that session begins.
  if (row.parentUuid === null && objectIn(row.attachment).type === "goal_status")
    return { id: stringIn(row.uuid) ?? undefined };
  const hasResult = arrayIn(objectIn(row.message).content).some((block) => objectIn(block).type === "tool_result");
  const begins = row.parentUuid === null || (row.type === "user" && !hasResult);
  // "Summarize from here" names the last row that it keeps, though what came after has still been said.
  const isPartial = "messagesSummarized" in objectIn(row.compactMetadata);
  const root = row.parentUuid === null && row.subtype !== "compact_boundary" ? `start of ${row.sessionId}` : undefined;
  return {
    id: stringIn(row.uuid) ?? undefined,
    parent: isPartial ? undefined : (stringIn(row.parentUuid ?? row.logicalParentUuid) ?? root),
    turn: begins ? (stringIn(row.promptId) ?? "") : undefined,
    copyOf: stringIn(row.copyOf) ?? undefined,
  };
}

/** Inside a text, quotes are escaped, so these can only be keys. */
export function skim(line: string): Link {
  if (line.slice(0, 100).includes('"isSidechain":true')) return {};
  return { id: idIn(line, /"uuid":"([^"]*)/), parent: idIn(line, /"parentUuid":"([^"]*)/) };
}

/** A fork begins with a copy of rows, some of which still name the session that wrote them. */
export function originIn(row: JsonObject, sessionId: string): Origin | null {
  const named = [objectIn(row.forkedFrom).sessionId, row.session_id, row.sessionId].map(stringIn);
  const other = named.find((id) => id && id !== sessionId && /^[\w-]+$/.test(id));
  return other ? { sessionId: other, fileId: other, bytes: null } : null;
}

/** `/cd` moves a transcript to another project's folder. */
export function findTranscript(files: Files, home: string, id: string): string | null {
  const projects = join(home, "projects");
  const paths = files.list(projects).map((name) => join(projects, name, `${id}.jsonl`));
  return paths.find((path) => files.stat(path)) ?? null;
}

function idIn(line: string, pattern: RegExp): string | undefined {
  const id = pattern.exec(line)?.[1];
  // The copy lets go of the line, which a slice would hold in memory.
  return id && Buffer.from(id, "latin1").toString();
}
