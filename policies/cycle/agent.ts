import type { HostAddress } from "../../pane-io/host.ts";
import type { Variables } from "./settings.ts";
import type { WaitCode } from "./waits.ts";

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
  /** Whether this process had the pane's keyboard when last looked at; null before the first look. */
  held: boolean | null;
}

/** All that is known about one agent. Times are milliseconds since the epoch. */
export interface Agent extends Identity {
  /** Why the sessions of this process cannot be told apart or tied to panes, if so. */
  unplaced: string | null;
  variables: Variables;
  session: Session;
  context: Context;
  turn: Turn;
  /** The last prompt or tool call. A memo from before it is stale. */
  activityAt: number;
  tasks: BackgroundTask[];
  /** The file with the last answer to the person. */
  answerPath: string | null;
  ask: Ask;
  memo: Memo | null;
  delivery: Delivery | null;
  /** Our reset has run, and the work is yet to be seen going on. */
  resume: Resume | null;
  typing: Typing | null;
  /** When keys were sent that no step waits for any more, and that may still arrive. */
  strayWriteAt: number | null;
  wait: Wait | null;
  /** When something in the pane began to stand in the way of a due step. */
  obstructedSince: number | null;
  /** When a person's draft last went away. */
  disturbedAt: number;
  /** When a person asked for a rotation that is still to come. */
  requestedAt: number | null;
  paused: boolean;
  /** The last clear or compaction. */
  resetAt: number;
  /** The latest automatic rotations, for the loop guard. */
  rotatedAt: number[];
  rotations: number;
  /** Alerts already raised in this cycle. */
  alerted: string[];
  /** Alerts and finished rotations that the supervisor has yet to pass on. */
  outbox: Notice[];
  /** `exited` after the agent said so itself; `gone` once nothing more is to be done for it. */
  life: "running" | "exited" | "gone";
}

export interface Session {
  /** Null after a reset whose new id is not known yet. */
  id: string | null;
  transcriptPath: string | null;
  formerIds: string[];
  /** The agent reported that a clear ended this session. */
  cleared: boolean;
  /** Names the start being handled, so that its parallel hooks act as one. */
  opening: string | null;
}

export interface Context {
  tokens: number | null;
  /** False while the transcript may still lack the turn's last response. */
  settled: boolean;
  /** `joined`: the start of this context was not seen. */
  origin: "fresh" | "compaction" | "rotation" | "joined";
  startedAt: number;
  /** The first size measured. */
  baseline: number | null;
  /** The size at which the agent would compact by itself. */
  compactsAt: number | null;
  model: string | null;
  /** The requests measured in this context. */
  requests: number;
  pace: Pace;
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
}

export interface BackgroundTask {
  id: string;
  type: string;
  description: string;
}

export interface Ask {
  /** The next reply may be a memo. */
  open: boolean;
  firstAt: number | null;
  /** The context size at the last ask. */
  tokens: number | null;
  /** Asks at the end of a turn that have brought no memo. */
  unanswered: number;
  /** Nobody is reading an answer, so the quiet period does not apply. */
  unattended: boolean;
  shortening: boolean;
  /** A Stop hook is saving a memo from the reply, or died doing so. */
  saving: boolean;
  /** The context size at the last reminder. */
  remindedTokens: number | null;
}

export type NextAction = "continue" | "wait" | "done";

/** One version of a memo file. It is at `path` while `stamp` matches, and at `archivePath` ever after. */
export interface MemoFile {
  path: string;
  stamp: string;
  archivePath: string;
  savedAt: number;
  next: NextAction;
}

export interface Memo extends MemoFile {
  stale: boolean;
  promptsAfter: string[];
}

/** A memo claimed for a new context. */
export interface Delivery {
  memo: Memo;
  /** The numbered parts that the agent has not been given yet. */
  pending: number[];
  pathOnly: boolean;
  sessionId: string | null;
  transcriptPath: string | null;
  answerPath: string | null;
  tasks: BackgroundTask[];
}

