import type { Piece } from "../../../policies/context/pieces.ts";
import { type ApiRequest, MAIN } from "../../../policies/cost/request.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import type { ContextFormat } from "../../agents/port/context.ts";
import type { Tooling } from "../../agents/port/tooling.ts";
import type { Runtime } from "../../engine/runtime.ts";
import type { Files } from "../../platform/system.ts";
import { type JsonObject, parseObject, timeIn, UserError } from "../../platform/text.ts";
import { readSizes } from "../../store/notes.ts";
import { chunksOf } from "../../thread/chunks.ts";
import { locate } from "../../thread/thread.ts";
import { readUsage } from "../../usage/read-usage.ts";
import { usageSource } from "../../usage/source.ts";
import { findSessions } from "../../usage/transcripts.ts";

/** What the transcripts of an agent's sessions tell of its fresh context. */
export interface ContextInput {
  /** The first request of its latest context. */
  first: ApiRequest;
  pieces: Piece[];
  /** Those that carried the start of one of its contexts. A subagent has a start of its own. */
  requests: ApiRequest[];
  uses: Set<string>;
  sessions: number;
  subagents: number;
  /** Why a use may have been missed. */
  gap: string | null;
}

export function readContextInput(runtime: Runtime, agent: Agent, tooling: Tooling): ContextInput {
  const { files } = runtime.system;
  const { context: format, kind } = tooling;
  const place = { files, home: agent.home, project: agent.project };
  const located = transcriptsOf(runtime, agent, tooling);
  const paths = located.filter((path) => path !== null);
  const noStart = new UserError(
    "This agent has made no request from a fresh context yet. Try again after its next one.",
  );
  if (!paths.some((path) => kind.transcript.readTokens(files, path))) throw noStart;

  const requests: ApiRequest[] = [];
  const starts: { path: string; first: ApiRequest }[] = [];
  const { unreadable } = readUsage(usageSource(runtime, paths, [tooling]), (path) => {
    // A fork that builds on another transcript begins with all of that.
    let isFirst = !kind.transcript.originIn(rowsIn(files, path, /./).next().value ?? {}, "")?.bytes;
    return (request, isCopy) => {
      if (!isCopy && (request.conversation === MAIN || request.isMemo)) requests.push(request);
      if (request.conversation !== MAIN || request.context === 0) return;
      if (isFirst || request.afterCompaction) starts.push({ path, first: request });
      isFirst = false;
    };
  });
  const start = starts.sort((one, other) => paths.indexOf(one.path) - paths.indexOf(other.path)).at(-1);
  if (!start) throw noStart;

  let told: readonly Piece[] = [];
  for (const row of rowsIn(files, start.path, format.wanted)) {
    if ((timeIn(row.timestamp) ?? 0) > (start.first.at ?? Infinity)) break;
    told = format.piecesAfter(told, row, place);
  }
  const inFiles = format.piecesInFiles?.(told, { ...place, transcriptPath: start.path }) ?? [];

  const subagents = [
    ...findSessions(paths, (problem) => unreadable.push(problem)).flatMap((one) =>
      one.subagents.map(({ path }) => path),
    ),
    ...paths.flatMap((path) => format.subagentsOf?.(place, path) ?? []),
  ];
  const { uses, isHidden } = usesIn(files, format, [...paths, ...subagents]);
  // An agent deletes its oldest transcripts, which only makes the stated span shorter.
  const isMissing = located.includes(null, located.indexOf(paths[0] ?? null)) || unreadable.length > 0;
  return {
    ...{ first: start.first, pieces: [...told, ...inFiles, ...readSizes(runtime.system, agent)], requests, uses },
    ...{ sessions: paths.length, subagents: subagents.length },
    gap: isMissing ? "a transcript is gone or unreadable" : isHidden ? "its transcripts do not show every call" : null,
  };
}

/** Those of its thread, and of the threads that a person has cleared in it, oldest first. Null for one that is gone. */
function transcriptsOf({ system: { files }, threads }: Runtime, agent: Agent, { kind }: Tooling): (string | null)[] {
  const latest = [...agent.session.formerIds.map((id) => ({ id, transcriptPath: null })), agent.session];
  const lines = latest.map((one) => threads.sessionsUpTo(one));
  const sessions = new Map(lines.flat().map((one) => [one.id, one]));
  const earlier = new Set(lines.flatMap((line) => line.slice(0, -1)).map(({ id }) => id));
  return [...sessions.values()].flatMap(({ id, transcriptPath }) => {
    const path = transcriptPath
      ? locate(files, kind.transcript, agent.home, transcriptPath)
      : id && kind.transcript.find(files, agent.home, id);
    // A session in which nothing was said has no transcript, but nothing takes over from such a one.
    return path || (earlier.has(id) ? [null] : []);
  });
}

function usesIn(
  files: Files,
  format: ContextFormat,
  paths: readonly string[],
): { uses: Set<string>; isHidden: boolean } {
  const uses = new Set<string>();
  let isHidden = false;
  for (const path of paths)
    for (const row of rowsIn(files, path, format.wanted)) {
      const keys = row.type === undefined ? null : format.usesIn(row);
      isHidden ||= keys === null;
      for (const key of keys ?? []) uses.add(key);
    }
  return { uses, isHidden };
}

/** A damaged row is given as an empty one. */
function* rowsIn(files: Files, path: string, wanted: RegExp): Generator<JsonObject, undefined> {
  for (const { bytes } of chunksOf(files, path, 0, () => true))
    for (const line of bytes.toString().split("\n")) if (wanted.test(line)) yield parseObject(line);
}
