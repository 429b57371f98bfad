import type { CacheUse } from "./cache.ts";
import type { BackgroundTask, ScheduledJob, SessionRef, Work } from "./facts.ts";

/** What an agent of any kind reports through its hooks. */
export type Report = ReportDetail & {
  sessionId: string;
  transcriptPath: string | null;
  /** Where its shell is. */
  folder: string | null;
  /** As the transcript names this turn, where two processes can write to one. */
  turnId?: string | undefined;
  /** The agent can turn to another of its sessions with no start report. */
  switchesSilently?: boolean;
};

export type ReportDetail =
  | { type: "start"; source: "startup" | "resume" | "fork" | "clear" | "compact"; opening: string }
  /** `automatic`: the agent started the turn by itself, as when a background task ends. */
  | { type: "prompt"; text: string; automatic: boolean }
  | { type: "tools" }
  /** `continued`: a hook kept this turn going after an earlier Stop. */
  | { type: "stop"; reply: string; continued: boolean; background: BackgroundTask[]; jobs: ScheduledJob[] }
  | { type: "failure"; error: string; isLimit: boolean }
  /** The agent is about to compact, with nobody having asked. */
  | { type: "compacting" }
  /** `byPerson`: somebody told it to quit. */
  | { type: "end"; cleared: boolean; byPerson: boolean };

export type ReportOf<Type> = Extract<Report, { type: Type }>;

export interface Measurement {
  tokens: number;
  /** When the measured response was made. */
  at: number | null;
  model: string | null;
  /** The figure is a compaction's own estimate, not a request's. */
  estimate: boolean;
  cacheUse?: CacheUse;
}

/** What the agent's own files say, which holds even when a hook has failed. */
export interface Evidence {
  /** The session that the agent is in now, where it tells. */
  session: SessionRef | null;
  /** Whether it is in a turn, where it tells. */
  busy: boolean | null;
  /** When it last said so or otherwise, where it tells. */
  statusAt?: number;
  /** What it waits for a person to answer, where it tells. */
  waitingFor: string | null;
  /** The error that ended its last turn, and when a usage limit is over. */
  failure: { at: number; error: string; resetAt?: number | undefined } | null;
  /** Whether it has set itself to go on after that limit, or a person has called that off. */
  ownWait?: "waiting" | "called-off" | undefined;
  title: string | null;
  measurement: Measurement | null;
  /** Whether its transcript holds the resume prompt that we submitted. */
  heardResume: boolean;
  goal: Work["goal"];
  /** A session that no hook has reported began after the memo, and may be this agent's. */
  mayHaveMovedOn?: boolean;
}

/** What a hook answers. */
export interface HookAnswer {
  /** For the model. At the end of a turn it keeps the turn going. */
  context?: string;
  /** For the person. */
  notice?: string;
  /** Ends the turn even though a goal is unmet. */
  endsTurn?: boolean;
}