export interface Resume {
  rotation: Rotation;
  acceptedAt: number | null;
}

export type Purpose = "ask" | "clear" | "resume";

/** The intent that is saved before each keystroke. */
export interface Typing {
  purpose: Purpose;
  text: string;
  tries: number;
  enters: number;
  lastWriteAt: number;
  /** False until the host confirms the last write. */
  acknowledged: boolean;
  /** Why Enter is never pressed on this paste again. */
  halted: "keys-mixed" | "enter-ignored" | "no-effect" | null;
}

export interface Wait {
  code: WaitCode;
  detail: string;
  since: number;
}

export interface Rotation {
  id: string;
  /** When the old context ended. */
  at: number;
  /** The first ask for this memo. */
  askedAt: number | null;
  trigger: "threshold" | "command" | "person" | "compaction";
  outcome: "resumed" | "injected" | "taken-over" | "failed";
  tokensBefore: number | null;
  tokensAfter: number | null;
  baselineBefore: number | null;
  requestsBefore: number;
  compactsAt: number | null;
  model: string | null;
  /** From the first ask to the accepted resume prompt, or to the reset where none follows. */
  durationMs: number;
  memoPath: string;
  answerPath: string | null;
  sessionBefore: string | null;
  sessionAfter: string | null;
}

export type Notice =
  { type: "alert"; code: string; text: string; at: number } | { type: "rotation"; rotation: Rotation };

export function newAgent(identity: Identity, now: number): Agent {
  return {
    ...identity,
    unplaced: null,
    variables: {},
    session: { id: null, transcriptPath: null, formerIds: [], cleared: false, opening: null },
    context: { ...newContext("joined", now), compactsAt: null, model: null, pace: { tokens: 0, ms: 0, at: null } },
    turn: { state: "ended", at: now, error: null },
    activityAt: 0,
    tasks: [],
    answerPath: null,
    ask: newAsk(),
    memo: null,
    delivery: null,
    resume: null,
    typing: null,
    strayWriteAt: null,
    wait: null,
    obstructedSince: null,
    disturbedAt: 0,
    requestedAt: null,
    paused: false,
    resetAt: 0,
    rotatedAt: [],
    rotations: 0,
    alerted: [],
    outbox: [],
    life: "running",
  };
}

export function newContext(origin: Context["origin"], now: number): Omit<Context, "compactsAt" | "model" | "pace"> {
  return { tokens: null, settled: true, origin, startedAt: now, baseline: null, requests: 0 };
}

export function newAsk(): Ask {
  return {
    open: false,
    firstAt: null,
    tokens: null,
    unanswered: 0,
    unattended: false,
    shortening: false,
    saving: false,
    remindedTokens: null,
  };
}

/** Gives up on a step with no proof that its keys arrived. */
export function abandonTyping(agent: Agent): void {
  agent.strayWriteAt = unconfirmedWriteAt(agent);
  agent.typing = null;
}

export function unconfirmedWriteAt({ typing, strayWriteAt }: Agent): number | null {
  return typing && !typing.acknowledged ? typing.lastWriteAt : strayWriteAt;
}

/** The resume prompt that we have pressed Enter on, and have no proof of yet. */
export function submittedResume({ typing }: Agent): string | null {
  return typing?.purpose === "resume" && typing.enters > 0 ? typing.text : null;
}

/** Whether we cleared, and not a person or a compaction. */
export function isOurRotation({ trigger }: Pick<Rotation, "trigger">): boolean {
  return trigger === "threshold" || trigger === "command";
}

/** Decisions edit a copy, so that they stay pure for their callers. */
export function copyOf(agent: Agent): Agent {
  return deepCopy(agent);
}

/** Several times faster than `structuredClone`, which matters between a read and its key. */
function deepCopy<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy) as T;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = deepCopy(copy[key]);
  return copy;
}
