// What is known of work that has stopped, or that goes nowhere. policies/attention decides on it.

import type { Launch } from "./launch.ts";

/** The values of `recover`. */
export const RECOVERABLE = ["api-error", "restart", "crash"] as const;
export type Recoverable = (typeof RECOVERABLE)[number];

export interface Attention {
  stoppage: Stoppage | null;
  /** Our starts since a request was last answered. */
  tries: { count: number; firstAt: number; lastAt: number } | null;
  /** When we started its program again, within the last hour. */
  reopenedAt: number[];
  /** The latest stoppages that we ended. */
  recoveries: { cause: Stoppage["cause"]; at: number }[];
  /** Its turn is over, and a subagent works on. */
  isDelegating: boolean;
  /** The latest since a person last spoke. */
  loop: (Loop & { isOver: boolean }) | null;
  /** Names the crossing of a budget for which it has been stopped. */
  budgetMarks: string[];
  /** Null until its pane's host has shown how it was started. */
  launch: Launch | null;
  /** The record of the process that had this session before. */
  formerKey: string | null;
}

/** Work that has stopped before its end, and that nobody has dealt with. It outlasts the agent's process. */
export interface Stoppage {
  /** `restart`: its pane's host ended too. `signal`: it was told to end, by who knows whom. `stop`: by our command. */
  cause: Recoverable | "signal" | "stop" | "budget";
  since: number;
  detail: string;
  sessionId: string | null;
  limit: UsageLimit | null;
  /** Set once its process has ended. `launch` is how that one had been started. */
  exit: { launch: Launch | null; paneBackAt: number | null } | null;
  /** When a person ran `continue`. */
  continuedAt: number | null;
  errand: Errand | null;
  failedWays: Way[];
  /** What the latest try waits for. */
  obstacle: string | null;
  /** Why we do no more about it, unless a person asks again. */
  fault: string | null;
}

export interface UsageLimit {
  resetAt: number;
  goesOnByItself: boolean;
}

/** How an agent is reached: through our mod, its shared server, its keyboard, or by starting its program. */
export type Way = "mod" | "server" | "keys" | "program";

/** One try at starting or stopping the work. */
export interface Errand {
  id: string;
  way: Way;
  at: number;
  /** It is out of our hands, so no other way may follow unless it is refused. */
  isGiven: boolean;
  /** Which load of the mod has it. Only that one knows whether the prompt has gone in. */
  givenTo?: number;
  /** The process that has become the agent. */
  process?: { pid: number; started: string };
}

export interface Loop {
  call: string;
  count: number;
  hasFailed: boolean;
}

/** What the end of a transcript shows of a turn that is running. */
export interface Activity {
  loop: Loop | null;
  /** The call that has no result yet. */
  openCall: string | null;
  /** That call waits at a barrier of ours, and has not begun. */
  isAtBarrier: boolean;
  /** When it or a subagent last wrote anything. */
  movedAt: number;
}

export function newAttention(): Attention {
  const lists = { reopenedAt: [], recoveries: [], budgetMarks: [] };
  return { stoppage: null, tries: null, isDelegating: false, loop: null, launch: null, formerKey: null, ...lists };
}

/** `stop` or a budget holds it, and only a person ends that. */
export function isStopped({ attention }: { attention?: Attention }): boolean {
  const { cause, continuedAt } = attention?.stoppage ?? {};
  return (cause === "stop" || cause === "budget") && continuedAt === null;
}
