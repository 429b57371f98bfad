/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  /** The factors for fast mode and the other service tiers, where a model has them. */
  fast?: number;
  flex?: number;
  ultrafast?: number;
  /** The factor for a regional endpoint, where it is not the usual one. */
  regional?: number;
  /** Factors for the whole of a request whose prompt is larger. */
  long?: { above: number; input: number; output: number };
}

/** When these list prices were gathered, from https://platform.claude.com/docs/en/about-claude/pricing. OpenAI's
 * are those of LiteLLM's price list. */
export const PRICES_DATE = "2026-12-25";
export const REGIONAL_FACTOR = 1.1;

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

function gpt(input: number, cacheRead: number, output: number, writeMultiplier = 1): Price {
  const write = input * writeMultiplier;
  const long = { above: 272_000, input: 2, output: 1.5 };
  return { input, output, cacheRead, cacheWrite5m: write, cacheWrite1h: write, long };
}

const FAST_AND_FLEX = { fast: 2, flex: 0.5 };
const SONNET_1M_BETA = { above: 200_000, input: 2, output: 1.5 };

export const LIST_PRICES: Readonly<Record<string, Price>> = {
  "claude-fable-5-2": { ...priceFrom(8, 0.025), fast: 2 },
  "claude-mythos-5-2": priceFrom(8, 0.025),
  "claude-fable-5-1": priceFrom(10, 0.025),
  "claude-mythos-5-1": priceFrom(10, 0.025),
  "claude-fable-5": priceFrom(10),
  "claude-mythos-5": priceFrom(10),
  "claude-opus-5-6": { ...priceFrom(4, 0.05), fast: 2 },
  "claude-opus-5-5": { ...priceFrom(4, 0.05), fast: 2 },
  "claude-opus-5": { ...priceFrom(5), fast: 2 },
  "claude-opus-4-8": { ...priceFrom(5), fast: 2 },
  "claude-opus-4-7": priceFrom(5),
  "claude-opus-4-6": { ...priceFrom(5), fast: 6 },
  "claude-opus-4-5": priceFrom(5),
  "claude-opus-4-1": { ...priceFrom(15), regional: 1 },
  "claude-opus-4": { ...priceFrom(15), regional: 1 },
  // Its cache prices are unconfirmed, and taken from its predecessor.
  "claude-sonnet-5-6": priceFrom(2, 0.05),
  "claude-sonnet-5-5": priceFrom(2, 0.05),
  "claude-sonnet-5": priceFrom(2),
  "claude-sonnet-4-6": priceFrom(3),
  "claude-sonnet-4-5": { ...priceFrom(3), long: SONNET_1M_BETA },
  "claude-sonnet-4": { ...priceFrom(3), long: SONNET_1M_BETA, regional: 1 },
  "claude-sonnet-3-7": { ...priceFrom(3), regional: 1 },
  "claude-haiku-5-5": { ...priceFrom(0.1), long: { above: 100_000, input: 5, output: 5 } },
  "claude-haiku-4-5": priceFrom(1),
  "claude-haiku-3-5": { ...priceFrom(0.8), regional: 1 },
  "gpt-6.3-astra": { ...gpt(8, 0.4, 40, 1.25), fast: 2 },
  "gpt-6.2-astra": { ...gpt(8, 0.4, 40, 1.25), fast: 2, ultrafast: 3 },
  "gpt-6.2-sol": { ...gpt(2, 0.1, 10, 1.25), fast: 2, ultrafast: 3 },
  "gpt-6.1-sol": { ...gpt(2, 0.1, 10, 1.25), ...FAST_AND_FLEX, ultrafast: 6 },
  "gpt-6.1-terra": { ...gpt(1, 0.05, 5, 1.25), ...FAST_AND_FLEX },
  "gpt-6-astra": { ...gpt(10, 1, 50, 1.25), ...FAST_AND_FLEX, ultrafast: 6 },
  "gpt-6-sol": { ...gpt(2, 0.2, 10, 1.25), ...FAST_AND_FLEX },
  "gpt-6-luna": { ...gpt(0.1, 0.01, 0.5, 1.25), ...FAST_AND_FLEX },
  "gpt-5.6": { ...gpt(5, 0.5, 30, 1.25), ...FAST_AND_FLEX },
  "gpt-5.6-sol": { ...gpt(5, 0.5, 30, 1.25), ...FAST_AND_FLEX },
  "gpt-5.6-terra": { ...gpt(2, 0.2, 12, 1.25), ...FAST_AND_FLEX },
  "gpt-5.6-luna": { ...gpt(0.2, 0.02, 1.2, 1.25), ...FAST_AND_FLEX },
  "gpt-5.5": { ...gpt(5, 0.5, 30), fast: 2.5, flex: 0.5 },
  "gpt-5.4": { ...gpt(2.5, 0.25, 15), ...FAST_AND_FLEX },
  "gpt-5.4-mini": { ...gpt(0.75, 0.075, 4.5), ...FAST_AND_FLEX },
  "gpt-5.3-codex": { ...gpt(1.75, 0.175, 14), fast: 2 },
  "gpt-5.2-codex": gpt(1.75, 0.175, 14),
  "gpt-5.2": { ...gpt(1.75, 0.175, 14), ...FAST_AND_FLEX },
  "gpt-5.1-codex-max": gpt(1.25, 0.125, 10),
  "gpt-5.1-codex": gpt(1.25, 0.125, 10),
  "gpt-5.1": { ...gpt(1.25, 0.125, 10), ...FAST_AND_FLEX },
  "gpt-5-codex": gpt(1.25, 0.125, 10),
  "gpt-5": { ...gpt(1.25, 0.125, 10), ...FAST_AND_FLEX },
  "gpt-5.1-codex-mini": gpt(0.25, 0.025, 2),
  "gpt-5-mini": { ...gpt(0.25, 0.025, 2), fast: 1.8, flex: 0.5 },
};
