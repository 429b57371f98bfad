import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./until.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const fixture = (...names) => join(ROOT, "test/fixtures", ...names);

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A throwaway HOME with an environment built from nothing. Everything that a test runs, runs in one. */
export class Sandbox {
  // A socket path has about 100 bytes, which the temporary folder of macOS would use up.
  home = realpathSync(mkdtempSync("/var/tmp/hr-"));
  command = [process.execPath, join(ROOT, "dist/cli.cjs")];
  children = [];
  terminals = [];
  /** What stops the servers that agents have left running. */
  stoppers = [];
  env = {
    HOME: this.home,
    PATH: [this.path("bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    TMPDIR: this.path("tmp"),
    XDG_RUNTIME_DIR: this.path("tmp"),
    SHELL: "/bin/sh",
    TERM: "xterm-256color",
    LANG: "C.UTF-8",
  };

  constructor() {
    for (const folder of ["bin", "tmp"]) mkdirSync(this.path(folder), { mode: 0o700 });
  }

  path(...names) {
    return join(this.home, ...names);
  }

  state(...names) {
    return this.path(".local/state/herd-resume", ...names);
  }

  write(name, text, options) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text, options);
    return this.path(name);
  }

  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : null;
  }

  list(name) {
    return existsSync(this.path(name)) ? readdirSync(this.path(name)) : [];
  }

  configure(options) {
    const lines = Object.entries(options).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
    this.write(".config/herd-resume/config.toml", lines.join(""));
  }

  jsonLines(name) {
    return (this.read(name) ?? "")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  log() {
    return this.jsonLines(".local/state/herd-resume/log.jsonl");
  }

  alerts() {
    return this.log().filter((event) => event.type === "alert");
  }

  history() {
    return this.jsonLines(".local/state/herd-resume/history.jsonl");
  }

  spawn([command, ...args], { env, input, cwd = this.home } = {}) {
    const child = spawn(command, args, { env: { ...this.env, ...env }, cwd });
    const running = { child, stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        running[stream] += text;
      });
    }
    child.stdin.on("error", (error) => {
      running.inputError = error.code;
    });
    child.stdin.end(input);
    running.done = new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code, signal) => resolve({ ...running, code, signal }));
    });
    this.children.push(child);
    return running;
  }

  start(args, options) {
    return this.spawn([...this.command, ...args], options);
  }

  run(args, options) {
    return this.start(args, options).done;
  }

  /** Runs a command that has to succeed, and gives its output. */
  async cli(...args) {
    const { code, stdout, stderr } = await this.run(args);
    if (code !== 0) throw new Error(`herd-resume ${args.join(" ")} exited with ${code}: ${stderr}`);
    return stdout;
  }

  async status() {
    return JSON.parse(await this.cli("status", "--json"));
  }

  /** The process that supervises this sandbox, however it was started. */
  supervisorPid() {
    const folder = ".local/state/herd-resume/supervisor";
    const latest = Math.max(0, ...this.list(folder).map((name) => Number.parseInt(name, 10) || 0));
    const pid = Number(/"pid":(\d+)/.exec(this.read(`${folder}/${latest}.json`) ?? "")?.[1]);
    return pid && isRunning(pid) ? pid : null;
  }

  /** An agent behind a shell or a wrapper outlives its pane for a moment, and writes to its home as it ends. */
  async agentsEnded() {
    const names = [...this.list(".local/state/herd-resume/agents"), ...this.list(".claude/sessions")];
    const pids = names.map((name) => Number.parseInt(name, 10)).filter((pid) => pid > 0 && pid !== process.pid);
    await until("the agents to end", () => !pids.some(isRunning), { timeout: 8000 }).catch(() => {});
  }

  async stopServers() {
    for (const stop of this.stoppers.splice(0)) await stop();
  }

  async close() {
    await this.stopServers();
    // An agent under `run` writes to its home until it ends, so it is given time to.
    const open = () => this.terminals.filter((terminal) => !terminal.hasEnded);
    for (const { pty } of open()) pty.kill("SIGHUP");
    await until("the terminals to end", () => open().length === 0, { timeout: 8000 }).catch(() => {});
    for (const child of [...this.children, ...open().map(({ pty }) => pty)]) child.kill("SIGKILL");
    // One that a hook has just started has yet to say who it is.
    const starting = () => existsSync(this.state("starting")) && !this.supervisorPid();
    await until("a starting supervisor", () => !starting(), { timeout: 1500 }).catch(() => {});
    const pid = this.supervisorPid();
    if (pid && pid !== process.pid) process.kill(pid, "SIGKILL");
    // A hook can outlive its agent by a moment, and write while the folder is being emptied.
    const isRemoved = () =>
      rm(this.home, { recursive: true, force: true }).then(
        () => true,
        () => false,
      );
    await until("the home to be removed", isRemoved);
  }
}
