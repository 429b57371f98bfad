import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import type { Attended, Processes, ProcessInfo } from "./system.ts";
import { orElse } from "./text.ts";

export type ProcessTable = Pick<Processes, "describe" | "commandLine" | "environmentOf" | "attended">;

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
  const table: ProcessTable = {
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
    environmentOf: (pid) => variablesOf(read(`${pid}/environ`).split("\0")),
    attended: (name) =>
      readdirSync("/proc")
        .filter((pid) => /^\d+$/.test(pid) && read(`${pid}/comm`).startsWith(name))
        .flatMap((pid) =>
          // Another user's process cannot be read, and any can end meanwhile.
          orElse<Attended | []>([], () => {
            const info = table.describe(Number(pid));
            if (!info?.hasKeyboard) return [];
            const place = { folder: readlinkSync(`/proc/${pid}/cwd`), inputAt: statSync(`/proc/${pid}/fd/0`).atimeMs };
            const environment = table.environmentOf(info.pid);
            return { ...info, ...place, environment, commandLine: table.commandLine(info.pid) };
          }),
        ),
  };
  return table;
}

const SNAPSHOT_AGE_MAX_MS = 1000;

/** macOS. One listing answers for a whole fleet. */
export function psTable(): ProcessTable {
  let snapshot = new Map<number, ProcessInfo>();
  let takenAt = -Infinity;
  const table: ProcessTable = {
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
    environmentOf: (pid) =>
      variablesOf(
        (exists(pid) ? ps("-Eww", "-o", "args=", "-p", String(pid)) : "")
          .trimEnd()
          .split(/ (?=\w+=)/)
          .slice(1),
      ),
    attended: (name) =>
      [...ps("-xo", "pid=,tty=,ucomm=").matchAll(/^ *(\d+) +(tty\S+) +(.*)$/gm)].flatMap(
        ([, pid = "", terminal, command]) =>
          orElse<Attended | []>([], () => {
            const info = command?.startsWith(name) ? table.describe(Number(pid)) : null;
            if (!info?.hasKeyboard) return [];
            const environment = table.environmentOf(info.pid);
            const place = { folder: environment.PWD ?? null, inputAt: statSync(`/dev/${terminal}`).atimeMs };
            return { ...info, ...place, environment, commandLine: table.commandLine(info.pid) };
          }),
      ),
  };
  return table;
}

function variablesOf(pairs: readonly string[]): Attended["environment"] {
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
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
