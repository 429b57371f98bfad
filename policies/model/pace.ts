import type { Context, Pace } from "./facts.ts";
import type { Measurement } from "./reports.ts";

/** A longer gap between two responses is a break, not work. */
const BREAK_MS = 5 * 60_000;
/** The weight that is left to the past at each response. */
const MEMORY = 0.97;

export function paceAfter({ pace, tokens }: Context, measurement: Measurement): Pace {
  const { at } = measurement;
  const gapMs = at === null || pace.at === null ? 0 : at - pace.at;
  if (tokens === null || measurement.tokens < tokens || gapMs <= 0 || gapMs > BREAK_MS) return { ...pace, at };
  return {
    tokens: Math.round(pace.tokens * MEMORY + measurement.tokens - tokens),
    ms: Math.round(pace.ms * MEMORY + gapMs),
    at,
  };
}

export function secondsUntil({ pace, tokens }: Context, threshold: number): number | null {
  if (tokens === null || tokens >= threshold || pace.tokens === 0) return null;
  return Math.ceil(((threshold - tokens) * pace.ms) / pace.tokens / 1000);
}
