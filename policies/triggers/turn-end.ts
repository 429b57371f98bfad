import { isCacheWarm } from "../model/cache.ts";
import { thresholdOf } from "../model/threshold.ts";
import type { Trigger } from "./cause.ts";
import { mayRotateEarly } from "./early.ts";

export const TURN_END_SHARE = 0.75;
/** With no word on the cache, this is the least that one lasts. */
const UNKNOWN_CACHE_MS = 5 * 60_000;

/** Between two turns the least has to be read again, so a context that is near its threshold goes then. */
export const turnEnd: Trigger = (agent, triggerContext) => {
  const { now, settings, allowsEarly, underWay } = triggerContext;
  if (underWay === "turn-end") return allowsEarly ? underWay : null;
  const { tokens, cache } = agent.context;
  if (agent.turn.state !== "ended") return null;
  if ((tokens ?? 0) < thresholdOf(agent, settings) * TURN_END_SHARE || !mayRotateEarly(agent, triggerContext))
    return null;
  return (cache ? isCacheWarm(cache, now) : now < agent.turn.at + UNKNOWN_CACHE_MS) ? "turn-end" : null;
};
