import type { Facts } from "./facts.ts";
import type { Settings } from "./settings.ts";

/** Room for the memo before the agent would compact by itself. */
export const COMPACTION_MARGIN = 30_000;
/** A context is not rotated before it has grown by this much. */
export const GROWTH_MIN = 40_000;
const OVERDUE_MARGIN = 50_000;
const LAST_CHANCE_MARGIN = 20_000;
/** Memos and reminders that nothing else calls for come this many tokens apart. */
const REPEAT_TOKENS = 25_000;
export const ROTATION_WINDOW_MS = 15 * 60_000;

export function effectiveThreshold(compactsAt: number | null, { threshold }: Pick<Settings, "threshold">): number {
  return Math.max(1, Math.min(threshold, (compactsAt ?? Infinity) - COMPACTION_MARGIN));
}

export function thresholdOf(agent: Facts, settings: Settings): number {
  const threshold = settings.fitThreshold?.(agent.context) ?? settings.threshold;
  return effectiveThreshold(compactionPointOf(agent), { threshold });
}

/** What the agent has been seen to do counts over what its settings say. */
export function compactionPointOf({ context: { compactsAt, compactedEarlyAtTokens: seen } }: Facts): number | null {
  return seen === null ? compactsAt : Math.min(seen, compactsAt ?? seen);
}

/** So far past the threshold, or so near the agent's own compaction, that a talking person is no longer waited for. */
export function isOverdue(agent: Facts, settings: Settings): boolean {
  const lastChance = (compactionPointOf(agent) ?? Infinity) - LAST_CHANCE_MARGIN;
  return (agent.context.tokens ?? 0) >= Math.min(lastChance, thresholdOf(agent, settings) + OVERDUE_MARGIN);
}

export function hasGrownSince(agent: Facts, tokens: number | null): boolean {
  return tokens === null || (agent.context.tokens ?? 0) >= tokens + REPEAT_TOKENS;
}

/**
 * Rotating would gain too little, and loop. A first request that is already past the threshold may only be a huge
 * first prompt, so one rotation finds out.
 */
export function startsTooLarge(agent: Facts, settings: Settings): boolean {
  const { baseline, origin } = agent.context;
  const threshold = thresholdOf(agent, settings);
  if (agent.requestedAt !== null || baseline === null || baseline <= threshold - GROWTH_MIN) return false;
  return baseline < threshold || origin === "rotation" || origin === "swap" || threshold <= GROWTH_MIN;
}

/** When the limit on automatic rotations allows the next, or null if it does now. */
export function rateLimitedUntil(agent: Facts, settings: Settings, now: number): number | null {
  const until = (agent.resets.automaticAt.at(-settings.maxRotations) ?? -Infinity) + ROTATION_WINDOW_MS;
  return agent.requestedAt === null && until > now ? until : null;
}
