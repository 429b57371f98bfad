import type { Rotation } from "../../policies/cycle/rotation.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { shownName } from "../../policies/handoff/names.ts";
import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { linesFromEnd, TAIL_BYTES_MAX } from "../platform/tail.ts";
import { parseObject } from "../platform/text.ts";
import { withMethod } from "./formats/history-v1.ts";

/** The agent that a line is about. */
export interface Subject {
  host: string | null;
  pane: string | null;
  name: string | null;
  kind: string | null;
  project: string | null;
  /** Names an agent that has no pane. */
  pid?: number;
  /** Names one that shares its process too. */
  session?: string | undefined;
}

export function subjectOf({ pane, kind, project, process, title, servedSession }: Agent): Subject {
  const place = { host: pane?.host.name ?? null, pane: pane?.currentId ?? null, name: title ?? pane?.name ?? null };
  return { ...place, kind, project, pid: process.pid, session: servedSession };
}

export interface LogEvent extends Partial<Subject> {
  at: number;
  type: "info" | "typed" | "rotation" | "recovery" | "alert" | "error";
  message: string;
  /** The kind of an alert. */
  code?: string;
  /** Lets a restarted supervisor see that this was passed on. */
  id?: string;
  rotation?: Pick<Rotation, "trigger" | "outcome" | "durationMs" | "method">;
}

export type HistoryEntry = Subject & Rotation & { thread?: string | null };

/** The code of the one event that a hook logs itself. */
export const HOOK_FAILED = "hook-failed";

export const LOG_BYTES_MAX = 4 * 1024 * 1024;
export const HISTORY_BYTES_MAX = 16 * 1024 * 1024;

/** A JSON line file. When full it becomes `.1`, in place of the previous one. */
export class LineFile<T extends { at: number }> {
  constructor(
    private readonly system: System,
    readonly path: string,
    private readonly bytesMax: number,
    private readonly version: number,
    /** Gives an entry of an earlier release the fields that were added since. */
    private readonly complete: (entry: T) => T = (entry) => entry,
  ) {}

  append(entry: T): void {
    const { files } = this.system;
    const size = files.stat(this.path)?.size ?? 0;
    // A line cut short by a full disk must not take the next one with it.
    const torn = size > 0 && files.read(this.path, size - 1, 1)?.[0] !== 10;
    if (size > this.bytesMax) files.move(this.path, `${this.path}.1`);
    files.append(this.path, `${torn ? "\n" : ""}${JSON.stringify({ version: this.version, ...entry })}\n`);
  }

  *newestFirst(): Generator<T> {
    for (const path of [this.path, `${this.path}.1`]) {
      for (const line of linesFromEnd(this.system.files, path)) {
        const entry = entryIn<T>(line.toString(), this.version);
        if (entry) yield this.complete(entry);
      }
    }
  }

  *oldestFirst(): Generator<T> {
    for (const path of [`${this.path}.1`, this.path]) {
      const bytes = this.system.files.read(path, 0, TAIL_BYTES_MAX) ?? Buffer.alloc(0);
      for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
        end = bytes[start] === 10 ? start : bytes.indexOf(10, start);
        if (end < 0) end = bytes.length;
        const entry = end > start && entryIn<T>(bytes.toString("utf8", start, end), this.version);
        if (entry) yield this.complete(entry);
      }
    }
  }

  latest(count: number): T[] {
    const entries: T[] = [];
    for (const entry of this.newestFirst()) if (entries.push(entry) >= count) break;
    return entries.reverse();
  }
}

/** Null for a line that was cut short. */
export function entryIn<T>(line: string, wanted: number): T | null {
  const { version, ...entry } = parseObject(line);
  return version === wanted && typeof entry.at === "number" ? (entry as T) : null;
}

export function openLog(system: System): LineFile<LogEvent> {
  return new LineFile(system, statePath(system.environment, "log.jsonl"), LOG_BYTES_MAX, VERSIONS.log);
}

export function openHistory(system: System): LineFile<HistoryEntry> {
  return new LineFile<HistoryEntry>(
    system,
    statePath(system.environment, "history.jsonl"),
    HISTORY_BYTES_MAX,
    VERSIONS.history,
    // Release 0.2 let a prompt through as a name.
    (entry) => ({ ...withMethod(entry), name: shownName(entry.name) }),
  );
}
