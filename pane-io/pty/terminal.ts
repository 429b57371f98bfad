import { spawnSync } from "node:child_process";
import type { Server } from "node:net";
import { basename } from "node:path";
import { isPasteable, type PaneSummary } from "../host.ts";
import { paneVariables } from "./address.ts";
import { foregroundOf, type Job, SUSPENDED_SIGNAL, startJob } from "./job.ts";
import { Keyboard } from "./keyboard.ts";
import { Mirror } from "./mirror.ts";
import type { PtyRequest } from "./protocol.ts";
import { register } from "./registry.ts";
import { serve } from "./server.ts";

/** The agent is made to wait while our copy of the screen is this far behind. */
const BACKLOG_BYTES_MAX = 1024 * 1024;
/** Time for the agent's last words before it stopped, and for its shell to stop too. */
const SUSPEND_DRAIN_MS = 100;
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** Runs a command in a terminal of our own, shown in this process's terminal, and serves it as a pane. */
export class HostedTerminal {
  private readonly place: ReturnType<typeof register>;
  private readonly mirror = new Mirror(...size());
  private readonly keyboard = new Keyboard((bytes) => this.job.write(Buffer.from(bytes, "latin1")));
  private readonly job: Job;
  private server: Server | undefined;
  private outputs = 0;

  constructor(
    private readonly command: readonly string[],
    private readonly name: string | null,
  ) {
    this.place = register(process.env);
    process.on("exit", this.place.remove);
    this.job = startJob(
      command,
      { ...process.env, ...paneVariables(this.place.endpoint, String(process.pid)) },
      ...size(),
    );
  }

  /** Gives the exit code that a shell would. */
  async run(): Promise<number> {
    const { job, mirror, keyboard } = this;
    job.onData((bytes) => this.show(bytes as unknown as Buffer));
    process.stdin.on("data", (bytes: Buffer) => keyboard.fromPerson(bytes.toString("latin1")));
    // A terminal that has gone fails every call, and sends SIGHUP.
    process.stdin.on("error", () => {});
    process.stdout.on("resize", () => {
      mirror.resize(...size());
      job.resize(...size());
    });
    for (const signal of FORWARDED_SIGNALS) process.on(signal, () => this.forward(signal));
    process.on(SUSPENDED_SIGNAL, () => setTimeout(() => this.suspend(), SUSPEND_DRAIN_MS));
    this.open();
    const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>((resolve) =>
      job.onExit(resolve),
    );
    process.stdout.write(await mirror.restoration());
    this.close();
    return signal ? 128 + signal : exitCode;
  }

  private show(bytes: Buffer): void {
    const { job, mirror } = this;
    process.stdout.write(bytes);
    this.outputs += 1;
    mirror.write(bytes, () => mirror.backlog < BACKLOG_BYTES_MAX / 2 && job.resume());
    if (mirror.backlog > BACKLOG_BYTES_MAX) job.pause();
  }

  private answer(request: PtyRequest): unknown {
    const { keyboard, mirror } = this;
    switch (request.method) {
      case "summary":
        return this.summary();
      case "inspect":
        return { ...this.summary(), foregroundPids: foregroundOf(this.job) };
      case "read":
        keyboard.noteRead();
        return mirror.capture();
      case "paste":
        return (
          isPasteable(request.text) &&
          mirror.takesPastes &&
          keyboard.fromUs(`\x1b[200~${Buffer.from(request.text).toString("latin1")}\x1b[201~`)
        );
      case "enter":
        return keyboard.fromUs("\r");
      case "esc":
        return keyboard.fromUs("\x1b");
      case "control":
        // As a plain byte, Ctrl+J would be a line feed.
        return keyboard.fromUs(`\x1b[${request.letter.charCodeAt(0)};5u`);
      case "release":
        keyboard.release();
        return true;
    }
  }

  private summary(): PaneSummary {
    const agent = basename(this.command[0] ?? "");
    return {
      id: String(process.pid),
      agent,
      name: this.name,
      folder: process.cwd(),
      blocked: false,
      version: String(this.outputs),
    };
  }

  private open(): void {
    process.stdin.setRawMode(true);
    // Node's raw mode still turns a line feed into a new line, which the inner terminal has done or left undone.
    spawnSync("stty", ["-opost"], { stdio: ["inherit", "ignore", "ignore"] });
    this.server = serve(this.place.endpoint, (request) => this.answer(request));
  }

  /** A suspended process would accept requests and never answer them. */
  private close(): void {
    this.server?.close();
    process.stdin.setRawMode(false);
  }

  private suspend(): void {
    this.close();
    // This returns when the person's shell continues us.
    process.kill(0, "SIGTSTP");
    this.open();
    // The window may have changed meanwhile.
    process.kill(process.pid, "SIGWINCH");
    this.job.kill("SIGCONT");
  }

  private forward(signal: NodeJS.Signals): void {
    for (const pid of foregroundOf(this.job)) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has ended already.
      }
    }
  }
}

function size(): [cols: number, rows: number] {
  return [process.stdout.columns || 80, process.stdout.rows || 24];
}
