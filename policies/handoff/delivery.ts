import type { SessionRef, Work } from "../model/facts.ts";
import type { Memo } from "./memo.ts";

/** The numbered start hooks, each of which can hand one part over. */
export const PARTS: readonly number[] = [1, 2, 3, 4, 5];

/** A handoff claimed for a new context, which hooks hand over. */
export interface Delivery {
  /** Null after the agent's own compaction, where only code's parts go in. */
  memo: Memo | null;
  /** The numbered parts that the agent has not been given yet. */
  pending: readonly number[];
  pathOnly: boolean;
  /** The session and the work as they were when the old context ended. */
  session: SessionRef;
  work: Work;
}

/** The first part has the memo's path. */
export function isUndelivered(delivery: Delivery | null): delivery is Delivery & { memo: Memo } {
  return delivery?.memo != null && delivery.pending.includes(1);
}
