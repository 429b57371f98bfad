import { basename } from "node:path";
import type { SessionRef } from "../../policies/model/facts.ts";
import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { objectIn, parseObject, shortHash, stringIn } from "../platform/text.ts";

/** What is known of a session. */
export interface SessionLink {
  /** The session that it took over from, and the agent that was in that. */
  previous: SessionRef | null;
  by: string | null;
  /** The record of its thread, once that has been looked for. */
  record: string | null;
}

/**
 * A thread is one line of work: a session, the one that it took over from, and so on. Each link is a file named by the
 * later session, so a thread is found again by `--resume`, long after its agent's record has gone.
 */
export class Threads {
  readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "threads");
  }

  link(sessionId: string, previous: SessionRef, by: string): void {
    if (!this.system.files.stat(this.pathOf(sessionId))) this.save(sessionId, { previous, by, record: null });
  }

  save(sessionId: string, link: SessionLink): void {
    this.system.files.replace(this.pathOf(sessionId), `${JSON.stringify({ version: VERSIONS.thread, ...link })}\n`);
  }

  linkOf(sessionId: string | null): SessionLink {
    return this.linkAt(sessionId && this.pathOf(sessionId));
  }

  linkAt(path: string | null): SessionLink {
    const link = parseObject(path ? this.system.files.read(path)?.toString() : undefined);
    const { id, transcriptPath } = objectIn(link.previous);
    const previous = stringIn(id) ? { id: stringIn(id), transcriptPath: stringIn(transcriptPath) } : null;
    return { previous, by: stringIn(link.by), record: stringIn(link.record) };
  }

  /** The sessions of a thread, oldest first, up to this one. */
  sessionsUpTo(latest: SessionRef): SessionRef[] {
    const sessions = new Map([[latest.id, latest]]);
    for (
      let next = this.linkOf(latest.id).previous;
      next && !sessions.has(next.id);
      next = this.linkOf(next.id).previous
    )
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

  /** A fork shares the record of the thread that it came from. */
  recordPathOf(recordId: string): string {
    return `${this.pathOf(recordId)}l`;
  }

  picturesFolderOf(recordId: string): string {
    return this.pathOf(recordId).replace(/json$/, "pictures");
  }

  recordIds(): string[] {
    return this.system.files
      .list(this.folder)
      .flatMap((name) => (name.endsWith(".jsonl") ? basename(name, ".jsonl") : []));
  }

  private pathOf(sessionId: string): string {
    return `${this.folder}/${/^[\w-]+$/.test(sessionId) ? sessionId : shortHash(sessionId)}.json`;
  }
}
