import type { Situation } from "../../cycle/courier.ts";
import { type Agent, attemptOf, type CourierState } from "../../cycle/state.ts";
import type { WaitCode } from "../../cycle/wait-reasons.ts";

export const ASKS_MAX = 3;
export const MEMOS_IN_TURN_MAX = 3;

export interface TypedState extends CourierState {
  method: "clear";
  /** The context size at the last ask. */
  askedAtTokens: number | null;
  /** Asks at the end of a turn that have brought no memo. */
  unanswered: number;
  /** Memos given since the last prompt that was not ours. */
  memosInTurn: number;
  /** Nobody is reading an answer, so the quiet period does not apply. */
  unattended: boolean;
  shortening: boolean;
  /** A Stop hook is saving a memo from the reply, or died doing so. */
  saving: boolean;
  /** What a memo with `next: wait` waits for, until a person speaks. */
  question?: string | undefined;
}

/** After the reset. `goalCommand` stands in for the resume prompt where a goal was open. */
export interface ResumeState extends CourierState {
  method: "clear";
  goalCommand?: string | undefined;
}

export function newTypedState(why: string): TypedState {
  const counts = { askedAtTokens: null, unanswered: 0, memosInTurn: 0 };
  return { method: "clear", why, ...counts, unattended: false, shortening: false, saving: false };
}

/** Outside an attempt of ours this is a blank state, so that nothing has to ask which it is. */
export function typedStateOf(agent: Agent): TypedState {
  const state = attemptOf(agent)?.courier;
  return state?.method === "clear" ? (state as TypedState) : newTypedState("");
}

/** The next reply may be a memo. */
export function isAskedInConversation({ cycle }: Agent): boolean {
  return cycle.phase === "asked" && cycle.courier.method === "clear";
}

/** A clear would end it for good, and its next turn would make any memo stale. */
export function hasUntypableGoal({ work }: Agent): boolean {
  return work.goal?.open?.command === null;
}

/** Why nothing may be typed. */
export function typingHold({ pane }: Agent, { hold, supervisor }: Situation): WaitCode | null {
  if (!pane && hold !== "broken-config") return "no-pane";
  return hold ?? (supervisor === "running" || supervisor === "on-demand" ? null : "no-supervisor");
}
