import xterm from "@xterm/headless";
import { captureOf } from "./capture.ts";

/** Mouse, focus, paste, theme and synchronised-output modes, modified keys, keypad, cursor and style. */
const PLAIN_MODES = "\x1b[?1;1000;1002;1003;1004;1006;2004;2026;2031l\x1b[>4m\x1b>\x1b[?7;25h\x1b[0m";

/** Our copy of the screen. The person's own terminal answers the agent's queries, so this one never does. */
export class Mirror {
  /** Bytes written and not yet parsed. */
  backlog = 0;
  private readonly terminal: xterm.Terminal;
  private keyboardModes = 0;

  constructor(cols: number, rows: number) {
    this.terminal = new xterm.Terminal({ cols, rows, scrollback: 0, allowProposedApi: true, logLevel: "off" });
    // The kitty keyboard protocol keeps a stack, which a killed agent leaves unpopped.
    for (const [prefix, step] of [
      [">", 1],
      ["<", -1],
    ] as const) {
      this.terminal.parser.registerCsiHandler({ prefix, final: "u" }, () => {
        this.keyboardModes = Math.max(0, this.keyboardModes + step);
        return true;
      });
    }
  }

  get takesPastes(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  write(bytes: Buffer, onParsed: () => void): void {
    this.backlog += bytes.length;
    this.terminal.write(bytes, () => {
      this.backlog -= bytes.length;
      onParsed();
    });
  }

  resize(cols: number, rows: number): void {
    this.terminal.write("", () => this.terminal.resize(cols, rows));
  }

  async capture(): Promise<string> {
    await this.caughtUp();
    return captureOf(this.terminal.buffer.active, this.terminal.rows, this.terminal.cols);
  }

  /** What brings a real terminal that was sent the same bytes back to the state that a shell expects. */
  async restoration(): Promise<string> {
    await this.caughtUp();
    const pop = this.keyboardModes > 0 ? `\x1b[<${this.keyboardModes}u` : "";
    const leave = this.terminal.buffer.active.type === "alternate" ? `\x1b[?1049l${pop}` : "";
    // Resetting the scroll region moves the cursor, so it is saved around that.
    return `${pop}${leave}${PLAIN_MODES}\x1b7\x1b[r\x1b8`;
  }

  private caughtUp(): Promise<void> {
    return new Promise((resolve) => (this.backlog === 0 ? resolve() : this.terminal.write("", resolve)));
  }
}
