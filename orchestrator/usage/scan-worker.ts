// The entry of the thread that helps to read transcripts.
import { workerData } from "node:worker_threads";
import type { ScanJob } from "../agents/port/usage.ts";
import { scanFile } from "./file-scan.ts";
import { LineReader } from "./line-reader.ts";
import { pack } from "./packing.ts";
import { compileQuickly } from "./quick-compiling.ts";
import type { WorkerInput } from "./scan-pool.ts";

const { jobs, claimed, port } = workerData as WorkerInput;
if (Atomics.load(claimed, 0) < jobs.length) compileQuickly();
const reader = new LineReader();
for (let index = Atomics.add(claimed, 0, 1); index < jobs.length; index = Atomics.add(claimed, 0, 1)) {
  const packed = pack(scanFile(reader, jobs[index] as ScanJob));
  port.postMessage([index, packed], [packed.numbers.buffer]);
}
