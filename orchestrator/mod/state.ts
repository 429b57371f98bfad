import type { EngineInterface } from "claude-code";
import type { ModJob, ModOrders, ModReport } from "../../policies/agent/mod-protocol.ts";

// Claude Code reads a mod's source to learn what it may do. So `$` is only ever passed on to functions at the top of
// a file, never stored, and the names of variables are written out in each call.

export type Engine = EngineInterface;

/** Stands for the row before the first. */
export const FIRST_ROW = "first";

/** All that the mod remembers. It is lost when the mod is loaded again, which costs a memo at most. */
export interface Mod {
  /** False under `claude -p`, and before the session starts. */
  isOn: boolean;
  fault: string | null;
  turn: ModReport["turn"];
  context: Context;
  /** What Claude Code says of its own compaction. Null until it is asked again. */
  compaction: { at: number | null; isOn: boolean } | null;
  /** It is replaced at each change and never edited, so that an answer to an older report can be told. */
  job: ModJob | null;
  /** The job's fork has surely seen the rows up to `afterRow`, which `handoff` replaces, and none after `lastRow`. */
  cut: { afterRow: string; lastRow: string; handoff: string | null } | null;
  trip: Trip | null;
  /** Shell commands of subagents that may not have read their environment yet. */
  startingShells: Set<Promise<unknown>>;
  /** A trip was set for the coming request, so an auto-compaction is ours even if the trip has run out. */
  isSwapExpected: boolean;
  isCompactQueued: boolean;
  isCompacting: boolean;
  /** True while Claude Code summarises our stub. */
  isStubbing: boolean;
  link: Link;
}

export interface Context extends Pick<ModReport, "tokens" | "requests" | "activityAt" | "requestAt" | "place"> {
  /** The request that is under way: its start, and the last row before its reply. */
  request: { at: number; lastRow: string } | null;
  /** That row, for the latest request that a fork is sure to see. */
  forkableRow: string | null;
  /** The last row once that request was answered, or a later turn was cut short. A rewind of either takes it away. */
  answerRow: string;
  /** Until a new context has answered, Claude Code may still give the size of the old one. */
  isSizeKnown: boolean;
  missedTrips: number;
}

/** Auto-compaction is set to start before the next request. */
export interface Trip {
  /** The person's own value of the variable that does this. */
  ownValue: string | undefined;
  over: Promise<void>;
  end(): void;
  /** The variable is being put back, and must not be set again. */
  ending: Promise<void> | null;
}

interface Link {
  /** Reports go one at a time. */
  latest: Promise<unknown>;
  isQueued: boolean;
  reportAt: ModOrders["reportAt"];
  claimsIdle: boolean;
  lookedAt: number;
  failures: number;
  doorbell: string | null;
  /** The version of each watched file from before the latest report. */
  watched: Map<string, string | null>;
}

export function newMod(): Mod {
  const reportAt = { tokens: null, requests: 1, time: null };
  return {
    ...{
      isOn: false,
      fault: null,
      turn: { state: "ended", at: 0 },
      context: { ...newContext(), isSizeKnown: true },
      compaction: null,
    },
    ...{ job: null, cut: null, trip: null, startingShells: new Set() },
    ...{ isSwapExpected: false, isCompactQueued: false, isCompacting: false, isStubbing: false },
    link: {
      latest: Promise.resolve(),
      isQueued: false,
      reportAt,
      claimsIdle: false,
      lookedAt: 0,
      failures: 0,
      doorbell: null,
      watched: new Map(),
    },
  };
}

export function newContext(): Context {
  return {
    tokens: null,
    requests: 0,
    activityAt: 0,
    requestAt: 0,
    place: null,
    request: null,
    forkableRow: null,
    answerRow: FIRST_ROW,
    isSizeKnown: false,
    missedTrips: 0,
  };
}

export function messageOf(error: unknown): string {
  return String((error as Error | null)?.message ?? error).slice(0, 200);
}
