import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { requestsIn } from "../../orchestrator/agents/claude/usage-rows.ts";
import { hindsightOf } from "../../policies/cost/hindsight.ts";
import { cheapestThreshold, costPerRequest } from "../../policies/cost/model.ts";
import { Prices, ratesOf } from "../../policies/cost/prices.ts";
import { reallySpent, replay } from "../../policies/cost/replay.ts";
import { rotating } from "../../policies/cost/replayed-policies.ts";
import { MAIN } from "../../policies/cost/request.ts";
import { Sample } from "../../policies/cost/sample.ts";
import { estimatedSavingUsd } from "../../policies/cost/saving.ts";
import { evenSession, usageRow } from "../support/transcript.js";

const options = { seed: 6, numRuns: 200 };

test("no threshold is cheaper than the closed form's", () => {
  const inputs = fc.record({
    baseline: fc.integer({ min: 5000, max: 200_000 }),
    growth: fc.integer({ min: 100, max: 10_000 }),
    read: fc.constantFrom(0.025, 0.05, 0.1),
    write: fc.constantFrom(1.25, 2),
    handoffRequests: fc.integer({ min: 1, max: 12 }),
    restartCost: fc.integer({ min: 0, max: 500_000 }),
  });
  const property = fc.property(inputs, fc.integer({ min: 1, max: 900_000 }), (model, above) => {
    expect(costPerRequest(model, model.baseline + above)).toBeGreaterThanOrEqual(
      costPerRequest(model, cheapestThreshold(model)) - 1e-6,
    );
  });
  fc.assert(property, options);
});

describe("prices", () => {
  const prices = new Prices();
  test.each([
    ["claude-fable-5", 1],
    ["claude-fable-5-2", 0.2],
    ["claude-opus-5-5[1m]", 0.2],
    ["claude-haiku-4-5-20251001", 0.1],
    ["us.anthropic.claude-opus-4-6-v1", 0.5],
    ["anthropic.claude-sonnet-4-5-20250929-v1:0", 0.3],
    ["claude-opus-4-5@20251101", 0.5],
    ["anthropic/claude-opus-4.6", 0.5],
    ["openrouter/anthropic/claude-3.7-sonnet:thinking", 0.3],
    ["anthropic--claude-4.5-haiku", 0.1],
    ["databricks-claude-sonnet-4-6", 0.3],
    ["claude-opus-4-20250514", 1.5],
    ["claude-opus-4-0", 1.5],
    ["claude-3-5-haiku-latest", 0.08],
    ["openai/gpt-5.2-2025-12-11", 0.175],
  ])("%s reads at $%d", (id, dollars) => expect(prices.of(id).cacheRead).toBeCloseTo(dollars));

  test.each(["claude-opus-5-7", "claude-fable-55", "gpt-9", "anthropic/claude-opus-4.9", "constructor", "__proto__"])(
    "%s has no price",
    (id) => {
      expect(prices.of(id)).toBeNull();
    },
  );

  test("a new input price keeps the model's multipliers, unless they are set too", () => {
    expect(new Prices({ "claude-fable-5-2": { input: 4, output: 1 } }).of("claude-fable-5-2")).toMatchObject({
      cacheRead: 0.1,
      cacheWrite1h: 8,
      output: 1,
    });
  });

  test("long prompts, fast mode and US-only inference multiply the rates", () => {
    const input = (id, billing, context) => ratesOf(prices.of(id), { hourShare: 0, ...billing }, context).input * 1e6;
    expect(input("claude-haiku-5-5", {}, 100_000)).toBeCloseTo(0.1);
    expect(input("claude-haiku-5-5", {}, 100_001)).toBeCloseTo(0.5);
    expect(input("claude-opus-5-5", { fast: true, isRegional: true }, 900_000)).toBeCloseTo(8.8);
    expect([input("claude-opus-5-6", { fast: true }, 0), input("claude-fable-5-2", { fast: true }, 0)]).toEqual([
      8, 16,
    ]);
    expect(input("claude-opus-4-1", { isRegional: true }, 0)).toBeCloseTo(15);
  });
});

