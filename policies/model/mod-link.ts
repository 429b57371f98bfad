import type { SwapWay } from "./mod-protocol.ts";

/** What our mod has said from inside an agent's process. */
export interface ModLink {
  reportedAt: number;
  /** When we rang for a report that has not come yet. */
  calledAt: number | null;
  /** Why it cannot rotate at all, if so. */
  fault: string | null;
  /** Why it can swap between turns only, if so. */
  midTurnObstacle: string | null;
  /** False until this process has made a request that a fork could share. */
  canFork: boolean;
  /** These two are missing until a mod of this release has reported. */
  way?: SwapWay;
  rewinds?: number;
  /** Null where they hold a secret. */
  args?: string[] | null | undefined;
  /** Where the agent would compact, by its own word and by its settings. */
  compactsAt: number | null;
  /** The request count at which a job was last lost through nobody's fault. */
  lostJobAt: number | null;
  /** The latest failure in this context. */
  failure: Failure | null;
}

export interface Failure {
  reason: string;
  at: number;
  tokens: number;
  count: number;
  /** Another memo comes before another method: at once, or when the API has answered a request after this many. */
  retry?: "now" | { afterRequests: number } | undefined;
}
