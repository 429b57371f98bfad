import type { HostAddress, Room, SubmitKey } from "../../pane-io/host.ts";
import type { Attention } from "./attention.ts";
import type { Cache } from "./cache.ts";
import type { Keys } from "./keys.ts";
import type { ModLink } from "./mod-link.ts";
import type { Variables } from "./settings.ts";

/** What is fixed when an agent starts. An agent is a process in a pane, never a folder. */
export interface Identity {
  key: string;
  kind: string;
  process: ProcessIdentity;
  pane: AgentPane | null;
  project: string;
  /** The agent's own configuration folder. */
  home: string;
  memoPath: string;
  /** The memo path without host and pane. */
  folderMemoPath: string;
  /**
   * Set for a session in a server that runs those of many panes. Each has a record of its own, whose `process` is the
   * one that shows it in a pane, or else the server.
   */
  servedSession?: string | undefined;
  /** That server. */
  server?: ProcessIdentity | undefined;
}

export interface ProcessIdentity {
  pid: number;
  /** Tells this process from a later one with the same id. */
  started: string;
}

export interface AgentPane {
  host: HostAddress;
  /** The id in the agent's environment. */
  id: string;
  /** The id after any move. */
  currentId: string;
  name: string | null;
  /** Null before the first look. */
  isInForeground: boolean | null;
  /** What the latest look showed of whether we could type there. */
  fitness?: Fitness;
}

export interface Fitness {
  at: number;
  fault: "unknown-screen" | "other-process" | "too-small" | null;
  /** As it was before any reset, after which a short screen says nothing of the pane's height. */
  room: Room | undefined;
}

/** How the agent's own settings want text to be submitted. */
export interface Input {
  submitKey: SubmitKey;
  /** Why nothing can be typed into it, if so. */
  obstacle: string | null;
}

/** Why the agent's work stands still, whatever its size. */
export interface Standstill {
  code: "blocked" | "api-error" | "retrying" | "no-progress" | "agent-gone" | "cut-off" | "stopped" | "over-budget";
  detail: string;
  since: number;
  /** The call that it stands at, masked. */
  call?: string | undefined;
  /** When the work goes on with no person, if it does. */
  goesOnAt?: number | undefined;
}

/** What is true of an agent in every phase of its cycle. Times are milliseconds since the epoch. */
export interface Facts extends Identity {
  /** `exited` after the agent said so itself; `gone` once nothing more is to be done for it. */
  life: "running" | "exited" | "gone";
  /** The pane that it was found in, where its environment names another or none. Nothing is typed there. */
  foundIn?: { endpoint: string; id: string };
  variables: Variables;
  session: Session;
  context: Context;
  turn: Turn;
  work: Work;
  keys: Keys;
  /** Null until our mod reports from this process. */
  mod: ModLink | null;
  /** When a person asked for a rotation that is still to come. */
  requestedAt: number | null;
  paused: boolean;
  resets: Resets;
  input: Input;
  standstill: Standstill | null;
  /** The latest ones that are over. */
  pastStandstills: { since: number; endedAt: number }[];
  /** When the latest turn that a person began ended. */
  answeredAt: number;
  /** The name that a person gave the session. */
  title: string | null;
  clock: ClockReading | null;
  /** Missing until something has been noted there. */
  attention?: Attention;
}

/** Tells a clock that was set back from time that has passed. */
export interface ClockReading {
  /** The time of day, less the time that the machine has run. */
  offsetMs: number;
  /** How far it was last set back, and the time of the transcript's last response by the clock of before. */
  setBack: { ms: number; rowTime: number | null } | null;
  /** When a sleep of the machine was last noticed. */
  wokeAt?: number | undefined;
}

export interface SessionRef {
  /** Null after a reset whose new id is not known yet. */
  id: string | null;
  transcriptPath: string | null;
}

export interface Session extends SessionRef {
  /** The session whose thread this one took over, where this process saw that happen. */
  previous: SessionRef | null;
  formerIds: string[];
  /** The agent reported that a clear ended this session. */
  cleared: boolean;
  /** Names the start being handled, so that its parallel hooks act as one. */
  opening: string | null;
  /** Those of its hooks that have reported. */
  openingParts?: number[];
}