describe("replay", () => {
  const rotation = { baseline: 50_000, sparedAtTurnEnd: 0, requests: 1, outputTokens: 2000, cost: 110_000 };
  const at = (threshold, session, early = false) =>
    replay(session, rotating({ threshold, early, maxRotations: 3 }, rotation), rotation);
  function sessionOf(rows) {
    const sample = new Sample(new Prices());
    const take = sample.openSession({ followsRotation: false, askedAt: null, swapsAt: [] });
    for (const row of rows) take(requestsIn(row, { conversation: MAIN })[0].request, false);
    return sample.sessions()[0];
  }

  test("with no rotation it costs what was really spent, whatever the session did", () => {
    const count = fc.integer({ min: 1, max: 400_000 });
    const step = fc.record({ read: count, write: count, input: count, output: count, hour: fc.boolean() });
    const property = fc.property(fc.array(step, { minLength: 1 }), (steps) => {
      const session = sessionOf(steps.map((counts, index) => usageRow(`m${index}`, counts)));
      expect(at(Infinity, session).usd).toBeCloseTo(reallySpent(session), 6);
    });
    fc.assert(property, options);
  });

  test("a long, even session costs what the formula says", () => {
    const session = sessionOf(evenSession("m", 6000, { first: 50_000, output: 0 }));
    const inputs = { baseline: 50_000, growth: 1000, read: 0.1, write: 2, handoffRequests: 1, restartCost: 110_000 };
    for (const threshold of [100_000, 200_000, 350_000]) {
      const perRequest = at(threshold, session).usd / 6000 / 5e-6;
      expect(perRequest / costPerRequest(inputs, threshold)).toBeCloseTo(1, 1);
    }
  });

  test("a return to a cold cache writes the smaller context again", () => {
    const rows = evenSession("m", 100);
    const withReturn = (last) => at(100_000, sessionOf([...rows, usageRow("back", { minute: 600, ...last })])).usd;
    // Rotated at 100k back to 50k, it has grown to 79k: that is written at $10 instead of read at $0.50.
    expect(withReturn({ write: 130_000 }) - withReturn({ read: 129_000, write: 1000 })).toBeCloseTo(0.079 * 9.5);
  });

  // At $5: a read of 150k is $0.075, the memo's output $0.05, the restart $0.55, and writing 1k $0.01.
  test.each([
    [50, 0, 0.075 + 0.01],
    [100, 0, 0.075 + 0.05 + 0.075 + 0.01],
    [112, 1, 0.075 + 0.55 + 0.025 + 0.01],
  ])("a return after %i minutes finds %i resets, and has its price", (minute, resets, usd) => {
    const first = usageRow("a", { write: 30_000 });
    const idle = usageRow("b", { read: 30_000, write: 120_000 });
    idle.message.stop_reason = "end_turn";
    const back = usageRow("c", { minute, ...(minute > 60 ? { write: 151_000 } : { read: 150_000, write: 1000 }) });
    const session = sessionOf([first, idle, back, usageRow("d", { minute, write: 1 })]);
    const replayed = at(300_000, session, true);
    expect(replayed).toMatchObject({ resets, midTurnResets: 0, usd: expect.closeTo(0.3 + 1.215 + usd, 3) });
  });

  test("hindsight finds the cheapest of all ways to place two resets", () => {
    const step = fc.record({ growth: fc.integer({ min: 1, max: 90_000 }), isCold: fc.boolean() });
    const property = fc.property(fc.array(step, { minLength: 3, maxLength: 8 }), (steps) => {
      let [size, minute] = [0, 0];
      const session = sessionOf(
        steps.map(({ growth, isCold }, index) => {
          [size, minute] = [size + growth, minute + (isCold ? 200 : 1)];
          return usageRow(`m${index}`, { minute, read: isCold ? 0 : size - growth, write: isCold ? size : growth });
        }),
      );
      const resettingAfter = (...chosen) => {
        const policy = ({ request }) => (chosen.includes(request) ? { memoAfterMs: 0, reset: "at-once" } : null);
        return replay(session, policy, rotation).usd;
      };
      const places = session.requests.slice(0, -1);
      const costs = places.flatMap((one, index) => places.slice(0, index).map((other) => resettingAfter(one, other)));
      expect(hindsightOf(session, rotation, 2, 8).byResets[2].usd).toBeCloseTo(Math.min(...costs), 6);
    });
    fc.assert(property, options);
  });
});

describe("the estimated saving", () => {
  const rotation = {
    trigger: "threshold",
    model: "claude-opus-4-8",
    baselineBefore: 30_000,
    tokensBefore: 150_000,
    requestsBefore: 100,
    compactsAt: 360_000,
  };
  const saving = (change) => estimatedSavingUsd({ ...rotation, ...change }, new Prices());

  // Per request: with B = 47,500 and g = 1,025: reads 20,375 against 9,875; restarts 149,500/312.5k against 128,500/102.5k.
  test("is the model's difference over the context's requests", () =>
    expect(saving({})).toBeCloseTo(100 * (10_500 + 490.36 - 1285) * 5e-6));
  test("is a loss for a rotation that came far too early", () =>
    expect(saving({ tokensBefore: 55_000, requestsBefore: 3 })).toBeLessThan(0));
  test.each([{ model: "other" }, { trigger: "person" }, { compactsAt: null }])("is not made up for %j", (change) => {
    expect(saving(change)).toBeNull();
  });
});
