import { isOurRotation, type Rotation } from "../cycle/rotation.ts";
import { ASSUMED, restartCostOf } from "./assumptions.ts";
import { costPerRequest } from "./model.ts";
import type { Prices } from "./prices.ts";

/**
 * The model's estimate of what one context's requests saved, against an agent that runs on until it compacts by
 * itself. It is negative for a rotation that came too early to pay, and null where it cannot be told or is not ours.
 */
export function estimatedSavingUsd(rotation: Rotation, prices: Prices): number | null {
  const { tokensBefore, baselineBefore, requestsBefore, compactsAt, model } = rotation;
  const price = model ? prices.of(model) : null;
  const first = baselineBefore ?? rotation.tokensAfter;
  if (!isOurRotation(rotation) || !price || !tokensBefore || !first || !compactsAt) return null;
  const baseline = first + ASSUMED.rereadTokens;
  if (Math.min(tokensBefore, compactsAt) <= baseline) return null;
  // Requests were counted only from the moment that the context was first seen.
  const requests = baselineBefore && requestsBefore ? requestsBefore : (tokensBefore - baseline) / ASSUMED.growth;
  const multipliers = { baseline, read: price.cacheRead / price.input, write: price.cacheWrite1h / price.input };
  const inputs = {
    ...multipliers,
    growth: (tokensBefore - baseline) / requests,
    handoffRequests: ASSUMED.handoffRequests,
    restartCost: restartCostOf(multipliers, ASSUMED.memoTokens),
  };
  return (requests * (costPerRequest(inputs, compactsAt) - costPerRequest(inputs, tokensBefore)) * price.input) / 1e6;
}
