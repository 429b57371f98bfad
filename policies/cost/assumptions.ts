import type { ModelInputs } from "./model.ts";

/** What stands in where nothing was measured. docs/reference/cost-model.md says where each comes from. */
export const ASSUMED = {
  firstContext: 33_000,
  growth: 1400,
  pace: 2,
  read: 0.1,
  write: 2,
  outputMultiplier: 5,
  handoffRequests: 1,
  memoTokens: 3700,
  /** The person's words and the ledger. */
  ledgerTokens: 2600,
  /** Attached or read again in a new context, beyond the usual growth, after a reset in mid-turn. */
  rereadTokens: 17_500,
  /** How much less that is after a reset at a turn's end. */
  sparedAtTurnEnd: 4300,
  /** What the agent's own compaction has the model write. */
  summaryTokens: 3700,
} as const;

/** K0: the memo is written, and the new context goes into the cache but for the start that all sessions share. */
export function restartCostOf(
  { baseline, read, write }: Pick<ModelInputs, "baseline" | "read" | "write">,
  outputTokens: number,
  sharedTokens = 0,
): number {
  const shared = Math.min(sharedTokens, baseline);
  return ASSUMED.outputMultiplier * outputTokens + write * (baseline - shared) + read * shared;
}
