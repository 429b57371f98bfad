import { join } from "node:path";
import type { Environment } from "../../pane-io/host.ts";
import { nodeFiles } from "./node-files.ts";
import { procTable, psTable } from "./process-table.ts";
import type { Processes, RunOptions, System } from "./system.ts";

const OUTPUT_MAX = 64 * 1024;

export function nodeSystem(environment: Environment): System {
  return {
    environment,
    files: nodeFiles,
    clock: {
      now: Date.now,
      uptimeMs: () => Number(process.hrtime.bigint() / 1_000_000n),
      after(ms, task) {
        const timer = setTimeout(task, ms);
        return () => clearTimeout(timer);
      },
    },
    processes: {
      pid: process.pid,
      ...(process.platform === "linux" ? procTable() : psTable()),
      terminate: (pid) => void process.kill(pid, "SIGTERM"),
      run: (command, args, options) => run(command, args, options, environment),
      // V8 would give new objects 30 MB more. Most hooks do without the time that its module takes to load.
      spareMemory: () => process.getBuiltinModule("node:v8").setFlagsFromString("--semi-space-growth-factor=1"),
      startSupervisor(env, flags = [], program = join(__dirname, "cli.cjs")) {
        const args = ["--max-semi-space-size=2", program, "supervise", ...flags];
        const child = childProcess().spawn(process.execPath, args, { env, cwd: "/", detached: true, stdio: "ignore" });
        child.unref();
      },
    },
  };
}

/** Loaded on demand, as most hook calls start nothing. */
function childProcess(): typeof import("node:child_process") {
  return process.getBuiltinModule("node:child_process");
}

function run(
  command: string,
  args: string[],
  { timeoutMs, input }: RunOptions,
  env: Environment,
): ReturnType<Processes["run"]> {
  return new Promise((resolve) => {
    // In a process group of its own, so that a timeout also ends what the command started.
    const child = childProcess().spawn(command, args, { env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
    let output = "";
    const finish = (failure: string | null): void => {
      clearTimeout(timer);
      child.stdout.destroy();
      resolve({ output, failure });
    };
    const timer = setTimeout(() => {
      const running = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
      if (running) process.kill(-(child.pid as number), "SIGKILL");
      finish(child.exitCode === 0 ? null : `no end after ${timeoutMs / 1000} s`);
    }, timeoutMs);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (output.length < OUTPUT_MAX) output += text;
    });
    child.on("error", (error) => finish(error.message));
    child.on("close", (code, signal) => finish(code === 0 ? null : signal ? `signal ${signal}` : `exit code ${code}`));
    // A command is free not to read its input.
    child.stdin.on("error", () => {}).end(input);
  });
}
