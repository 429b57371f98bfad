import type { ModLink } from "../../agent/mod-link.ts";
import { type Agent, attemptOf, type CourierState } from "../../cycle/state.ts";

export interface InPlaceState extends CourierState {
  method: "in-place";
  job: Job | null;
}

/** What the mod was told to do. */
export type Job = {
  id: string;
  /** The time, size and request count at which its latest step was ordered. */
  at: number;
  tokens: number;
  requests: number;
  hadCheckpoint: boolean;
} & (
  | { step: "checkpoint" | "fork" }
  /** `wasKept`: a closed gate has kept the memo waiting. */
  | { step: "swap"; memoStamp: string; wasKept: boolean; tokensAtLeave?: number }
);

export function jobOf(agent: Agent): Job | null {
  const state = attemptOf(agent)?.courier;
  return state?.method === "in-place" ? (state as InPlaceState).job : null;
}

export function setJob(agent: Agent, job: Job | null): void {
  const state = attemptOf(agent)?.courier;
  if (state?.method === "in-place") (state as InPlaceState).job = job;
}

/** The mod has leave to replace the context, and has not said how that went. */
export function isSwapping(agent: Agent): boolean {
  return agent.cycle.phase === "clearing" && jobOf(agent) !== null;
}

const NO_REPORT = "our mod has not reported: mods are off, or it is not installed or loaded";

export function faultOf(mod: ModLink | null): string | null {
  return mod ? mod.fault : NO_REPORT;
}
