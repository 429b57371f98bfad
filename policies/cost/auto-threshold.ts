import { formatTokens } from "../format.ts";
import { LIFETIMES_MS } from "../model/cache.ts";
import type { Context } from "../model/facts.ts";
import { type Growing, growthOf } from "../model/growth.ts";
import { GROWTH_MIN } from "../model/threshold.ts";
import { ASSUMED, restartCostOf } from "./assumptions.ts";
import { cheapestThreshold } from "./model.ts";
import type { Price } from "./price-list.ts";

export const AUTO_BOUNDS = { lowest: 100_000, highest: 400_000 } as const;
/** The assumed growth counts as this many requests, so that one large result moves the threshold little. */
const ASSUMED_REQUESTS = 10;
const STEP_TOKENS = 5000;

export type AutoFacts = Growing & Pick<Context, "origin" | "cache" | "earlierBaseline">;

export interface AutoFit {
  threshold: number;
  /** The formula's, before the bounds. */
  cheapest: number;
  growth: number;
}

/**
 * The threshold at which the cost model is least for one agent. Within a context it rises more slowly than the size
 * does, so an agent that is due stays due.
 */
export function fitThreshold(context: AutoFacts, price: Price | null): AutoFit {
  const { origin, cache } = context;
  const hasHandoff = context.baseline !== null && origin !== "fresh";
  const handoff = hasHandoff ? 0 : ASSUMED.memoTokens + ASSUMED.ledgerTokens;
  const baseline = (startOf(context) ?? ASSUMED.firstContext) + handoff + ASSUMED.rereadTokens;
  const seen = growthOf(context);
  const growth = (seen.tokens + ASSUMED.growth * ASSUMED_REQUESTS) / (seen.requests + ASSUMED_REQUESTS);
  const writePrice = cache?.lifetimeMs === LIFETIMES_MS["5m"] ? price?.cacheWrite5m : price?.cacheWrite1h;
  const read = price ? price.cacheRead / price.input : ASSUMED.read;
  const write = price && writePrice ? writePrice / price.input : ASSUMED.write;
  const restartCost = restartCostOf({ baseline, read, write }, ASSUMED.memoTokens);
  const { handoffRequests } = ASSUMED;
  const cheapest = stepped(cheapestThreshold({ baseline, growth, read, write, handoffRequests, restartCost }));
  const lowest = Math.max(AUTO_BOUNDS.lowest, stepped(baseline + GROWTH_MIN));
  return { threshold: Math.min(AUTO_BOUNDS.highest, Math.max(lowest, cheapest)), cheapest, growth };
}

/** Why it is that, in one line. */
export function describeFit(context: AutoFacts, { threshold, cheapest, growth }: AutoFit): string {
  const assumed = (isKnown: boolean): string => (isKnown ? "" : " (assumed)");
  const lifetime = context.cache?.lifetimeMs === LIFETIMES_MS["5m"] ? "five-minute" : "one-hour";
  const inputs = [
    `a start of ${formatTokens(startOf(context) ?? ASSUMED.firstContext)}${assumed(startOf(context) !== null)}`,
    `${Number(growth.toPrecision(2))} tokens a request${assumed(growthOf(context).requests > 0)}`,
    context.cache ? `a ${lifetime} cache` : "a cache of unknown lifetime",
  ];
  const bound =
    threshold === cheapest ? "cheapest" : threshold > cheapest ? "the lowest allowed" : "the highest allowed";
  return `${bound} for ${inputs[0]}, ${inputs[1]} and ${inputs[2]}`;
}

function startOf({ baseline, earlierBaseline }: AutoFacts): number | null {
  return baseline ?? earlierBaseline ?? null;
}

function stepped(tokens: number): number {
  return Math.ceil(tokens / STEP_TOKENS) * STEP_TOKENS;
}
