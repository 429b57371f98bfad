import type { Facts } from "../model/facts.ts";
import type { Settings } from "../model/settings.ts";

/** Why a rotation is due. */
export type Cause = "size" | "request" | "turn-end" | "cache";

/** What a trigger knows beside the agent itself. */
export interface TriggerContext {
  now: number;
  settings: Settings;
  /** Whether a rotation may come before the threshold. */
  allowsEarly: boolean;
  /** Whether a turn that stands still, as at a question, counts as idle. */
  allowsStalled: boolean;
  /** The cause for which a memo has been asked, while that memo can still be used. */
  underWay: Cause | null;
}

export type Trigger = (agent: Facts, triggerContext: TriggerContext) => Cause | null;

/** Nothing forces such a rotation, so one that cannot be made is dropped without a word. */
export function isEarly(cause: Cause | null | undefined): boolean {
  return cause === "turn-end" || cause === "cache";
}
