import type { Method } from "../model/methods.ts";
import type { Cause } from "../triggers/cause.ts";

/** What can be checked of a rotation, each read from the agent or the disk. */
const PROOFS = {
  "can-swap": "the process could swap",
  "memo-read-context": "the memo's request read the context",
  "memo-on-disk": "the memo was on disk",
  "own-summary": "its transcript shows its own summary",
  "new-session": "a new session began",
  "next-request-small": "the next request was smaller, and was answered",
} as const;

export type Proof = keyof typeof PROOFS;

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
  /** What was seen to hold. A rotation at idle is written down before its next request. */
  checked: Proof[];
  tokensBefore: number | null;
  tokensAfter: number | null;
  baselineBefore: number | null;
  requestsBefore: number;
  compactsAt: number | null;
  model: string | null;
  /** From the first ask to the accepted resume prompt, or to the reset where none follows. */
  durationMs: number;
  /** Null where the agent's own summary took the place of a memo. */
  memoPath: string | null;
  answerPath: string | null;
  sessionBefore: string | null;
  sessionAfter: string | null;
}

/** Whether we replaced the context, and not a person or a compaction. */
export function isOurRotation({ trigger }: Pick<Rotation, "trigger">): boolean {
  return trigger === "threshold" || trigger === "command";
}

export function describeProofs(checked: readonly Proof[]): string {
  return checked.map((proof) => PROOFS[proof] ?? proof).join("; ") || "nothing";
}
