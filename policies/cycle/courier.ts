import type { Memo } from "../handoff/memo.ts";
import type { Way } from "../model/attention.ts";
import type { Method } from "../model/methods.ts";
import type { Settings } from "../model/settings.ts";
import type { Action, Effect, Event, Observation } from "./events.ts";
import type { Gate } from "./gates.ts";
import { type Agent, attemptOf, type CourierState } from "./state.ts";
import type { WaitCode } from "./wait-reasons.ts";
import type { Wait, Waiting } from "./waits.ts";

/** A person's word that no context be replaced. Memos are still written, and a person's own clear hands them over. */
export type Hold = "opted-out" | "skipped" | "paused" | "stopped" | "broken-config";

/** What surrounds an agent at one moment. */
export interface Situation {
  now: number;
  /** `now`, less the time that the machine has run. */
  clockOffsetMs: number;
  settings: Settings;
  hold: Hold | null;
  /** `on-demand`: none runs, and a hook would start one. `dry-run`: only one that has promised to do nothing. */
  supervisor: "running" | "on-demand" | "dry-run" | "none";
  /** Other tools that are set up to do the same job. While there are any, we only measure. */
  rivals: string[];
  /** Why no memo could be saved, naming the folder. */
  memoFolderFault: string | null;
  /** Settings that could not be read, each as a sentence. */
  problems: string[];
  /** Those that this kind of agent can have, the best first. The last serves whatever it objects. */
  couriers: readonly Courier[];
  attendant: Attendant;
}

/** Sees to work that has stopped. It hears every event, before the couriers and after them. */
export interface Attendant {
  /** Whether a pass has to read the screen before anything is decided. */
  needsLook(agent: Agent, observation: Observation, now: number): boolean;
  takeFacts(agent: Agent, event: Event, situation: Situation): void;
  /** Gives the event's effects with its own. In a pass it acts only where the courier sleeps. */
  act(agent: Agent, event: Event, situation: Situation, effects: Effect[]): Effect[];
}

/** One way of replacing a context. */
export interface Courier {
  readonly method: Method;
  /** How it reaches the agent. */
  readonly way: Way;
  /** The next step in typing a prompt that is no part of a rotation. */
  typePrompt?(agent: Agent, text: string, observation: Observation, situation: Situation): Action | Waiting;
  /** What came after its memo stays in the context, so an early rotation wipes no unread answer. */
  readonly keepsTail: boolean;
  /** Whether it could get a memo from this idle agent. */
  canAsk(agent: Agent): boolean;
  /** Its rows in the table of gates. */
  readonly gates: readonly Gate[];
  /** Why `auto` should pass it over now, if so. */
  objection(agent: Agent, situation: Situation): string | null;
  /** How it works in this agent, where that is not its usual way. */
  manner(agent: Agent): string | null;
  /** Something of its own is in flight, beside which no other may act. */
  isEngaged(agent: Agent): boolean;
  holdOn(agent: Agent, situation: Situation): WaitCode | null;
  begin(why: string): CourierState;
  canUse(memo: Memo, state: CourierState): boolean;
  /** Every courier hears every event, and acts only while it is in charge. */
  onEvent(agent: Agent, event: Event, situation: Situation): Effect[];
  /** Whether a clear or compaction that is reported now is its own. If so it tells the cycle itself. */
  claimReset(agent: Agent, reset: Reset, situation: Situation): boolean;
  /** The reason to show, given the first closed gate. */
  shownWait(agent: Agent, closed: ShownWait | null, situation: Situation): ShownWait | null;
}

export type ShownWait = Pick<Wait, "code" | "detail">;

export interface Reset {
  how: "clear" | "compact";
  session: { id: string | null; transcriptPath: string | null };
}

export const UNFINISHED_STEP = "a step of it is unfinished";

export interface Choice {
  courier: Courier;
  why: string;
}

/** The hold on a courier that needs neither a pane nor a supervisor. */
export function holdWithoutKeys(_: Agent, { hold, supervisor }: Situation): WaitCode | null {
  return hold ?? (supervisor === "dry-run" ? "dry-run" : null);
}

/** A cycle has one courier, from its first ask to its end. */
export function courierInCharge(agent: Agent, situation: Situation): Choice {
  const { cycle } = agent;
  const isBound = cycle.phase === "resuming" || cycle.phase === "clearing" || attemptOf(agent)?.askedAt != null;
  const state = isBound && cycle.phase !== "watching" ? cycle.courier : null;
  const courier = situation.couriers.find(({ method }) => method === state?.method);
  return courier && state ? { courier, why: state.why } : preferredCourier(agent, situation);
}

export function preferredCourier(agent: Agent, situation: Situation): Choice {
  const { couriers, settings } = situation;
  const named = couriers.find(({ method }) => method === settings.method);
  const objections = named ? [] : couriers.map((courier) => courier.objection(agent, situation));
  const best = named ?? couriers[objections.indexOf(null)] ?? couriers.at(-1);
  if (!best) throw new Error("No courier serves this agent.");
  const engaged = couriers.find((courier) => courier !== best && courier.isEngaged(agent));
  if (engaged) return { courier: engaged, why: UNFINISHED_STEP };
  const only = couriers.length === 1 ? "the only method for this agent" : "the default";
  const why = named ? `set by ${settings.methodSource}` : couriers.length > 1 ? (objections[0] ?? only) : only;
  return { courier: best, why: [why, best.manner(agent) ?? []].flat().join("; ") };
}
