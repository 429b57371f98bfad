import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { entryOf } from "../../policies/cost/tally.ts";
import { messageOf, UserError } from "../platform/text.ts";

export interface TranscriptFile {
  path: string;
  bytes: number;
  /** It changes with the content, even where size and modification time are put back. Null where it might not. */
  version: string | null;
}

/** A main conversation and its subagents. Either may be missing. */
export interface SessionFiles {
  /** The main transcript's path, whether it is there or not. */
  file: string;
  main: TranscriptFile | null;
  subagents: TranscriptFile[];
  modifiedAt: number;
}

/** File systems tell time in steps, and a second change within one step would not show. */
const CLOCK_STEP_MS = { fine: 50, coarse: 2000 };
const SUBAGENT = /^(.*?)\/subagents\/(?:[^/]+\/)*agent-[^/]+$/;

/** The sessions at or below some paths, oldest first, so that a request is billed before any copy of it. */
export function findSessions(paths: readonly string[], onUnreadable: (problem: string) => void): SessionFiles[] {
  const sessions = new Map<string, SessionFiles>();
  const lookedAt = Date.now();
  const visited = new Set<string>();
  const visit = (path: string, isNamed: boolean): void => {
    try {
      const stats = statSync(path);
      const identity = `${stats.dev} ${stats.ino}`;
      if (visited.has(identity)) return;
      visited.add(identity);
      if (stats.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name), false);
      else if (isNamed || (stats.isFile() && isTranscript(path))) add(path, stats);
    } catch (error) {
      if (isNamed) throw new UserError(`Cannot read ${path}: ${causeOfFailure(error)}.`);
      onUnreadable(`${path}: ${causeOfFailure(error)}`);
    }
  };
  const add = (path: string, stats: Stats): void => {
    const modifiedAt = stats.mtimeMs;
    const parent = SUBAGENT.exec(path)?.[1];
    const file = parent === undefined ? path : `${parent}.jsonl`;
    const session = entryOf(sessions, file, (): SessionFiles => ({ file, main: null, subagents: [], modifiedAt }));
    if (parent !== undefined) session.subagents.push(transcriptAt(path, stats, lookedAt));
    else Object.assign(session, { main: transcriptAt(path, stats, lookedAt), modifiedAt });
    const folder = path.replace(/\.jsonl$/, "/subagents");
    if (folder !== path && existsSync(folder)) visit(folder, false);
  };
  for (const path of paths) visit(path, true);
  return [...sessions.values()].sort((one, other) => one.modifiedAt - other.modifiedAt);
}

export function bytesOf(files: readonly TranscriptFile[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}

export function isCompressed(path: string): boolean {
  return path.endsWith(".zst");
}

/** While a transcript is being compressed or restored there are both, and the plain one is the newer. */
function isTranscript(path: string): boolean {
  return path.endsWith(".jsonl") || (path.endsWith(".jsonl.zst") && !existsSync(path.replace(/\.zst$/, "")));
}

function transcriptAt(path: string, stats: Stats, lookedAt: number): TranscriptFile {
  const { dev, ino, size, mtimeMs, ctimeMs } = stats;
  const isSettled = stats.isFile() && lookedAt - ctimeMs > CLOCK_STEP_MS[ctimeMs % 10 === 0 ? "coarse" : "fine"];
  return { path, bytes: size, version: isSettled ? `${dev} ${ino} ${size} ${mtimeMs} ${ctimeMs}` : null };
}

export function causeOfFailure(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: (.*?), \w+( '.*)?$/s, "$1");
}
