import fc from "fast-check";
import { expect, test } from "vitest";
import { AUTO_BOUNDS, describeFit, fitThreshold } from "../../policies/cost/auto-threshold.ts";
import { Prices } from "../../policies/cost/prices.ts";
import { newContext } from "../../policies/model/facts.ts";
import { growthAfterReset } from "../../policies/model/growth.ts";
import { GROWTH_MIN } from "../../policies/model/threshold.ts";

const OPUS = new Prices().of("claude-opus-4-8");
const HOUR = { lifetimeMs: 3_600_000, renewedAt: 0 };
const context = ({ baseline = 50_000, growth = 1400, requests = 41, ...more } = {}) => ({
  ...newContext("swap", 0),
  ...{ baseline, requests, tokens: baseline + growth * (requests - 1), cache: HOUR, ...more },
});
const thresholdOf = (facts, price = OPUS) => fitThreshold(context(facts), price).threshold;

test("it is the formula's best for the agent's start, rounded up to 5k", () => {
  // B = 50k + 17.5k read again; K0 = 5 × 3,700 + 2B; T = B + √(2 × 1,400 × (0.1B + K0) / 0.1) = 134.5k
  expect(thresholdOf()).toBe(135_000);
});

test("a larger start, faster growth and cheaper reads each raise it, and a five-minute cache lowers it", () => {
  const usual = thresholdOf();
  expect(thresholdOf({ baseline: 90_000 })).toBeGreaterThan(usual + 40_000);
  expect(thresholdOf({ growth: 5000 })).toBeGreaterThan(usual);
  expect(thresholdOf({}, { ...OPUS, cacheRead: OPUS.cacheRead / 4 })).toBeGreaterThan(usual);
  expect(thresholdOf({ cache: { ...HOUR, lifetimeMs: 300_000 } })).toBeLessThan(usual);
});

test("a new context goes on from the growth of the one before", () => {
  const earlierGrowth = growthAfterReset(context({ growth: 5000, requests: 101 }));
  expect(fitThreshold(context({ requests: 1, earlierGrowth }), OPUS).growth).toBe(4400);
});

test("the reason names each input, what is assumed, and a bound that applies", () => {
  const reason = (facts) => describeFit(facts, fitThreshold(facts, null));
  expect(reason(context())).toBe("cheapest for a start of 50k, 1400 tokens a request and a one-hour cache");
  expect(reason(newContext("joined", 0))).toMatch(/33k \(assumed\), 1400 tokens a request \(assumed\).*unknown/);
  expect(reason(context({ baseline: 5000, growth: 100 }))).toMatch(/^the lowest allowed/);
  expect(reason(context({ baseline: 350_000 }))).toMatch(/^the highest allowed/);
});

test("it stays within its bounds and clear of the loop guard, and an agent that is due stays due", () => {
  const steps = fc.array(fc.integer({ min: 0, max: 60_000 }), { minLength: 1, maxLength: 60, size: "max" });
  const property = fc.property(fc.integer({ min: 1000, max: 300_000 }), steps, (baseline, growths) => {
    let [tokens, wasDue] = [baseline, false];
    for (const [index, growth] of growths.entries()) {
      tokens += growth;
      const threshold = thresholdOf({ baseline, tokens, requests: index + 2 });
      expect(threshold).toBeGreaterThanOrEqual(Math.max(AUTO_BOUNDS.lowest, baseline + GROWTH_MIN));
      expect(threshold).toBeLessThanOrEqual(AUTO_BOUNDS.highest);
      if (wasDue) expect(tokens).toBeGreaterThanOrEqual(threshold);
      wasDue = tokens >= threshold;
    }
  });
  fc.assert(property, { seed: 22, numRuns: 500 });
});
