import { cacheEndOf, idleCompactionTimeOf, isCacheWarm, shortlyBeforeEndOf } from "../model/cache.ts";
import type { Facts } from "../model/facts.ts";
import type { Trigger, TriggerContext } from "./cause.ts";
import { hasEarlyMemo, mayRotateEarly } from "./early.ts";

export const CACHE_TOKENS_MIN = 100_000;

/** An idle agent gets its memo while reading is still cheap. A prompt before the swap ends the rotation. */
export const cache: Trigger = (agent, triggerContext) => {
  if (triggerContext.underWay === "cache") return triggerContext.allowsEarly && hasEarlyMemo(agent) ? "cache" : null;
  return triggerContext.now >= (idleMemoTimeOf(agent, triggerContext) ?? Infinity) ? "cache" : null;
};

/** When the trigger fires if nothing happens before. Null if it will not, as once the cache is cold. */
export function idleMemoTimeOf(agent: Facts, triggerContext: TriggerContext): number | null {
  const { cache, tokens } = agent.context;
  if (!cache || (tokens ?? 0) < CACHE_TOKENS_MIN || !isCacheWarm(cache, triggerContext.now)) return null;
  const isIdle = agent.turn.state === "ended" || (agent.turn.state === "running" && triggerContext.allowsStalled);
  return isIdle && mayRotateEarly(agent, triggerContext) ? shortlyBeforeEndOf(cache) : null;
}

/** The memo has renewed the cache, and whoever returns while that lasts loses nothing. */
export function idleSwapTimeOf({ context }: Facts): number {
  return context.cache ? cacheEndOf(context.cache) : 0;
}

/** Without our mod, nothing turns the agent's own idle compaction down, so a clear comes just before it. */
export function idleClearTimeOf(agent: Facts): number {
  const { cache, tokens } = agent.context;
  return cache && idleCompactionTimeOf(cache, tokens ?? 0) !== null ? shortlyBeforeEndOf(cache) : idleSwapTimeOf(agent);
}
