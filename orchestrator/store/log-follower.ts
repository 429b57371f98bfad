import { VERSIONS } from "../platform/format-versions.ts";
import type { Files } from "../platform/system.ts";
import { entryIn, type LogEvent } from "./logs.ts";

/** Gives the events that any process has logged since the last call. */
export class LogFollower {
  private offset: number;
  /** Tells the file from its successor after a rotation. */
  private firstLine: string;

  constructor(
    private readonly files: Files,
    private readonly path: string,
  ) {
    this.offset = files.stat(path)?.size ?? 0;
    this.firstLine = this.head();
  }

  take(): LogEvent[] {
    const head = this.head();
    const events: LogEvent[] = [];
    if (head !== this.firstLine && this.firstLine !== "") {
      events.push(...this.readFrom(`${this.path}.1`));
      this.offset = 0;
    }
    this.firstLine = head;
    return [...events, ...this.readFrom(this.path)];
  }

  private head(): string {
    return this.files.read(this.path, 0, 64)?.toString() ?? "";
  }

  private readFrom(path: string): LogEvent[] {
    const bytes = this.files.read(path, this.offset) ?? Buffer.alloc(0);
    const length = bytes.lastIndexOf(10) + 1;
    this.offset += length;
    return bytes
      .toString("utf8", 0, length)
      .split("\n")
      .flatMap((line) => entryIn<LogEvent>(line, VERSIONS.log) ?? []);
  }
}
