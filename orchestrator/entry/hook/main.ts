import { readSync, writeSync } from "node:fs";
import { kindNamed } from "../../agents/registry.ts";
import { startChores } from "../../engine/autostart.ts";
import { Runtime } from "../../engine/runtime.ts";
import { nodeSystem } from "../../platform/node-system.ts";
import { messageOf } from "../../platform/text.ts";
import { HOOK_FAILED } from "../../store/logs.ts";
import { handleHook } from "./handle.ts";
import { handleModCall } from "./mod-call.ts";
import { waitAtBarrier } from "./wait-at-barrier.ts";

// The entry of the hook bundle: `hook.cjs KIND [PART|mod|chores|barrier]`. Whatever happens, the agent sees success.

const INPUT_BYTES_MAX = 32 * 1024 * 1024;

/** Streams would cost a hook several milliseconds to load. */
function readInput(): string {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= INPUT_BYTES_MAX; ) {
    const chunk = Buffer.allocUnsafe(65_536);
    const count = whenReady(() => readSync(0, chunk));
    if (count === 0) return Buffer.concat(chunks).toString();
    chunks.push(chunk.subarray(0, count));
    total += count;
  }
  throw new Error(`its input is over the limit of ${INPUT_BYTES_MAX} bytes`);
}

function writeOutput(text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) written += whenReady(() => writeSync(1, bytes, written));
}

/** The agent may hand us non-blocking descriptors. */
function whenReady(operation: () => number): number {
  for (;;) {
    try {
      return operation();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

async function main([kind = "", role = ""]: string[]): Promise<void> {
  const runtime = new Runtime(nodeSystem(process.env));
  try {
    if (role === "mod") writeOutput(JSON.stringify(await handleModCall(runtime, kindNamed(kind), readInput())));
    else if (role === "chores") startChores(runtime.system);
    else if (role === "barrier") await waitAtBarrier(runtime.system, readInput());
    else await handleHook(runtime, kindNamed(kind), readInput(), Number(role) || 1, writeOutput);
  } catch (error) {
    runtime.log.append({
      at: Date.now(),
      type: "error",
      code: HOOK_FAILED,
      message: `A hook failed: ${messageOf(error)}`,
    });
    // The launcher turns this into success, after reading what is left of the input.
    process.exitCode = 1;
  }
}

main(process.argv.slice(2)).catch(() => {
  process.exitCode = 1;
});
