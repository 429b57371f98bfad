import type { ApiRequest } from "../../policies/cost/request.ts";
import type { LineReader } from "./line-reader.ts";
import { headOf } from "./line-reader.ts";
import { RolloutScan } from "./rollout-scan.ts";
import { TranscriptScan } from "./transcript-scan.ts";
import { causeOfFailure } from "./transcripts.ts";

/** What one transcript or rollout holds. */
export interface Scanned {
  /** The folder of its first request. */
  project: string | null;
  damagedRows: number;
  requests: ApiRequest[];
  /** Why it could not be read to its end, if so. */
  failure: string | null;
}

/** Turns the lines of one agent's file into requests, in order. */
export interface Scan extends Omit<Scanned, "failure"> {
  line(bytes: Buffer, start: number, end: number): void;
}

export interface ScanJob {
  path: string;
  isSubagent: boolean;
  isVertexRegional: boolean;
}

const ROLLOUT_ROW = /^.{0,3}\{(?:"\w+":(?:"[^"]*"|\w+),){1,5}"payload":/;

export function scanFile(reader: LineReader, job: ScanJob): Scanned {
  let scan: Scan | undefined;
  let tooLong = 0;
  let failure: string | null = null;
  try {
    reader.read(job.path, {
      line(bytes, start, end) {
        scan ??= ROLLOUT_ROW.test(headOf(bytes, start, end)) ? new RolloutScan(job) : new TranscriptScan(job);
        scan.line(bytes, start, end);
      },
      tooLong: () => tooLong++,
    });
  } catch (error) {
    failure = causeOfFailure(error);
  }
  const { project = null, damagedRows = 0, requests = [] } = scan ?? {};
  return { project, damagedRows: damagedRows + tooLong, requests, failure };
}
