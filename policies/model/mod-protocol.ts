// What our mod and the rest of herd-resume say to each other. A report gives all that is true now, and its answer all
// that is wanted now, so either can be lost or repeated.

import type { Piece } from "../context/pieces.ts";
import type { ReportDetail } from "./reports.ts";

/** A report in another is not read, and its mod stands by. */
export const MOD_PROTOCOL = 2;

/**
 * How this process lets a mod replace its context. Under an organisation's policy no mod of a person's may answer a
 * compaction, but it may begin a new session with a note.
 */
export type SwapWay = "same-session" | "new-session";

/** What the agent says of the room that it has. */
export interface Limits {
  model: string;
  window: number;
  /** Null where auto-compaction is off. It leaves out some settings, and can be too high. */
  compactsAt: number | null;
}

export interface ModReport {
  protocol: number;
  sessionId: string;
  at: number;
  /** Tells this load of the mod from an earlier one in the same process. No change of the clock moves it. */
  loadId: number;
  /** Why it will do nothing more in this process, if so. */
  fault: string | null;
  /** Where the shell and the transcript were after the latest tool call. */
  place: { folder: string; transcriptPath: string | null } | null;
  /** Since the last report that was answered, where no hooks tell of that. */
  happened?: ReportDetail[];
  turn: { state: "running" | "ended" | "interrupted" | "failed"; at: number };
  /** The size of the latest request in this context. Null before one and in a compaction, 0 if it had no count. */
  tokens: number | null;
  /** The size of the first that it has seen there. A report can come several requests later. */
  firstTokens: number | null;
  requests: number;
  /** The start of the latest request that led to tool calls. */
  activityAt: number;
  /** The start of the latest request that has gone out. */
  requestAt: number;
  canFork: boolean;
  limits: Limits | null;
  way: SwapWay;
  /** How many rewinds this load of the mod has heard. */
  rewinds: number;
  lastRewind: Rewind | null;
  /** The start of the latest request that the job's fork has surely seen. */
  seenUntil: number | null;
  midTurnObstacle: string | null;
  /** A mod that was loaded again has lost its job. */
  job: ModJob | null;
  /** The id of a prompt of ours that the agent would not take. */
  refusedErrand?: string | undefined;
  /** The agent's arguments, where it hides them from the machine. */
  args?: string[] | undefined;
  /** What a fresh context holds, for `context`. Left out during a job, when the agent may wait for the answer. */
  pieces?: Piece[] | undefined;
}

export interface Rewind {
  /** The last row that it has left, if any. */
  row: string | null;
  at: number;
}

/** One attempt at a rotation, as far as the mod has got with it. */
export type ModJob = { id: string } & (
  | { stage: "checkpoint"; text: string }
  | { stage: "checkpoint-given"; atRequest: number }
  | { stage: "forking" }
  | ({ stage: "written"; reply: string; usage: Record<string, number> | null; startedAt: number } & ForkView)
  /** The memo is saved, and the mod remembers where the fork's view ended. */
  | { stage: "kept" }
  /** It has the handoff, and waits for a gap between two requests. */
  | { stage: "ready" }
  /** The agent waits for the answer to this report, which is the permit to replace its context. */
  | { stage: "swapping"; move?: Move }
  | { stage: "swapped"; at: number; tokensBefore?: number | null }
  /** With no reason it is nobody's fault, as after Esc or a rewind. */
  | { stage: "dropped"; reason: string | null; isPassing?: boolean }
);

/** How much of the conversation a fork has read. */
export interface ForkView {
  /** Its usage shows that it read all that the swap will drop. Some gateways count nothing. */
  isProved: boolean;
  /** The size of the latest request that it has surely seen. All growth since stays, in the tail. */
  seenTokens: number;
}

/** A swap into a new session, which takes only text. */
export interface Move {
  /** What the fork may not have seen. */
  tail: TailPiece[];
  /** We ended a turn for it, and start the work again. */
  isMidTurn: boolean;
}

export interface TailPiece {
  from: "assistant" | "call" | "result" | "user";
  text: string;
}

export interface ModOrders {
  /** A job that is not named here is dropped. */
  task: ModTask | null;
  /** Report again at whichever comes first, when a turn ends, and when the job moves on. */
  reportAt: { tokens: number | null; requests: number | null; time: number | null };
  /** We see to this idle context, so the agent's own idle compaction is turned down. */
  claimsIdle?: boolean;
  /** One line for the pane. */
  notice?: string | undefined;
}

export type ModTask = { job: string } & (
  | { type: "checkpoint"; text: string }
  | { type: "fork"; prompt: string }
  | { type: "keep" }
  /** `isPermitted`: in this turn it need not ask for the permit, until it reports again or a watched file changes. */
  | { type: "swap"; isPermitted: boolean }
  | { type: "swap-now" }
);

/** What is wanted of the work itself, whoever rotates it. A prompt is given once, however often it is ordered. */
export interface WorkOrders {
  /** `isGentle`: a running call is let finish, and the turn ends before its next request. */
  errand?: { type: "prompt"; id: string; text: string } | { type: "stop"; isGentle: boolean } | undefined;
  /** We start the work again after a usage limit, so no menu need wait for a person. */
  seesToLimits?: boolean;
}

/** The orders as the mod gets them. */
export interface ModAnswer extends ModOrders, WorkOrders {
  /** What takes the place of the old messages. It comes with the first order to swap, or with the permit for a move. */
  handoff: string | null;
  /** With the permit for a move: the goal that the new session has to be given again. */
  goal?: string | null;
  /** Ahead of a new session: the tools that this thread has loaded on demand, perhaps in an earlier process. */
  tools?: string[];
  /** For the model, where no hook can hand it over: what follows a person's clear or a compaction. */
  context?: string | undefined;
  /** False while the person wants no copy of what was said. */
  keepsWords?: boolean;
  /** The file that is there while the mod is in charge. */
  doorbell: string | null;
  /** Report when one of these files changes. */
  watch: string[];
}

/** How a handoff begins, in every language. */
export const HANDOFF_MARK = "herd-resume ↻ ";

/** Starts the work again after a move. The handoff says the rest. */
export const GO_ON = "herd-resume: go on";

/** While a mod swaps, this names its session, so that the hooks of that compaction start no program. */
export const SWAP_VARIABLE = "HERD_RESUME_SWAP";