export interface Context {
  tokens: number | null;
  /** False while the transcript may still lack the turn's last response. */
  settled: boolean;
  /**
   * `rotation` and `swap`: we began it, in a new session or in place. `joined`: its start was not seen. `reopened`: an
   * earlier conversation, which has had no prompt since a person opened it again.
   */
  origin: "fresh" | "compaction" | "rotation" | "swap" | "joined" | "reopened";
  startedAt: number;
  /** The first size measured, less the messages that a swap carried over. */
  baseline: number | null;
  carriedTokens: number;
  /** The size at which the agent would compact by itself. */
  compactsAt: number | null;
  /** The size at which it did so once, though we thought that it had room. */
  compactedEarlyAtTokens: number | null;
  /** The time that the transcript gives the latest measured response. */
  rowTime: number | null;
  /** Requests since the last one that had a count, and the likely reason. */
  uncounted: { requests: number; reason: string } | null;
  model: string | null;
  /** The requests measured in this context. */
  requests: number;
  /** When our mod last reported the size. The transcript trails it. */
  sizeReportedAt: number;
  pace: Pace;
  /** What its earlier contexts grew by, the older ones counting less. Missing before the first reset. */
  earlierGrowth?: Growth;
  /** The latest baseline of an earlier context, which stands in until this one has its own. */
  earlierBaseline?: number | null;
  remindedAtTokens: number | null;
  /** Null where nothing is cached, or its lifetime is unknown. */
  cache: Cache | null;
  /** The size at which an early trigger asked for a memo, if one has since the agent was last spoken to. */
  earlyMemoAtTokens: number | null;
}

export interface Growth {
  tokens: number;
  requests: number;
}

/** Recent growth, and the working time that it took. */
export interface Pace {
  tokens: number;
  ms: number;
  /** When the last measured response was made. */
  at: number | null;
}

export interface Turn {
  /** `interrupted`: the agent is idle although no end of the turn was reported, as after Esc. */
  state: "running" | "ended" | "failed" | "interrupted";
  at: number;
  error: string | null;
  /** The agent began it by itself, as for a scheduled job. */
  isAutomatic?: boolean;
  /** The last prompt or tool call. A memo from before it is stale. */
  activityAt: number;
}

/** What the agent has in hand, as far as a handoff needs it. */
export interface Work {
  /** Where its shell is. */
  folder: string | null;
  background: BackgroundTask[];
  jobs: ScheduledJob[];
  goal: GoalReading | null;
  /** The file with the last answer to the person. */
  answerPath: string | null;
}

export interface BackgroundTask {
  id: string;
  type: string;
  description: string;
}

export const JOB_PROMPT_LENGTH_MAX = 1000;

export interface ScheduledJob {
  id: string;
  schedule: string;
  prompt: string;
}

export interface GoalReading {
  /** The version of the transcript that was read. */
  stamp: string;
  /** `command` sets the goal again, and is null for one that cannot be typed. */
  open: { command: string | null } | null;
}

export interface Resets {
  /** The last clear, swap or compaction. */
  lastAt: number;
  /** All of them. It names a context, as no time can: the clock may be set. Release 0.2 kept none. */
  count?: number;
  /** Those that handed a memo over. */
  rotations: number;
  /** The latest automatic rotations, for the loop guard. */
  automaticAt: number[];
}

export function newFacts(identity: Identity, now: number): Facts {
  return {
    ...identity,
    life: "running",
    variables: {},
    session: { id: null, transcriptPath: null, previous: null, formerIds: [], cleared: false, opening: null },
    context: {
      ...newContext("joined", now),
      compactsAt: null,
      compactedEarlyAtTokens: null,
      model: null,
      pace: { tokens: 0, ms: 0, at: null },
    },
    turn: { state: "ended", at: now, error: null, activityAt: 0 },
    work: { folder: null, background: [], jobs: [], goal: null, answerPath: null },
    keys: { typing: null, unconfirmedSentAt: null, draftClearedAt: 0, stalledAt: 0 },
    mod: null,
    requestedAt: null,
    paused: false,
    resets: { lastAt: 0, rotations: 0, automaticAt: [] },
    input: { submitKey: "enter", obstacle: null },
    standstill: null,
    pastStandstills: [],
    answeredAt: 0,
    title: null,
    clock: null,
  };
}

export function newContext(
  origin: Context["origin"],
  now: number,
): Omit<Context, "compactsAt" | "compactedEarlyAtTokens" | "model" | "pace"> {
  const counts = {
    tokens: null,
    baseline: null,
    carriedTokens: 0,
    requests: 0,
    sizeReportedAt: 0,
    remindedAtTokens: null,
    rowTime: null,
    uncounted: null,
  };
  return { ...counts, settled: true, cache: null, earlyMemoAtTokens: null, origin, startedAt: now };
}

export function isRequestedSinceTurn({ requestedAt, turn }: Facts): boolean {
  return (requestedAt ?? 0) > turn.at;
}

/** The agent as a person names it on the command line. */
export function agentLabel({
  pane,
  process,
  servedSession,
}: Pick<Facts, "pane" | "process" | "servedSession">): string {
  if (!pane) return servedSession ? sessionLabel(servedSession) : `pid/${process.pid}`;
  return pane.host.name === "default" ? pane.currentId : `${pane.host.name}/${pane.currentId}`;
}

/** Its start is a time, which many share. */
export function sessionLabel(sessionId: string): string {
  return `session/${sessionId.slice(-8)}`;
}
