import type { SessionRef, Work } from "../agent/facts.ts";
import type { Memo } from "./memo.ts";

/** A memo claimed for a new context, which hooks hand over. */
export interface Delivery {
  memo: Memo;
  /** The numbered parts that the agent has not been given yet. */
  pending: number[];
  pathOnly: boolean;
  /** The session and the work as they were when the old context ended. */
  session: SessionRef;
  work: Work;
}
