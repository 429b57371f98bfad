import type { SessionRef } from "../../policies/agent/facts.ts";
import { statePath } from "../system/folders.ts";
import { VERSIONS } from "../system/format-versions.ts";
import type { System } from "../system/system.ts";
import { objectIn, parseObject, shortHash, stringIn } from "../system/text.ts";

/**
 * A thread is one line of work: a session, the one that it took over from, and so on. Each link is a file named by the
 * later session, so a thread is found again by `--resume`, long after its agent's record has gone.
 */
export class Threads {
  readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "threads");
  }

  link(sessionId: string, previous: SessionRef): void {
    const path = this.pathOf(sessionId);
    if (!this.system.files.stat(path))
      this.system.files.replace(path, `${JSON.stringify({ version: VERSIONS.thread, previous })}\n`);
  }

  /** The sessions of a thread, oldest first, up to this one. */
  sessionsUpTo(latest: SessionRef): SessionRef[] {
    const sessions = new Map([[latest.id, latest]]);
    for (let next = this.before(latest); next && !sessions.has(next.id); next = this.before(next))
      sessions.set(next.id, next);
    return [...sessions.values()].reverse();
  }

  /** The files that hold a thread together. */
  linksOf(latest: SessionRef): string[] {
    return this.sessionsUpTo(latest).flatMap(({ id }) => (id ? this.pathOf(id) : []));
  }

  /** A thread goes by the id of its first session. */
  idOf(sessionId: string | null): string | null {
    return this.sessionsUpTo({ id: sessionId, transcriptPath: null })[0]?.id ?? null;
  }

  private before({ id }: SessionRef): SessionRef | null {
    const previous = objectIn(id && parseObject(this.system.files.read(this.pathOf(id))?.toString()).previous);
    return stringIn(previous.id)
      ? { id: stringIn(previous.id), transcriptPath: stringIn(previous.transcriptPath) }
      : null;
  }

  private pathOf(sessionId: string): string {
    return `${this.folder}/${/^[\w-]+$/.test(sessionId) ? sessionId : shortHash(sessionId)}.json`;
  }
}
