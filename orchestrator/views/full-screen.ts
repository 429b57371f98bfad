import { emitKeypressEvents, type Key } from "node:readline";
import type { Size } from "./columns.ts";

/** The alternate screen, with no cursor and no wrapping. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

/** A terminal given over to a list of lines, and given back however the process ends. */
export class FullScreen {
  private shown: readonly string[] = [];
  private open = true;

  /** In raw mode Ctrl+Z and Ctrl+S are plain keys, so neither can halt a supervisor unnoticed. */
  constructor(onKey: (key: Key) => void, onResize: () => void) {
    process.stdout.write(ENTER);
    process.on("exit", () => this.close());
    process.stdout.on("resize", () => {
      this.shown = [];
      onResize();
    });
    if (!process.stdin.isTTY) return;
    emitKeypressEvents(process.stdin);
    process.stdin.on("error", () => {}).on("keypress", (_: unknown, key: Key) => onKey(key));
    process.stdin.setRawMode(true).resume();
  }

  size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  show(lines: readonly string[]): void {
    const changes = lines
      .map((line, row) => (line === this.shown[row] ? "" : `\x1b[${row + 1};1H${line}\x1b[K`))
      .join("");
    this.shown = lines;
    if (changes && this.open) process.stdout.write(changes);
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    if (process.stdin.isTTY) process.stdin.setRawMode(false).pause();
    process.stdout.write(LEAVE);
  }
}
