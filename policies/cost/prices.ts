import { LIST_PRICES, type Price, priceFrom, REGIONAL_FACTOR } from "./price-list.ts";
import type { Billing, Tokens } from "./request.ts";

export type PriceOverrides = Readonly<Record<string, Partial<Price>>>;

/** What providers and gateways put after a model's name: a date, a revision, a window or a mode. */
const ENDING = /(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|[-@]latest|@default|-v\d+|:\w+|-thinking|-1m|\[\w+\])+$/;
/** The family can stand before its version or after it. */
const FAMILY_AND_VERSION = /claude[-_ ](?:([a-z]+)[-_ ](\d)(?:[-_.](\d))?|(\d)(?:[-_.](\d))?[-_ ]([a-z]+))$/;

/** A model's id as the price list spells it. */
export function modelName(id: string): string {
  const bare = id.trim().toLowerCase().replace(ENDING, "");
  const [, first, major, minor, majorFirst, minorFirst, last] = FAMILY_AND_VERSION.exec(bare) ?? [];
  if (!first && !last) return bare.replace(/^(.*\/)?([a-z-]+\.){0,2}(?=claude-|gpt-)/, "");
  return `claude-${first ?? last}-${major ?? majorFirst}-${minor ?? minorFirst ?? 0}`.replace(/-0$/, "");
}

/** Names match whole: a new `claude-opus-5-7` is unknown, as its reads may cost a fraction of `claude-opus-5`'s. */
export class Prices {
  private readonly byName = new Map(Object.entries(LIST_PRICES));
  private readonly byId = new Map<string, Price | null>();

  constructor(readonly overrides: PriceOverrides = {}) {
    for (const [id, override] of Object.entries(overrides)) {
      const listed = this.byName.get(modelName(id));
      const input = override.input ?? listed?.input;
      if (input === undefined) continue;
      const implied = listed ? scaled(listed, input / listed.input) : priceFrom(input);
      this.byName.set(modelName(id), { ...listed, ...implied, ...override });
    }
  }

  of(id: string): Price | null {
    if (!this.byId.has(id)) this.byId.set(id, this.byName.get(modelName(id)) ?? null);
    return this.byId.get(id) ?? null;
  }
}

function scaled({ input, output, cacheRead, cacheWrite5m, cacheWrite1h }: Price, factor: number): Price {
  return {
    ...{ input: input * factor, output: output * factor, cacheRead: cacheRead * factor },
    ...{ cacheWrite5m: cacheWrite5m * factor, cacheWrite1h: cacheWrite1h * factor },
  };
}

/** Dollars for one token of each kind. */
export interface Rates {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

/** What a request pays, or would at another context size. Writes are at its own mix of the two lifetimes. */
export function ratesOf(price: Price, billing: Billing, context: number): Rates {
  const tier = billing.fast ? price.fast : billing.otherTier && price[billing.otherTier];
  const factor = ((tier ?? 1) * (billing.isRegional ? (price.regional ?? REGIONAL_FACTOR) : 1)) / 1e6;
  const long = price.long && context > price.long.above ? price.long : null;
  const prompt = factor * (long?.input ?? 1);
  return {
    input: prompt * price.input,
    cacheWrite: prompt * (price.cacheWrite5m + billing.hourShare * (price.cacheWrite1h - price.cacheWrite5m)),
    cacheRead: prompt * price.cacheRead,
    output: factor * (long?.output ?? 1) * price.output,
  };
}

export function costOf(tokens: Tokens, rates: Rates): number {
  return (
    tokens.input * rates.input +
    tokens.cacheWrite * rates.cacheWrite +
    tokens.cacheRead * rates.cacheRead +
    tokens.output * rates.output
  );
}
