import type { BackgroundTask } from "./agent.ts";

/** What an agent of any kind reports through its hooks. */
export type AgentEvent = EventDetail & {
  sessionId: string;
  transcriptPath: string | null;
  /** The agent can turn to another of its sessions with no start event. */
  switchesSilently?: boolean;
};

export type EventDetail =
  | { type: "start"; source: "startup" | "resume" | "clear" | "compact"; opening: string }
  /** `automatic`: the agent started the turn by itself, as when a background task ends. */
  | { type: "prompt"; text: string; automatic: boolean }
  | { type: "tools" }
  /** `continued`: a hook kept this turn going after an earlier Stop. */
  | { type: "stop"; reply: string; continued: boolean; tasks: BackgroundTask[] }
  | { type: "failure"; error: string }
  | { type: "end"; cleared: boolean };

export interface Measurement {
  tokens: number;
  /** When the measured response was made. */
  at: number | null;
  model: string | null;
  /** The figure is a compaction's own estimate, not a request's. */
  estimate: boolean;
}

/** What a hook answers. */
export interface HookAnswer {
  /** For the model. At the end of a turn it keeps the turn going. */
  context?: string;
  /** For the person. */
  notice?: string;
}
