import type { Method } from "../agent/settings.ts";
import type { Cause } from "../triggers/cause.ts";

/** One line of the history. Fields are only ever added. */
export interface Rotation {
  id: string;
  /** When the old context ended. */
  at: number;
  /** The first ask for this memo. */
  askedAt: number | null;
  trigger: "threshold" | "command" | "person" | "compaction";
  /** Which trigger fired. `trigger` says "threshold" for all but a request. */
  cause: Cause | null;
  /** These and `cause` are null where a person or a compaction ended the context. */
  method: Method | null;
  methodReason: string | null;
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

/** Whether we replaced the context, and not a person or a compaction. */
export function isOurRotation({ trigger }: Pick<Rotation, "trigger">): boolean {
  return trigger === "threshold" || trigger === "command";
}
