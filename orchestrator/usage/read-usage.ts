import { basename, dirname, resolve } from "node:path";
import type { ApiRequest } from "../../policies/cost/request.ts";
import { counted, oneLine } from "../../policies/format.ts";
import { UserError } from "../platform/text.ts";
import { type Packed, requestsOf } from "./packing.ts";
import { ProgressBar } from "./progress-bar.ts";
import { type Job, ScanCache, stampOf } from "./scan-cache.ts";
import { scanAll } from "./scan-pool.ts";
import { SeenRequests } from "./seen-requests.ts";
import { bytesOf, findSessions, type SessionFiles } from "./transcripts.ts";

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
  /** Where results are kept from one run to the next. */
  cacheFolder: string;
}

/** The transcripts of a source, as they were when it was looked at. */
export interface FoundUsage {
  source: UsageSource;
  sessions: { file: string; jobs: Job[] }[];
  unreadable: string[];
}

interface ScannedSession {
  file: string;
  scans: { job: Job; packed: Packed }[];
}

/** Gives every request at or below some paths, session by session. Throws a UserError if there is none. */
export function readUsage(source: UsageSource, openSession: OpenSession): Skipped {
  return readFound(findUsage(source), openSession);
}

export function findUsage(source: UsageSource): FoundUsage {
  const { paths, isVertexRegional } = source;
  const unreadable: string[] = [];
  // A subagent's own file goes first, as the main transcript may hold early copies of its rows.
  const jobsOf = ({ main, subagents }: SessionFiles): Job[] =>
    (main ? [...subagents, main] : subagents).map((file) => ({ ...file, isSubagent: file !== main, isVertexRegional }));
  const sessions = findSessions(paths, (problem) => unreadable.push(problem));
  if (sessions.length === 0) throw new UserError(`No transcripts (*.jsonl) in ${paths.join(", ")}.`);
  return { source, sessions: sessions.map((session) => ({ file: session.file, jobs: jobsOf(session) })), unreadable };
}

/** Stands for all that `readFound` would give. Null while a transcript may be changing. */
export function stampOfFound({ source, sessions, unreadable }: FoundUsage): string | null {
  const jobs = sessions.flatMap((session) => session.jobs);
  if (jobs.some(({ version }) => version === null)) return null;
  return JSON.stringify([source.paths.map((path) => resolve(path)), jobs.map(stampOf), [...source.forks], unreadable]);
}

export function readFound(found: FoundUsage, openSession: OpenSession): Skipped {
  const { paths, forks } = found.source;
  const skipped: Skipped = { damagedRows: 0, unreadable: [...found.unreadable] };
  const seen = new SeenRequests();
  let index = 0;
  for (const { file, scans } of originalsFirst(scanSessions(found))) {
    let take: ReturnType<OpenSession> | undefined;
    for (const { job, packed } of scans) {
      const requests = requestsOf(packed);
      if (!job.isSubagent && forks.size > 0) requests.push(...(forks.get(sessionIdIn(job.path)) ?? []));
      for (const request of requests) {
        const earlier = seen.note(request.id, index);
        if (earlier === index) continue;
        take ??= openSession(file, packed.project ?? dirname(resolve(file)));
        take(request, earlier !== null);
      }
      if (packed.failure) skipped.unreadable.push(`${job.path}: ${packed.failure}`);
      skipped.damagedRows += packed.damagedRows;
    }
    index += 1;
  }
  if (seen.size === 0)
    throw new UserError(
      [
        `No agent's requests in ${paths.join(", ")}, which should hold UTF-8 transcripts.`,
        ...skippedLines(skipped),
      ].join(" "),
    );
  return skipped;
}

function* scanSessions({ source, sessions }: FoundUsage): Generator<ScannedSession> {
  const cache = new ScanCache(source.cacheFolder);
  const all = sessions.flatMap(({ jobs }) => jobs);
  const progress = new ProgressBar(bytesOf(all));
  const results = scanAll(all, cache);
  for (const { file, jobs } of sessions) {
    const scans = jobs.map((job) => {
      const packed: Packed = results.next().value;
      progress.advance(job.bytes);
      return { job, packed };
    });
    yield { file, scans };
  }
  progress.clear();
  cache.prune(all);
}

/** A session that says when it was forked goes after the one that it copied, however long that one went on. */
function* originalsFirst(sessions: Iterable<ScannedSession>): Generator<ScannedSession> {
  const forked: [number, ScannedSession][] = [];
  for (const session of sessions) {
    const forkedAt = session.scans.at(-1)?.packed.forkedAt;
    if (forkedAt) forked.push([forkedAt, session]);
    else yield session;
  }
  for (const [, session] of forked.sort(([one], [other]) => one - other)) yield session;
}

/** A transcript's name is its session's id, or ends in it. */
function sessionIdIn(path: string): string {
  return basename(path)
    .replace(/\.jsonl(?:\.zst)?$/, "")
    .replace(/^.+[_-](?=[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$)/, "");
}

export function skippedLines({ damagedRows, unreadable }: Skipped): string[] {
  return [
    ...(damagedRows > 0 ? [`Skipped ${counted(damagedRows, "damaged, half-written or oversized row")}.`] : []),
    ...unreadable.map((problem) => `Skipped ${oneLine(problem)}.`),
  ];
}
