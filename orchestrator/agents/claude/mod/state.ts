import type { EngineInterface } from "claude-code";
import type { Limits, ModJob, ModOrders, ModReport, SwapWay } from "../../../../policies/model/mod-protocol.ts";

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
  /** What Claude Code last said of its room and its own compaction. */
  limits: (Limits & { isOn: boolean }) | null;
  /** And of what its context holds. */
  pieces?: ModReport["pieces"];
  /** It is `same-session` only once an event that such a swap needs has been heard. */
  way: SwapWay;
  /** How often our hook on the settings has run. An organisation's policy keeps it from us, as it does a compaction. */
  settingsHeard: number;
  /** Our `/compact` has run without us, so whatever else we hear, no swap can be made through one. */
  wasCompactWithheld: boolean;
  /** Whether we hear each request, which is the only gap in a turn that shows under such a policy. */
  hearsRequests: boolean;
  /** The job for which we have ended a turn, until the work has been started again. */
  movingFor: ModJob | null;
  /** Set while we begin a new session. */
  loading: { isAtIdle: boolean } | null;
  /** The last that the agent said in the session before. */
  lastAnswer: string;
  rewinds: number;
  lastRewind: ModReport["lastRewind"];
  /** Tools that are loaded on demand: those of this thread, and those that this session is given from its start. */
  tools: { loaded: Set<string>; kept: ReadonlySet<string> };
  /** It is replaced at each change and never edited, so that an answer to an older report can be told. */
  job: ModJob | null;
  /** The job's fork has surely seen the rows up to `afterRow`, which `handoff` replaces, and none after `lastRow`. */
  cut: { afterRow: string; lastRow: string; seenUntil: number; handoff: string | null } | null;
  /** A checkpoint that we have submitted, until the next turn begins. */
  queuedCheckpoint: Extract<ModJob, { stage: "checkpoint" }> | null;
  compactionOverride: CompactionOverride | null;
  /** The percentage at which the person has set auto-compaction to start, as last read. */
  ownPercent: string | undefined;
  /** Shell commands of subagents that may not have read their environment yet. */
  startingShells: Set<Promise<unknown>>;
  /** An override was set for the coming request, so an auto-compaction is ours even if the override has run out. */
  isSwapExpected: boolean;
  isIdleSwapBegun: boolean;
  isCompacting: boolean;
  /** The instructions for our stub, while Claude Code summarises it. */
  stubbing: string | null;
  work: Work;
  link: Link;
}

/** Our orders to start or stop the work. */
interface Work {
  /** The latest turn of the main conversation. */
  turnId: string | null;
  /** That turn ends before its next request, and nothing of ours starts another. */
  isStopped: boolean;
  promptId: string | null;
  refusedId?: string;
  seesToLimits: boolean;
}

export interface Context
  extends Pick<ModReport, "tokens" | "firstTokens" | "requests" | "activityAt" | "requestAt" | "place"> {
  /** The request that is under way: its start, and the last row before its reply. */
  request: { at: number; lastRow: string } | null;
  /** That and the size, for the latest answered requests. A fork repeats the last. Empty where none can be made. */
  forkable: Answered[];
  /** The last row once that request was answered, or a later turn was cut short. A rewind of either takes it away. */
  answerRow: string;
  /** Until a new context has answered, Claude Code may still give the size of the old one. */
  isSizeKnown: boolean;
  /** A Stop hook has ended this turn with `continue: false`. */
  wasHalted: boolean;
  missedOverrides: number;
  /** How often a move to a new session was tried, and what last kept it from being made. */
  moves: { tries: number; obstacle: string | null };
}

export interface Answered {
  at: number;
  lastRow: string;
  tokens: number;
}

/** Auto-compaction is set to start before the next request. */
export interface CompactionOverride {
  /** The person's own values of the variables that do this. */
  own: { percent: string | undefined; window: string | undefined };
  over: Promise<void>;
  end(): void;
  /** It has to be over before they are put back. */
  setting: Promise<void> | null;
  /** The variable is being put back, and must not be set again. */
  ending: Promise<void> | null;
}

interface Link {
  /** Reports go one at a time. */
  latest: Promise<unknown>;
  isQueued: boolean;
  reportAt: ModOrders["reportAt"];
  claimsIdle: boolean;
  /** The latest answer has permitted a swap ahead, and no report has been begun since. */
  hasPermit: boolean;
  firstReportAt: number | null;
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
      limits: null,
    },
    ...{ way: "new-session", settingsHeard: 0, wasCompactWithheld: false, hearsRequests: false },
    ...{ movingFor: null, loading: null, lastAnswer: "", rewinds: 0, tools: { loaded: new Set(), kept: new Set() } },
    ...{
      lastRewind: null,
      job: null,
      cut: null,
      queuedCheckpoint: null,
      compactionOverride: null,
      ownPercent: undefined,
      startingShells: new Set(),
    },
    ...{ isSwapExpected: false, isIdleSwapBegun: false, isCompacting: false, stubbing: null },
    work: { turnId: null, isStopped: false, promptId: null, seesToLimits: false },
    link: {
      latest: Promise.resolve(),
      isQueued: false,
      reportAt,
      claimsIdle: false,
      hasPermit: false,
      firstReportAt: null,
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
    firstTokens: null,
    requests: 0,
    activityAt: 0,
    requestAt: 0,
    place: null,
    request: null,
    forkable: [],
    answerRow: FIRST_ROW,
    isSizeKnown: false,
    wasHalted: false,
    missedOverrides: 0,
    moves: { tries: 0, obstacle: null },
  };
}

export function messageOf(error: unknown): string {
  return String((error as Error | null)?.message ?? error).slice(0, 200);
}

/** A call fails so while the person is quitting, which is no fault. */
export function isSessionGone(error: unknown): boolean {
  return messageOf(error).includes("no session is bound");
}
