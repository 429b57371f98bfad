const SHOWN_AFTER_MS = 400;
const REDRAW_MS = 100;
const CELLS = 20;

/** Shows on a terminal's standard error, once a run has lasted long enough to need it. */
export class ProgressBar {
  private done = 0;
  private drawAt = process.stderr.isTTY && process.env.TERM !== "dumb" ? Date.now() + SHOWN_AFTER_MS : Infinity;
  private isShown = false;

  constructor(private readonly totalBytes: number) {}

  advance(bytes: number): void {
    this.done += bytes;
    if (Date.now() < this.drawAt) return;
    this.drawAt = Date.now() + REDRAW_MS;
    this.isShown = true;
    const share = Math.min(1, this.done / this.totalBytes);
    const bar = "█".repeat(Math.round(share * CELLS)).padEnd(CELLS, "░");
    process.stderr.write(`\r${bar} ${Math.floor(share * 100)}% of ${Math.ceil(this.totalBytes / 1e6)} MB\x1b[K`);
  }

  clear(): void {
    if (this.isShown) process.stderr.write("\r\x1b[K");
  }
}
