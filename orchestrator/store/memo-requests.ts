import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { LineFile } from "./logs.ts";

const BYTES_MAX = 8 * 1024 * 1024;

/** The request of a fork that wrote a memo. No transcript records it. */
export interface MemoRequest {
  at: number;
  id: string;
  session: string;
  project: string;
  model: string | null;
  /** In the API's own words. */
  usage: Record<string, number>;
  /** Whether the conversation writes to a one-hour cache. */
  livesAnHour: boolean;
}

export function openMemoRequests(system: System): LineFile<MemoRequest> {
  return new LineFile(system, statePath(system.environment, "memo-requests.jsonl"), BYTES_MAX, VERSIONS.memoRequests);
}
