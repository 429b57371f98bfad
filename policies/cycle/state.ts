import type { Delivery } from "../handoff/delivery.ts";
import type { Memo } from "../handoff/memo.ts";
import type { Facts } from "../model/facts.ts";
import type { Method } from "../model/methods.ts";
import type { Cause } from "../triggers/cause.ts";
import type { AlertCode } from "./alert-codes.ts";
import type { Rotation } from "./rotation.ts";
import type { Wait } from "./waits.ts";

/** The record of one agent. Only `transition` changes it. */
export interface Agent extends Facts {
  cycle: Cycle;
  delivery: Delivery | null;
  wait: Wait | null;
  /** Since when something has stood in the way of a due step. */
  stepBlockedSince: number | null;
  /** Alerts already raised in this cycle. */
  alerted: string[];
  /** Alerts and finished rotations that are yet to be passed on. */
  outbox: Notice[];
}

/** Before `ready`, a memo is one that the courier cannot use. A person's own clear still hands it over. */
export type Cycle =
  | { phase: "watching"; memo: Memo | null }
  | (Attempt & { phase: "due"; memo: Memo | null })
  | (Attempt & { phase: "asked"; memo: Memo | null })
  | (Attempt & { phase: "ready"; memo: Memo })
  | (Attempt & { phase: "clearing"; memo: Memo })
  | Resuming;

export interface Attempt {
  cause: Cause;
  courier: CourierState;
  /** The first ask for a memo. From then on the cycle keeps its courier. */
  askedAt: number | null;
}

/** Each courier adds fields of its own, which the cycle never reads. */
export interface CourierState {
  method: Method;
  /** Why this courier, in words. */
  why: string;
}

/** Our reset has run, and the work is yet to be seen going on. */
export interface Resuming {
  phase: "resuming";
  rotation: Rotation;
  courier: CourierState;
  acceptedAt: number | null;
}

export type Notice =
  /** Agents that give the same `id` cause one alert between them. */
  | { type: "alert"; code: AlertCode; text: string; at: number; id?: string }
  | { type: "recovery"; text: string; at: number }
  | { type: "rotation"; rotation: Rotation };

export const PHASES = ["watching", "due", "asked", "ready", "clearing", "resuming"] as const;

export function newAgent(facts: Facts): Agent {
  const cycle = { phase: "watching", memo: null } as const;
  return { ...facts, cycle, delivery: null, wait: null, stepBlockedSince: null, alerted: [], outbox: [] };
}

export function attemptOf({ cycle }: Agent): Extract<Cycle, Attempt> | null {
  return cycle.phase === "watching" || cycle.phase === "resuming" ? null : cycle;
}

export function memoOf({ cycle }: Agent): Memo | null {
  return cycle.phase === "resuming" ? null : cycle.memo;
}

export function resumingOf({ cycle }: Agent): Resuming | null {
  return cycle.phase === "resuming" ? cycle : null;
}
