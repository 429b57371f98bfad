import { dirname, resolve } from "node:path";
import type { ApiRequest } from "../../policies/cost/request.ts";
import { counted, oneLine } from "../../policies/format.ts";
import { UserError } from "../system/text.ts";
import { LineReader } from "./line-reader.ts";
import { ProgressBar } from "./progress-bar.ts";
import { SeenRequests } from "./seen-requests.ts";
import { TranscriptScan } from "./transcript-scan.ts";
import { causeOfFailure, findSessions, type SessionFiles, type TranscriptFile } from "./transcripts.ts";

/** What could not be used. */
export interface Skipped {
  damagedRows: number;
  unreadable: string[];
}

export type OpenSession = (file: string, project: string) => (request: ApiRequest, isCopy: boolean) => void;

/** Streams every request at or below some paths, session by session. Throws a UserError if there is none. */
export function readUsage(paths: readonly string[], openSession: OpenSession): Skipped {
  const skipped: Skipped = { damagedRows: 0, unreadable: [] };
  const sessions = findSessions(paths, (problem) => skipped.unreadable.push(problem));
  if (sessions.length === 0) throw new UserError(`No transcripts (*.jsonl) in ${paths.join(", ")}.`);
  const filesOf = ({ main, subagents }: SessionFiles): TranscriptFile[] => (main ? [...subagents, main] : subagents);
  const progress = new ProgressBar(sessions.flatMap(filesOf).reduce((sum, { bytes }) => sum + bytes, 0));
  const reader = new LineReader((count) => progress.advance(count));
  const seen = new SeenRequests();
  sessions.forEach((session, index) => {
    let take: ReturnType<OpenSession> | undefined;
    // A subagent's own file goes first, as the main transcript may hold early copies of its rows.
    for (const file of filesOf(session)) {
      const scan: TranscriptScan = new TranscriptScan(file.path, file !== session.main, (request) => {
        const earlier = seen.note(request.id, index);
        if (earlier === index) return;
        take ??= openSession(session.file, scan.project ?? dirname(resolve(session.file)));
        take(request, earlier !== null);
      });
      try {
        reader.read(file.path, scan);
      } catch (error) {
        skipped.unreadable.push(`${file.path}: ${causeOfFailure(error)}`);
      }
      scan.finish();
      skipped.damagedRows += scan.damagedRows;
    }
  });
  progress.clear();
  if (seen.size === 0)
    throw new UserError(
      [
        `No Claude Code requests in ${paths.join(", ")}, which should hold UTF-8 transcripts.`,
        ...skippedLines(skipped),
      ].join(" "),
    );
  return skipped;
}

export function skippedLines({ damagedRows, unreadable }: Skipped): string[] {
  return [
    ...(damagedRows > 0 ? [`Skipped ${counted(damagedRows, "damaged, half-written or oversized row")}.`] : []),
    ...unreadable.map((problem) => `Skipped ${oneLine(problem)}.`),
  ];
}
