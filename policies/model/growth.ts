import type { Context, Growth } from "./facts.ts";

/** The weight that a context keeps at each reset after it. */
const MEMORY = 0.5;

export type Growing = Pick<Context, "tokens" | "baseline" | "carriedTokens" | "requests" | "earlierGrowth">;

/** Of this context and those before. One whose start was not seen, or that has shrunk, adds nothing. */
export function growthOf({ tokens, baseline, carriedTokens, requests, earlierGrowth }: Growing): Growth {
  const earlier = earlierGrowth ?? { tokens: 0, requests: 0 };
  const grown = tokens === null || baseline === null ? 0 : tokens - baseline - carriedTokens;
  if (grown <= 0 || requests < 2) return earlier;
  return { tokens: earlier.tokens + grown, requests: earlier.requests + requests - 1 };
}

export function growthAfterReset(context: Growing): Growth {
  const { tokens, requests } = growthOf(context);
  return { tokens: Math.round(tokens * MEMORY), requests: Math.round(requests * MEMORY) };
}
