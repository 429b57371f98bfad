import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import xterm from "@xterm/headless";
import { captureOf } from "../../../pane-io/pty/capture.ts";
import { spawn } from "../pty.js";

const AGENTS = ["claude", "codex", "gemini", "pi", "opencode"];
const SIZE = { cols: 120, rows: 39 };
let stateChanges = 0;
let snapshot = { at: 0, rows: [] };

/** Every process, with its group and its terminal's foreground group. */
function processes(fresh) {
  if (!fresh && Date.now() - snapshot.at < 300) return snapshot.rows;
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc").flatMap((pid) => (/^\d+$/.test(pid) ? linuxProcess(pid) : []))
      : [
          ...execFileSync("ps", ["-axo", "pid=,pgid=,tpgid=,comm="], { encoding: "utf8" }).matchAll(
            /(\d+) +(\d+) +(-?\d+) (.*)/g,
          ),
        ].map(([, pid, group, foreground, name]) => ({ pid: Number(pid), group, foreground, name: basename(name) }));
  snapshot = { at: Date.now(), rows };
  return rows;
}

function linuxProcess(pid) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8"));
    const [state, , group, , , foreground] = rest.split(" ");
    return state === "Z" ? [] : [{ pid: Number(pid), group, foreground, name }];
  } catch {
    return [];
  }
}

/** On macOS, an argument with a space comes out as two. */
function argvOf(pid) {
  try {
    if (process.platform === "linux") return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").filter(Boolean);
    return execFileSync("ps", ["-ww", "-o", "args=", "-p", `${pid}`], { encoding: "utf8" })
      .trim()
      .split(" ");
  } catch {
    return null;
  }
}

export class TerminalPane {
  tokens = {};
  title = "";

  constructor(id, cwd, env, [program, ...args] = [env.SHELL]) {
    this.ids = [id];
    this.cwd = cwd;
    this.terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true, scrollback: 300 });
    this.pty = spawn(program, args, { ...SIZE, cwd, env });
    this.pty.onData((data) => this.terminal.write(data));
    this.terminal.onData((data) => this.write(data));
    this.terminal.onTitleChange((title) => {
      this.title = title;
    });
  }

  get id() {
    return this.ids.at(-1);
  }

  write(text) {
    if (text) this.pty.write(text);
  }

  paste(text) {
    this.write(this.terminal.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text);
  }

  foreground(fresh) {
    const all = processes(fresh);
    const shell = all.find(({ pid }) => pid === this.pty.pid);
    return all.filter(({ group }) => group === shell?.foreground).map(({ pid, name }) => ({ pid, name }));
  }

  processInfo() {
    const foreground_processes = this.foreground(true).map((one) => ({ ...one, argv: argvOf(one.pid) }));
    const leader = Number(snapshot.rows.find(({ pid }) => pid === this.pty.pid)?.foreground);
    return { pane_id: this.id, shell_pid: this.pty.pid, foreground_process_group_id: leader, foreground_processes };
  }

  agent(fresh) {
    return this.foreground(fresh).find(({ name }) => AGENTS.includes(name))?.name;
  }

  status() {
    if (!this.agent()) return "unknown";
    if (/^[◐◑⠁-⣿]/.test(this.title)) return "working";
    return /esc to cancel/i.test(this.ansi(SIZE.rows).split("\r\n").slice(-4).join("")) ? "blocked" : "idle";
  }

  record() {
    const tokens = Object.keys(this.tokens).length > 0 ? this.tokens : undefined;
    return {
      pane_id: this.id,
      terminal_id: `term_${this.pty.pid}`,
      cwd: this.cwd,
      agent: this.agent(),
      agent_status: this.status(),
      tokens,
    };
  }

  agentRecord() {
    const record = this.record();
    if (record.agent_status !== this.lastStatus) this.sequence = ++stateChanges;
    this.lastStatus = record.agent_status;
    return { ...record, name: this.name, state_change_seq: this.sequence };
  }

  ansi(lines) {
    return captureOf(this.terminal.buffer.active, lines, SIZE.cols);
  }
}
