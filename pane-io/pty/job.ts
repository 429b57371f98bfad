import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type * as NodePty from "node-pty";
import type { Environment } from "../host.ts";

/** How the wrapper tells its parent that the agent has stopped itself. */
export const SUSPENDED_SIGNAL = "SIGUSR2";

/**
 * The kernel drops Ctrl+Z for a process with no parent in its own session, so the agent runs as the job of a small
 * shell. That shell stops itself with the agent, and brings the agent back when it is continued. bash finds its
 * terminal only if job control is on from its start, and leaves any loop when a job stops.
 */
const JOB_CONTROL = `exec 3>&2 2>/dev/null
follow() {
  [ "$1" -gt 128 ] && case $(kill -l "$1") in *STOP|*TSTP|*TTIN|*TTOU) kill -0 %1 ;; *) false ;; esac || exit "$1"
  kill -USR2 "$PPID"
  kill -STOP $$
  fg >/dev/null
  follow $?
}
(exec "$@" 2>&3 3>&-)
follow $?`;

export type Job = NodePty.IPty;

export function startJob(command: readonly string[], env: Environment, cols: number, rows: number): Job {
  return loadNodePty().spawn(
    findProgram("sh", env) ?? "/bin/sh",
    ["-m", "-c", JOB_CONTROL, "herd-resume", ...command],
    {
      name: env.TERM ?? "xterm-256color",
      cols,
      rows,
      env,
      encoding: null,
    },
  );
}

/** The file that a shell would run for this name. */
export function findProgram(name: string, { PATH = "/usr/bin:/bin" }: Environment): string | undefined {
  const paths = name.includes("/") ? [name] : PATH.split(":").map((folder) => resolve(folder, name));
  return paths.find((path) => existsSync(path) && statSync(path).isFile() && (statSync(path).mode & 0o111) !== 0);
}

/** The members of the foreground process group of a job's terminal. */
export function foregroundOf({ pid }: Job): number[] {
  const all = process.platform === "linux" ? readdirSync("/proc").flatMap(linuxProcess) : listedProcesses();
  const foreground = all.find((entry) => entry.pid === pid)?.foreground;
  return all.filter(({ group }) => group === foreground).map((entry) => entry.pid);
}

interface Grouping {
  pid: number;
  group: string | undefined;
  foreground: string | undefined;
}

function linuxProcess(name: string): Grouping[] {
  try {
    const stat = /^\d+$/.test(name) ? readFileSync(`/proc/${name}/stat`, "latin1") : "";
    const [state, , group, , , foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return stat && state !== "Z" ? [{ pid: Number(name), group, foreground }] : [];
  } catch {
    return [];
  }
}

function listedProcesses(): Grouping[] {
  const rows = execFileSync("/bin/ps", ["-axo", "pid=,pgid=,tpgid="], { encoding: "utf8" }).matchAll(
    /(\d+) +(\d+) +(-?\d+)/g,
  );
  return Array.from(rows, ([, pid, group, foreground]) => ({ pid: Number(pid), group, foreground }));
}

export function loadNodePty(): typeof NodePty {
  // Its helper for macOS unpacks without the execute bit.
  const helper = join(require.resolve("node-pty/package.json"), `../prebuilds/darwin-${process.arch}/spawn-helper`);
  if (process.platform === "darwin" && existsSync(helper) && !(statSync(helper).mode & 0o100)) chmodSync(helper, 0o755);
  return require("node-pty");
}
