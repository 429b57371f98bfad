import xterm from "@xterm/headless";
import { spawn } from "./pty.js";
import { until } from "./until.js";

/** A person's terminal, running one command in a sandbox. */
export class Terminal {
  output = "";

  constructor(sandbox, [command, ...args], { cols = 100, rows = 30, env, cwd = sandbox.home } = {}) {
    this.screen = new xterm.Terminal({ cols, rows, allowProposedApi: true });
    this.pty = spawn(command, args, { cols, rows, cwd, env: { ...sandbox.env, ...env } });
    this.pty.onData((data) => {
      this.output += data;
      this.screen.write(data);
    });
    this.screen.onData((data) => this.pty.write(data));
    this.done = new Promise((resolve) => this.pty.onExit((exit) => this.screen.write("", () => resolve(exit))));
    this.pty.onExit(() => {
      this.hasEnded = true;
    });
    sandbox.terminals.push(this);
  }

  lines() {
    const { active } = this.screen.buffer;
    return Array.from({ length: this.screen.rows }, (_, row) =>
      active.getLine(active.baseY + row).translateToString(true),
    );
  }

  text() {
    return this.lines().join("\n").replaceAll("\u00a0", " ");
  }

  shows(wanted, timeout) {
    const matches = () => (typeof wanted === "string" ? this.text().includes(wanted) : wanted.test(this.text()));
    return until(`${wanted} on the terminal`, matches, { timeout, explain: () => this.text() });
  }

  type(text) {
    this.pty.write(text);
  }

  async submit(text) {
    this.type(`\x1b[200~${text}\x1b[201~`);
    await this.shows(text.slice(0, 30));
    this.type("\r");
  }

  resize(cols, rows) {
    this.screen.resize(cols, rows);
    this.pty.resize(cols, rows);
  }
}
