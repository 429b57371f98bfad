import type { Agent } from "./agent.ts";
import type { Measurement } from "./events.ts";
import { paceAfter } from "./pace.ts";
import type { Settings, Situation } from "./settings.ts";

/** Room for the memo before the agent would compact by itself. */
export const COMPACTION_MARGIN = 30_000;
/** A context is not rotated before it has grown by this much. */
export const GROWTH_MIN = 40_000;
const OVERDUE_MARGIN = 50_000;
export const ROTATION_WINDOW_MS = 15 * 60_000;

export function effectiveThreshold(compactsAt: number | null, settings: Settings): number {
  return Math.max(1, Math.min(settings.threshold, (compactsAt ?? Infinity) - COMPACTION_MARGIN));
}

export function thresholdOf(agent: Agent, settings: Settings): number {
  return effectiveThreshold(agent.context.compactsAt, settings);
}

/** A context can shrink after an ask. The rotation stays due then, or work that was told to stop would never go on. */
export function isDue(agent: Agent, settings: Settings): boolean {
  const underWay = agent.ask.open || (agent.ask.firstAt !== null && agent.memo?.stale === false);
  return underWay || agent.requestedAt !== null || (agent.context.tokens ?? 0) >= thresholdOf(agent, settings);
}

/** So far past the threshold that a talking person is no longer waited for. */
export function isOverdue(agent: Agent, settings: Settings): boolean {
  return (agent.context.tokens ?? 0) >= thresholdOf(agent, settings) + OVERDUE_MARGIN;
}

/**
 * Rotating would gain too little, and loop. A first request that is already past the threshold may only be a huge
 * first prompt, so one rotation finds out.
 */
export function startsTooLarge(agent: Agent, settings: Settings): boolean {
  const { baseline, origin } = agent.context;
  const threshold = thresholdOf(agent, settings);
  if (agent.requestedAt !== null || baseline === null || baseline <= threshold - GROWTH_MIN) return false;
  return baseline < threshold || origin === "rotation" || threshold <= GROWTH_MIN;
}

/** When the limit on automatic rotations allows the next, or null if it does now. */
export function rateLimitedUntil(agent: Agent, { now, settings }: Situation): number | null {
  const until = (agent.rotatedAt.at(-settings.maxRotations) ?? -Infinity) + ROTATION_WINDOW_MS;
  return agent.requestedAt === null && until > now ? until : null;
}

export function takeMeasurement(agent: Agent, measurement: Measurement | null): void {
  const { context } = agent;
  if (!measurement) return;
  // A compaction keeps the transcript, whose last count is the old context's until a new response lands.
  if (context.origin === "compaction" && !measurement.estimate && (measurement.at ?? Infinity) < context.startedAt)
    return;
  if (measurement.tokens !== context.tokens && !measurement.estimate) {
    context.requests += 1;
    context.pace = paceAfter(context, measurement);
  }
  context.tokens = measurement.tokens;
  context.model = measurement.model ?? context.model;
  if (context.origin !== "joined" && !measurement.estimate) context.baseline ??= measurement.tokens;
}
