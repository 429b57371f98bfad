import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { hashOf, type ScanJob } from "../agents/port/usage.ts";
import { orElse } from "../platform/text.ts";
import { encode, ofThisCode, readKept, writeKept } from "./cache-files.ts";
import type { Packed } from "./packing.ts";
import type { TranscriptFile } from "./transcripts.ts";

/** Enough for some 10 GB of transcripts. Those beyond are read every time. */
const BYTES_MAX = 100e6;
const UNUSED_MS_MAX = 30 * 86_400_000;
/** What a file takes on disk at the least. */
const BLOCK_BYTES = 4096;

export type Job = ScanJob & TranscriptFile;

/** All that a scan's result depends on. */
export function stampOf({ path, isSubagent, isVertexRegional, version }: Job): string {
  return `${version} ${isSubagent} ${isVertexRegional} ${path}`;
}

/** What each transcript was found to hold, in a file each, so that only those that have changed are read again. */
export class ScanCache {
  private readonly found: ReadonlySet<string>;
  /** The entries of this run, by name. */
  private readonly used = new Set<string>();

  constructor(
    private readonly folder: string,
    private room = BYTES_MAX,
  ) {
    this.found = new Set(orElse([], () => readdirSync(folder)));
  }

  /** Whether `read` is likely to give something. */
  has(job: Job): boolean {
    return this.found.has(nameOf(job));
  }

  read(job: Job): Packed | null {
    const name = nameOf(job);
    const kept = readKept<Omit<Packed, "numbers">>(join(this.folder, name), stampOf(job));
    return kept && this.claim(name, kept.bytes) ? { ...kept.value, numbers: kept.numbers } : null;
  }

  write(job: Job, { numbers, ...value }: Packed): void {
    if (value.failure !== null || job.version === null) return;
    const [name, bytes] = [nameOf(job), encode(stampOf(job), { value, numbers })];
    if (this.claim(name, bytes.length)) writeKept(join(this.folder, name), bytes);
  }

  /** Call this after a run's last job. Entries of other transcripts stay while they are recent and there is room. */
  prune(jobs: readonly Job[]): void {
    const unused = [...this.found].filter((name) => !this.used.has(name));
    const current = new Set(unused.length > 0 ? jobs.map(({ path }) => digestOf(path)) : []);
    for (const name of unused)
      orElse(undefined, () => {
        const path = join(this.folder, name);
        const { size, mtimeMs } = statSync(path);
        const isOutdated = current.has(name.split("-")[0] ?? "") || Math.abs(Date.now() - mtimeMs) > UNUSED_MS_MAX;
        if (isOutdated || !this.claim(name, size)) rmSync(path);
      });
  }

  private claim(name: string, bytes: number): boolean {
    const needed = Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;
    if (needed > this.room) return false;
    this.room -= needed;
    this.used.add(name);
    return true;
  }
}

function nameOf(job: Job): string {
  return `${digestOf(job.path)}-${digestOf(ofThisCode(stampOf(job)))}`;
}

function digestOf(text: string): string {
  return hashOf(text).toString(36);
}
