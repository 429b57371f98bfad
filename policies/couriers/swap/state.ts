import { type Agent, attemptOf, type CourierState } from "../../cycle/state.ts";
import type { Failure, ModLink } from "../../model/mod-link.ts";

export interface SwapState extends CourierState {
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
  | {
      step: "swap";
      memoStamp: string;
      wasKept: boolean;
      /** The fork's usage showed that it had read the context. */
      isProved?: boolean;
      seenTokens?: number;
      tokensAtPermit?: number;
      /** The mod may swap at any moment, and tell us afterwards. */
      isPermitted?: boolean;
      /** Set with the permit for a move into a new session. */
      move?: { goesOn: boolean } | undefined;
    }
);

export function jobOf(agent: Agent): Job | null {
  const state = attemptOf(agent)?.courier;
  return state?.method === "in-place" ? (state as SwapState).job : null;
}

export function setJob(agent: Agent, job: Job | null): void {
  const state = attemptOf(agent)?.courier;
  if (state?.method === "in-place") (state as SwapState).job = job;
}

/** The mod has the permit to replace the context, and has not said how that went. */
export function isSwapping(agent: Agent): boolean {
  return agent.cycle.phase === "clearing" && jobOf(agent) !== null;
}

export function isPermittedAhead(agent: Agent): boolean {
  const job = jobOf(agent);
  return job?.step === "swap" && job.isPermitted === true;
}

/** The permit that it has is for a new session. */
export function isMoving(agent: Agent): boolean {
  const job = jobOf(agent);
  return job?.step === "swap" && job.move !== undefined;
}

/** There is a request to fork, or the memo is in and none is needed. */
export function canHaveMemo(agent: Agent): boolean {
  return agent.mod?.canFork === true || jobOf(agent)?.step === "swap";
}

const NO_REPORT = "our mod has not reported: mods are off, or it is not installed or loaded";

export function faultOf(mod: ModLink | null): string | null {
  return mod ? mod.fault : NO_REPORT;
}

const TRIES_MAX = { now: 2, later: 3 };

/** Another memo comes before the next method. */
export function isWorthAnotherMemo({ retry, count }: Failure): boolean {
  return retry !== undefined && count < TRIES_MAX[retry === "now" ? "now" : "later"];
}
