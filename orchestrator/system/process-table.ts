import { readFileSync } from "node:fs";
import type { Processes, ProcessInfo } from "./system.ts";

export type ProcessTable = Pick<Processes, "describe" | "commandLine">;

/** Linux. */
export function procTable(): ProcessTable {
  const read = (path: string): string => {
    try {
      return readFileSync(`/proc/${path}`, "utf8");
    } catch (error) {
      if (["ENOENT", "ESRCH", "EACCES"].includes((error as NodeJS.ErrnoException).code ?? "")) return "";
      throw error;
    }
  };
  // Start times count from boot, so they repeat after a restart.
  const boot = read("sys/kernel/random/boot_id").slice(0, 8);
  return {
    describe(pid) {
      const stat = read(`${pid}/stat`);
      const nameEnd = stat.lastIndexOf(")");
      const fields = stat.slice(nameEnd + 2).split(" ");
      if (stat === "" || fields[0] === "Z") return null;
      return {
        pid,
        parent: Number(fields[1]),
        started: `${boot}${fields[19]}`,
        name: stat.slice(stat.indexOf("(") + 1, nameEnd),
        isStopped: fields[0] === "T" || fields[0] === "t",
        hasKeyboard: fields[2] === fields[5],
      };
    },
    commandLine: (pid) => read(`${pid}/cmdline`).replaceAll("\0", " "),
  };
}

const SNAPSHOT_AGE_MAX_MS = 1000;

/** macOS. One listing answers for a whole fleet. */
export function psTable(): ProcessTable {
  let snapshot = new Map<number, ProcessInfo>();
  let takenAt = -Infinity;
  return {
    describe(pid) {
      if (!exists(pid)) return null;
      if (!snapshot.has(pid) || Math.abs(Date.now() - takenAt) > SNAPSHOT_AGE_MAX_MS) {
        const rows = ps("-axo", "pid=,ppid=,stat=,lstart=,comm=").matchAll(
          /^ *(\d+) +(\d+) +([^Z ]\S*) +(.{24}) +(.*)$/gm,
        );
        snapshot = new Map();
        takenAt = Date.now();
        for (const [, id, parent, state = "", start, command = ""] of rows) {
          const started = String(Date.parse(`${start} UTC`) / 1000);
          snapshot.set(Number(id), {
            pid: Number(id),
            parent: Number(parent),
            started,
            name: command.replace(/^.*\/|^-/, ""),
            isStopped: state.startsWith("T"),
            hasKeyboard: state.includes("+"),
          });
        }
      }
      return snapshot.get(pid) ?? null;
    },
    commandLine: (pid) => (exists(pid) ? ps("-ww", "-o", "args=", "-p", String(pid)) : ""),
  };
}

function ps(...args: string[]): string {
  const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" }, maxBuffer: 64 * 1024 * 1024 } as const;
  return process.getBuiltinModule("node:child_process").execFileSync("/bin/ps", args, options);
}

function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
