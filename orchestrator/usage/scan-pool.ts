import { availableParallelism } from "node:os";
import { join } from "node:path";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { ScanJob } from "../agents/port/usage.ts";
import type { Scanned } from "./file-scan.ts";
import { scanFile } from "./file-scan.ts";
import { LineReader } from "./line-reader.ts";
import type { Packed } from "./packing.ts";
import { pack, unpack } from "./packing.ts";

/** A thread takes as long to start as this takes to read. */
const BYTES_PER_HELPER = 32e6;
/** Each takes some 15 MB. */
const HELPERS_MAX = 7;
/** Files that wait for their turn are small when packed, but a few are not worth the time. */
const UNPACKED_MAX = 4;

export interface WorkerInput {
  jobs: readonly ScanJob[];
  /** How many of the jobs some thread has taken. */
  claimed: Int32Array;
  port: MessagePort;
}

/** Reads files on every core, this thread's too, and gives them in the order of `jobs`. */
export function* scanAll(jobs: readonly ScanJob[], bytes: number): Generator<Scanned> {
  const claimed = new Int32Array(new SharedArrayBuffer(4));
  const count = Math.min(
    availableParallelism() - 1,
    HELPERS_MAX,
    jobs.length - 1,
    Math.floor(bytes / BYTES_PER_HELPER),
  );
  const ports = Array.from({ length: count }, () => startHelper(jobs, claimed));
  const reader = new LineReader();
  const done = new Map<number, Scanned | Packed>();
  for (let wanted = 0; wanted < jobs.length; ) {
    for (const port of ports)
      for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port))
        done.set(...(got.message as [number, Packed]));
    const ready = done.get(wanted);
    if (ready) {
      done.delete(wanted++);
      yield "numbers" in ready ? unpack(ready) : ready;
      continue;
    }
    // With every file taken, this thread reads the wanted one too, so that it never depends on a helper.
    const next = Atomics.add(claimed, 0, 1);
    const index = next < jobs.length ? next : wanted;
    const scanned = scanFile(reader, jobs[index] as ScanJob);
    done.set(index, index - wanted < UNPACKED_MAX ? scanned : pack(scanned));
  }
}

function startHelper(jobs: readonly ScanJob[], claimed: Int32Array): MessagePort {
  const { port1, port2: port } = new MessageChannel();
  const workerData: WorkerInput = { jobs, claimed, port };
  const options = { workerData, transferList: [port], execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } };
  new Worker(join(__dirname, "scan.cjs"), options).on("error", () => {}).unref();
  return port1;
}
