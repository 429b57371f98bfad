import { type Agent, attemptOf, type CourierState } from "../../cycle/state.ts";

export interface SummaryState extends CourierState {
  /** `isBegun`: the server is being told, and a turn may have been cut. */
  order: { at: number; isBegun: boolean; tokens?: number | null } | null;
  /** When the last order came to nothing. With no reason that was nobody's fault. */
  dropped: { at: number; reason: string | null; failures: number } | null;
}

/** Null outside an attempt. An agent that has this courier has no other. */
export function summaryStateOf(agent: Agent): SummaryState | null {
  return (attemptOf(agent)?.courier as SummaryState | undefined) ?? null;
}

export function isCompactionBegun(agent: Agent): boolean {
  return summaryStateOf(agent)?.order?.isBegun === true;
}
