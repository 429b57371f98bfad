/** What we have typed into an agent's pane. It is a fact about the pane, and can outlast the cycle that typed it. */
export interface Keys {
  typing: Typing | null;
  /** When keys were sent that no step waits for any more, and that may still arrive. */
  unconfirmedSentAt: number | null;
  /** A text that we pasted and gave up before its Enter. It is never erased, as a person may have added to it. */
  leftText?: string;
  /** When a person's draft last went away. */
  draftClearedAt: number;
  /** When the agent was last seen stopped, and so reading no keys. */
  stalledAt: number;
}

/** A longer paste is drawn as a chip, and cannot be read back. */
export const TYPED_LENGTH_MAX = 700;

export type Purpose = "ask" | "clear" | "resume" | "go-on";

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

export function lastUnconfirmedAt({ typing, unconfirmedSentAt }: Keys): number | null {
  return typing && !typing.acknowledged ? typing.lastWriteAt : unconfirmedSentAt;
}

/** The resume prompt that we have pressed Enter on, and have no proof of yet. */
export function submittedResume({ typing }: Keys): string | null {
  return typing?.purpose === "resume" && typing.enters > 0 ? typing.text : null;
}

/** Whether a clear that happens now is the one that we typed. */
export function isOurClear({ typing }: Keys): boolean {
  return typing?.purpose === "clear" && typing.enters > 0 && (typing.halted ?? "enter-ignored") === "enter-ignored";
}
