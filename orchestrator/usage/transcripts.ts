import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { entryOf } from "../../policies/cost/tally.ts";
import { messageOf, UserError } from "../platform/text.ts";

export interface TranscriptFile {
  path: string;
  bytes: number;
}

/** A main conversation and its subagents. Either may be missing. */
export interface SessionFiles {
  /** The main transcript's path, whether it is there or not. */
  file: string;
  main: TranscriptFile | null;
  subagents: TranscriptFile[];
  modifiedAt: number;
}

const SUBAGENT = /^(.*?)\/subagents\/(?:[^/]+\/)*agent-[^/]+$/;

/** The sessions at or below some paths, oldest first, so that a request is billed before any copy of it. */
export function findSessions(paths: readonly string[], onUnreadable: (problem: string) => void): SessionFiles[] {
  const sessions = new Map<string, SessionFiles>();
  const visited = new Set<string>();
  const visit = (path: string, isNamed: boolean): void => {
    try {
      const stats = statSync(path);
      const identity = `${stats.dev} ${stats.ino}`;
      if (visited.has(identity)) return;
      visited.add(identity);
      if (stats.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name), false);
      else if (isNamed || (stats.isFile() && path.endsWith(".jsonl"))) add(path, stats.size, stats.mtimeMs);
    } catch (error) {
      if (isNamed) throw new UserError(`Cannot read ${path}: ${causeOfFailure(error)}.`);
      onUnreadable(`${path}: ${causeOfFailure(error)}`);
    }
  };
  const add = (path: string, bytes: number, modifiedAt: number): void => {
    const parent = SUBAGENT.exec(path)?.[1];
    const file = parent === undefined ? path : `${parent}.jsonl`;
    const session = entryOf(sessions, file, (): SessionFiles => ({ file, main: null, subagents: [], modifiedAt }));
    if (parent !== undefined) session.subagents.push({ path, bytes });
    else Object.assign(session, { main: { path, bytes }, modifiedAt });
    const folder = path.replace(/\.jsonl$/, "/subagents");
    if (folder !== path && existsSync(folder)) visit(folder, false);
  };
  for (const path of paths) visit(path, true);
  return [...sessions.values()].sort((one, other) => one.modifiedAt - other.modifiedAt);
}

export function causeOfFailure(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: (.*?), \w+( '.*)?$/s, "$1");
}
