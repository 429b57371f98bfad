// What our mod and the rest of herd-resume say to each other. The mod reports, and is answered with its orders.

/** A mod that is still loaded from another release is told to stand by. */
export const MOD_PROTOCOL = 1;

export interface ModReport {
  protocol: number;
  sessionId: string;
  at: number;
  news: ModNews;
  /** Whether a turn is under way. */
  busy: boolean;
  /** The latest response in this context, and how many there have been. */
  response: { tokens: number; at: number; model: string } | null;
  requests: number;
  canFork: boolean;
  compactsAt: number | null;
  midTurnObstacle: string | null;
  /** The job that the mod has in hand. One that was reloaded has none. */
  job: string | null;
}

export type ModNews =
  | { type: "status" }
  | { type: "turn-ended"; how: "ended" | "interrupted" | "failed" }
  | { type: "memo"; reply: string }
  /** The fork was cut short by Esc, which is nobody's fault. */
  | { type: "aborted" }
  | { type: "failed"; reason: string }
  /** The agent waits for the answer to this one, which is the leave to replace its context. */
  | { type: "swapping" }
  | { type: "swapped" }
  /** It will do nothing more in this process. */
  | { type: "broken"; reason: string };

export interface ModOrders {
  /** A job that the mod has in hand and that is not named here is dropped. */
  task: ModTask | null;
  /** Report again at whichever comes first, and when a turn ends. */
  reportAt: { tokens: number | null; requests: number | null; time: number | null };
  /** One line for the pane. */
  notice?: string | undefined;
}

export type ModTask = { job: string } & (
  | { type: "checkpoint"; text: string }
  | { type: "fork"; prompt: string }
  /** Keep the job's place in the conversation, and do nothing yet. */
  | { type: "keep" }
  /** `now` answers `swapping`. */
  | { type: "swap"; now: boolean }
);

/** The orders as the mod gets them. */
export interface ModAnswer extends ModOrders {
  /** What takes the place of the old messages, with every order to swap. */
  handoff: string | null;
  /** Report when one of these files changes. */
  watch: string[];
}
