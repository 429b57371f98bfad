import type { Rotation } from "../../policies/cycle/agent.ts";
import { statePath } from "../system/folders.ts";
import type { System } from "../system/system.ts";
import { linesFromEnd } from "../system/tail.ts";
import { parseObject } from "../system/text.ts";
import { FORMAT_VERSION } from "./journal.ts";

/** The agent that a line is about. */
export interface Subject {
  host: string | null;
  pane: string | null;
  name: string | null;
  kind: string | null;
  project: string | null;
}

export interface LogEvent extends Partial<Subject> {
  at: number;
  type: "info" | "typed" | "rotation" | "alert" | "error";
  message: string;
  /** The kind of an alert. */
  code?: string;
  /** Lets a restarted supervisor see that this was passed on. */
  id?: string;
  rotation?: Pick<Rotation, "trigger" | "outcome" | "durationMs">;
}

export type HistoryEntry = Subject & Rotation;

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
  ) {}

  append(entry: T): void {
    const { files } = this.system;
    const size = files.stat(this.path)?.size ?? 0;
    // A line cut short by a full disk must not take the next one with it.
    const torn = size > 0 && files.read(this.path, size - 1, 1)?.[0] !== 10;
    if (size > this.bytesMax) files.move(this.path, `${this.path}.1`);
    files.append(this.path, `${torn ? "\n" : ""}${JSON.stringify({ version: FORMAT_VERSION, ...entry })}\n`);
  }

  *newestFirst(): Generator<T> {
    for (const path of [this.path, `${this.path}.1`]) {
      for (const line of linesFromEnd(this.system.files, path)) {
        const entry = entryIn<T>(line.toString());
        if (entry) yield entry;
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
export function entryIn<T>(line: string): T | null {
  const { version, ...entry } = parseObject(line);
  return version === FORMAT_VERSION && typeof entry.at === "number" ? (entry as T) : null;
}

export function openLog(system: System): LineFile<LogEvent> {
  return new LineFile(system, statePath(system.environment, "log.jsonl"), LOG_BYTES_MAX);
}

export function openHistory(system: System): LineFile<HistoryEntry> {
  return new LineFile(system, statePath(system.environment, "history.jsonl"), HISTORY_BYTES_MAX);
}
