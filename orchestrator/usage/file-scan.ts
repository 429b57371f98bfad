import { headOf, type Scan, type ScanJob, type UsageFormat } from "../agents/port/usage.ts";
import { USAGE_FORMATS } from "../agents/registry.ts";
import type { LineReader } from "./line-reader.ts";
import { causeOfFailure } from "./transcripts.ts";

/** What one transcript holds. */
export interface Scanned extends Omit<Scan, "line"> {
  /** Why it could not be read to its end, if so. */
  failure: string | null;
}

export function scanFile(reader: LineReader, job: ScanJob): Scanned {
  let scan: Scan | undefined;
  let tooLong = 0;
  let failure: string | null = null;
  try {
    reader.read(job.path, {
      line(bytes, start, end) {
        scan ??= formatOf(headOf(bytes, start, end)).scan(job);
        scan.line(bytes, start, end);
      },
      tooLong: () => tooLong++,
    });
  } catch (error) {
    failure = causeOfFailure(error);
  }
  const { project = null, forkedAt = null, damagedRows = 0, requests = [] } = scan ?? {};
  return { project, forkedAt, damagedRows: damagedRows + tooLong, requests, failure };
}

export function formatOf(head: string): UsageFormat {
  return USAGE_FORMATS.find(({ firstRow }) => firstRow?.test(head)) ?? USAGE_FORMATS[0];
}
