import { cacheEndOf, idleCompactionTimeOf, isCacheWarm, shortlyBeforeEndOf } from "../agent/cache.ts";
import type { Facts } from "../agent/facts.ts";
import type { Occasion, Trigger } from "./cause.ts";
import { hasEarlyMemo, mayRotateEarly } from "./early.ts";

export const CACHE_TOKENS_MIN = 100_000;

/** An idle agent gets its memo while reading is still cheap. A prompt before the swap ends the rotation. */
export const cache: Trigger = (agent, occasion) => {
  if (occasion.underWay === "cache") return occasion.allowsEarly && hasEarlyMemo(agent) ? "cache" : null;
  return occasion.now >= (idleMemoTimeOf(agent, occasion) ?? Infinity) ? "cache" : null;
};

/** When the trigger fires if nothing happens before. Null if it will not, as once the cache is cold. */
export function idleMemoTimeOf(agent: Facts, occasion: Occasion): number | null {
  const { cache, tokens } = agent.context;
  if (!cache || (tokens ?? 0) < CACHE_TOKENS_MIN || !isCacheWarm(cache, occasion.now)) return null;
  const isIdle = agent.turn.state === "ended" || (agent.turn.state === "running" && occasion.allowsStalled);
  return isIdle && mayRotateEarly(agent, occasion) ? shortlyBeforeEndOf(cache) : null;
}

/** The memo has renewed the cache, and whoever returns while that lasts loses nothing. */
export function idleSwapTimeOf({ context }: Facts): number {
  return context.cache ? cacheEndOf(context.cache) : 0;
}

/** Without our mod, nothing turns Claude Code's own idle compaction down, so a clear comes just before it. */
export function idleClearTimeOf(agent: Facts): number {
  const { cache, tokens } = agent.context;
  return cache && idleCompactionTimeOf(cache, tokens ?? 0) !== null ? shortlyBeforeEndOf(cache) : idleSwapTimeOf(agent);
}
