import type { Facts } from "../model/facts.ts";
import { GROWTH_MIN, hasGrownSince, rateLimitedUntil, startsTooLarge } from "../model/threshold.ts";
import type { TriggerContext } from "./cause.ts";

/** What both early triggers need: no memo yet in this idleness, and no loop guard. */
export function mayRotateEarly(agent: Facts, { allowsEarly, settings, now }: TriggerContext): boolean {
  const { tokens, baseline, carriedTokens, origin } = agent.context;
  return (
    allowsEarly &&
    !hasEarlyMemo(agent) &&
    origin !== "reopened" &&
    (tokens ?? 0) >= (baseline ?? 0) + carriedTokens + GROWTH_MIN &&
    !startsTooLarge(agent, settings) &&
    rateLimitedUntil(agent, settings, now) === null
  );
}

/** It counts until a person speaks to the agent, or the agent has done much work. */
export function hasEarlyMemo(agent: Facts): boolean {
  return !hasGrownSince(agent, agent.context.earlyMemoAtTokens);
}
