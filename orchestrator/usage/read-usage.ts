import { basename, dirname, resolve } from "node:path";
import type { ApiRequest } from "../../policies/cost/request.ts";
import { counted, oneLine } from "../../policies/format.ts";
import { UserError } from "../platform/text.ts";
import type { Scanned } from "./file-scan.ts";
import { ProgressBar } from "./progress-bar.ts";
import { scanAll } from "./scan-pool.ts";
import { SeenRequests } from "./seen-requests.ts";
import { findSessions, type SessionFiles, type TranscriptFile } from "./transcripts.ts";

/** What could not be used. */
export interface Skipped {
  damagedRows: number;
  unreadable: string[];
}

export type OpenSession = (file: string, project: string) => (request: ApiRequest, isCopy: boolean) => void;

/** Where to read, and what the transcripts do not say. */
export interface UsageSource {
  paths: readonly string[];
  isVertexRegional: boolean;
  /** The requests of our forks, by their session's id. */
  forks: ReadonlyMap<string, readonly ApiRequest[]>;
}

/** Gives every request at or below some paths, session by session. Throws a UserError if there is none. */
export function readUsage({ paths, isVertexRegional, forks }: UsageSource, openSession: OpenSession): Skipped {
  const skipped: Skipped = { damagedRows: 0, unreadable: [] };
  const sessions = findSessions(paths, (problem) => skipped.unreadable.push(problem));
  if (sessions.length === 0) throw new UserError(`No transcripts (*.jsonl) in ${paths.join(", ")}.`);
  // A subagent's own file goes first, as the main transcript may hold early copies of its rows.
  const filesOf = ({ main, subagents }: SessionFiles): TranscriptFile[] => (main ? [...subagents, main] : subagents);
  const jobs = sessions.flatMap((session) =>
    filesOf(session).map((file) => ({ ...file, isSubagent: file !== session.main, isVertexRegional })),
  );
  const totalBytes = jobs.reduce((sum, { bytes }) => sum + bytes, 0);
  const progress = new ProgressBar(totalBytes);
  const scans = scanAll(jobs, totalBytes);
  const seen = new SeenRequests();
  sessions.forEach((session, index) => {
    let take: ReturnType<OpenSession> | undefined;
    for (const file of filesOf(session)) {
      const { project, requests, damagedRows, failure }: Scanned = scans.next().value;
      if (file === session.main) requests.push(...(forks.get(sessionIdIn(file.path)) ?? []));
      for (const request of requests) {
        const earlier = seen.note(request.id, index);
        if (earlier === index) continue;
        take ??= openSession(session.file, project ?? dirname(resolve(session.file)));
        take(request, earlier !== null);
      }
      if (failure) skipped.unreadable.push(`${file.path}: ${failure}`);
      skipped.damagedRows += damagedRows;
      progress.advance(file.bytes);
    }
  });
  progress.clear();
  if (seen.size === 0)
    throw new UserError(
      [
        `No agent's requests in ${paths.join(", ")}, which should hold UTF-8 transcripts.`,
        ...skippedLines(skipped),
      ].join(" "),
    );
  return skipped;
}

/** A transcript's name is its session's id, or ends in it. */
function sessionIdIn(path: string): string {
  return basename(path, ".jsonl").replace(/^.+[_-](?=[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$)/, "");
}

export function skippedLines({ damagedRows, unreadable }: Skipped): string[] {
  return [
    ...(damagedRows > 0 ? [`Skipped ${counted(damagedRows, "damaged, half-written or oversized row")}.`] : []),
    ...unreadable.map((problem) => `Skipped ${oneLine(problem)}.`),
  ];
}
