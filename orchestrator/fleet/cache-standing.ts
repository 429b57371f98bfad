import type { Prices } from "../../policies/cost/prices.ts";
import { ratesOf } from "../../policies/cost/prices.ts";
import type { Situation } from "../../policies/cycle/courier.ts";
import { courierInCharge } from "../../policies/cycle/courier.ts";
import { nextCauseAt } from "../../policies/cycle/due.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { WAITS } from "../../policies/cycle/wait-reasons.ts";
import { formatDuration, formatTokens } from "../../policies/format.ts";
import { cacheEndOf, LIFETIMES_MS } from "../../policies/model/cache.ts";
import { thresholdOf } from "../../policies/model/threshold.ts";
import { CACHE_TOKENS_MIN } from "../../policies/triggers/cache.ts";
import { TURN_END_SHARE } from "../../policies/triggers/turn-end.ts";

/** An agent's prompt cache, as `status --json` gives it. */
export interface CacheStanding {
  endsAt: number;
  /** 0 once it is cold. */
  secondsLeft: number;
  /** What the next request would cost beyond a read, if it missed. Null for a model with no price. */
  missUsd: number | null;
}

export function cacheStandingOf({ context }: Agent, now: number, prices: Prices): CacheStanding | null {
  const { cache, tokens, model } = context;
  if (!cache || !tokens) return null;
  const price = model ? prices.of(model) : null;
  const hourShare = Number(cache.lifetimeMs === LIFETIMES_MS["1h"]);
  const rates = price && ratesOf(price, { hourShare, fast: false, isRegional: false }, tokens);
  const endsAt = cacheEndOf(cache);
  return {
    endsAt,
    secondsLeft: Math.max(0, Math.ceil((endsAt - now) / 1000)),
    missUsd: rates && tokens * (rates.cacheWrite - rates.cacheRead),
  };
}

/** In words, whether and when this agent is rotated before its threshold. */
export function earlyTriggersOf(agent: Agent, situation: Situation): string {
  const { settings, now } = situation;
  const { courier } = courierInCharge(agent, situation);
  const hold = courier.holdOn(agent, situation);
  if (settings.early === false) return "off, by early = false";
  if (!(settings.early ?? courier.keepsTail))
    return "off, as /clear would wipe an unread answer. early = true turns it on";
  if (hold) return `held: ${WAITS[hold].reason}`;
  const turnEnd = `at a turn's end from ${formatTokens(thresholdOf(agent, settings) * TURN_END_SHARE)}`;
  if (!agent.context.cache)
    return `${turnEnd}. The cache trigger is off: nothing is cached, or no usage gave a lifetime`;
  const at = nextCauseAt(agent, situation);
  return at
    ? `${turnEnd}; a memo in ${formatDuration(at - now)} if it stays idle, and the rotation when its cache ends`
    : `${turnEnd}, and when idle from ${formatTokens(CACHE_TOKENS_MIN)} as its cache ends`;
}
