import { join } from "node:path";
import type { MessagePort } from "node:worker_threads";
import type { ScanJob } from "../agents/port/usage.ts";
import { scanFile } from "./file-scan.ts";
import { LineReader } from "./line-reader.ts";
import { type Packed, pack } from "./packing.ts";
import { compileAsUsual, compileQuickly } from "./quick-compiling.ts";
import type { Job, ScanCache } from "./scan-cache.ts";
import { bytesOf } from "./transcripts.ts";

/** A thread takes as long to start and to get up to speed as this takes to read. */
const BYTES_PER_HELPER = 64e6;
/** Each takes some 20 MB. */
const HELPERS_MAX = 5;

export interface WorkerInput {
  jobs: readonly ScanJob[];
  /** How many of the jobs some thread has taken. */
  claimed: Int32Array;
  port: MessagePort;
}

/** Gives what each file holds, in the order of `jobs`. */
export function* scanAll(jobs: readonly Job[], cache: ScanCache): Generator<Packed> {
  const reader = new LineReader();
  const unknown = new Set(jobs.filter((job) => !cache.has(job)));
  const results = scanOnEveryCore([...unknown], reader);
  for (const job of jobs) {
    const kept = unknown.has(job) ? null : cache.read(job);
    const packed: Packed = kept ?? (unknown.has(job) ? results.next().value : pack(scanFile(reader, job)));
    if (!kept) cache.write(job, packed);
    yield packed;
  }
}

/** This thread reads too. */
function* scanOnEveryCore(jobs: readonly Job[], reader: LineReader): Generator<Packed> {
  const claimed = new Int32Array(new SharedArrayBuffer(4));
  const cores = process.getBuiltinModule("node:os").availableParallelism();
  const shares = Math.floor(bytesOf(jobs) / BYTES_PER_HELPER);
  const count = Math.min(cores - 1, HELPERS_MAX, jobs.length - 1, shares);
  // A helper does this itself, as it would be slow to start under other flags.
  if (shares > 0 && count === 0) compileQuickly();
  const helpers = Array.from({ length: count }, () => startHelper(jobs, claimed));
  const done = new Map<number, Packed>();
  for (let wanted = 0; wanted < jobs.length; ) {
    for (const nextResult of helpers) for (let got = nextResult(); got; got = nextResult()) done.set(...got);
    const ready = done.get(wanted);
    if (ready) {
      done.delete(wanted++);
      if (shares > 0 && wanted === jobs.length) compileAsUsual();
      yield ready;
      continue;
    }
    // With every file taken, this thread reads the wanted one too, so that it never depends on a helper.
    const next = Atomics.add(claimed, 0, 1);
    const index = next < jobs.length ? next : wanted;
    done.set(index, pack(scanFile(reader, jobs[index] as Job)));
  }
}

/** Gives a function that takes the helper's next result, if one waits. */
function startHelper(jobs: readonly ScanJob[], claimed: Int32Array): () => [number, Packed] | undefined {
  const { MessageChannel, receiveMessageOnPort, Worker } = process.getBuiltinModule("node:worker_threads");
  const { port1, port2: port } = new MessageChannel();
  const workerData: WorkerInput = { jobs, claimed, port };
  const options = { workerData, transferList: [port], execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } };
  new Worker(join(__dirname, "scan.cjs"), options).on("error", () => {}).unref();
  return () => receiveMessageOnPort(port1)?.message;
}
