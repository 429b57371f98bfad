import { type ApiRequest, MAIN } from "../../../policies/cost/request.ts";
import type { System } from "../../platform/system.ts";

const HEAD_BYTES = 320;

/** How `cost` finds and reads an agent's requests. */
export interface UsageFormat {
  folders(system: System, home: string): string[];
  /** By the start of a file's first line. A file that none knows is read as the default agent's. */
  readonly firstRow?: RegExp;
  scan(job: ScanJob): Scan;
  /** Whether its settings name a regional endpoint, which its transcripts do not say. */
  isRegional?(system: System): boolean;
}

export interface ScanJob {
  path: string;
  isSubagent: boolean;
  isVertexRegional: boolean;
}

/** Turns the lines of one file into requests, in order. */
export interface Scan {
  /** The folder of its first request. */
  project: string | null;
  /** When it began as a copy of another session, where it says so. */
  forkedAt?: number | null;
  damagedRows: number;
  requests: ApiRequest[];
  line(bytes: Buffer, start: number, end: number): void;
}

/** A request of the main conversation at the usual rates, of which only the counts are known. */
export function plainRequest(
  key: string,
  fields: Pick<ApiRequest, "model" | "at" | "input" | "cacheRead" | "cacheWrite" | "output"> & Partial<ApiRequest>,
): ApiRequest {
  return {
    ...{ id: hashOf(key), context: fields.input + fields.cacheRead + fields.cacheWrite, conversation: MAIN },
    ...{ hourShare: 0, fast: false, isRegional: false, isCacheImplicit: false, effort: null, version: null },
    ...{ afterCompaction: false, endsTurn: false, isMemo: false },
    ...fields,
    model: fields.model.slice(0, 200) || "(no model named)",
  };
}

/** Whether a line has the outline of an object. One that is not wanted is checked no further. */
export function looksWhole(bytes: Buffer, start: number, end: number): boolean {
  return bytes[start] === 123 && bytes[start + 1] === 34 && bytes[bytes[end - 1] === 13 ? end - 2 : end - 1] === 125;
}

export function headOf(bytes: Buffer, start: number, end: number, length = HEAD_BYTES): string {
  return bytes.toString("latin1", start, Math.min(end, start + length));
}

/** Two independent 32-bit lanes; never zero, which marks a free slot. */
export function hashOf(id: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < id.length; index++) {
    low = Math.imul(low ^ id.charCodeAt(index), 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ id.charCodeAt(index), 0xc2b2ae35);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}
