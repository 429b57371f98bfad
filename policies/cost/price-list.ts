/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  /** The factor for fast mode, where there is one. */
  fast?: number;
  /** Factors for the whole of a request whose prompt is larger. */
  long?: { above: number; input: number; output: number };
}

/** When these list prices were gathered, from https://platform.claude.com/docs/en/about-claude/pricing. */
export const PRICES_DATE = "2026-12-25";
export const US_ONLY_FACTOR = 1.1;

/** Every model has the same multipliers for output and writes; only reads differ. */
export function priceFrom(input: number, readMultiplier = 0.1): Price {
  return {
    input,
    output: input * 5,
    cacheRead: input * readMultiplier,
    cacheWrite5m: input * 1.25,
    cacheWrite1h: input * 2,
  };
}

const SONNET_1M_BETA = { above: 200_000, input: 2, output: 1.5 };

export const LIST_PRICES: Readonly<Record<string, Price>> = {
  "claude-fable-5-2": priceFrom(8, 0.025),
  "claude-mythos-5-2": priceFrom(8, 0.025),
  "claude-fable-5-1": priceFrom(10, 0.025),
  "claude-mythos-5-1": priceFrom(10, 0.025),
  "claude-fable-5": priceFrom(10),
  "claude-mythos-5": priceFrom(10),
  "claude-opus-5-6": priceFrom(4, 0.05),
  "claude-opus-5-5": { ...priceFrom(4, 0.05), fast: 2 },
  "claude-opus-5": { ...priceFrom(5), fast: 2 },
  "claude-opus-4-8": { ...priceFrom(5), fast: 2 },
  "claude-opus-4-7": priceFrom(5),
  "claude-opus-4-6": priceFrom(5),
  "claude-opus-4-5": priceFrom(5),
  "claude-opus-4-1": priceFrom(15),
  // Its cache prices are unconfirmed, and taken from its predecessor.
  "claude-sonnet-5-6": priceFrom(2, 0.05),
  "claude-sonnet-5-5": priceFrom(2, 0.05),
  "claude-sonnet-5": priceFrom(2),
  "claude-sonnet-4-6": priceFrom(3),
  "claude-sonnet-4-5": { ...priceFrom(3), long: SONNET_1M_BETA },
  "claude-sonnet-4": { ...priceFrom(3), long: SONNET_1M_BETA },
  "claude-haiku-5-5": { ...priceFrom(0.1), long: { above: 100_000, input: 5, output: 5 } },
  "claude-haiku-4-5": priceFrom(1),
};
