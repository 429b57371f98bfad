import { BARRIERS_FOLDER, statePath } from "../platform/folders.ts";
import type { System } from "../platform/system.ts";
import { shortHash } from "../platform/text.ts";

/** Whoever raises one renews it sooner, so one that is left behind holds nothing up for long. */
const LEASE_MS = 10_000;
const WAITER = "-waiter";

/**
 * One file for each session that is about to be interrupted between two commands. While it is there, the hook before a
 * tool call waits, so an interrupt that comes late finds no command begun.
 */
export class Barriers {
  private readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, BARRIERS_FOLDER);
  }

  raise(sessionId: string): void {
    this.system.files.replace(this.pathOf(sessionId), "");
  }

  lower(sessionId: string): void {
    for (const path of [this.pathOf(sessionId), this.waiterPathOf(sessionId)]) this.system.files.remove(path);
  }

  isUp(sessionId: string): boolean {
    return this.isFresh(this.pathOf(sessionId));
  }

  noteWaiter(sessionId: string, pid: number): void {
    this.system.files.replace(this.waiterPathOf(sessionId), `${pid}`);
  }

  /** Whether a call of this session stands at its barrier, and so has not begun. */
  hasWaiter(sessionId: string): boolean {
    const pid = Number(this.system.files.read(this.waiterPathOf(sessionId))?.toString());
    return this.isUp(sessionId) && pid > 0 && this.system.processes.describe(pid) !== null;
  }

  /** With none left, the hook starts no Node. */
  removeLapsed(): void {
    const { files } = this.system;
    for (const name of files.list(this.folder))
      if (!this.isFresh(`${this.folder}/${name.replace(WAITER, "")}`)) files.remove(`${this.folder}/${name}`);
  }

  private isFresh(path: string): boolean {
    const { files, clock } = this.system;
    return Math.abs(clock.now() - (files.stat(path)?.modifiedAt ?? Infinity)) < LEASE_MS;
  }

  private pathOf(sessionId: string): string {
    return `${this.folder}/${shortHash(sessionId)}`;
  }

  private waiterPathOf(sessionId: string): string {
    return `${this.pathOf(sessionId)}${WAITER}`;
  }
}
