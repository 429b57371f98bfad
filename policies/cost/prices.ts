import { LIST_PRICES, type Price, priceFrom, US_ONLY_FACTOR } from "./price-list.ts";
import type { Billing, Tokens } from "./request.ts";

export type PriceOverrides = Readonly<Record<string, Partial<Price>>>;

/** A model's id without a provider's wrapping, a date or a window. */
export function modelName(id: string): string {
  return id
    .trim()
    .toLowerCase()
    .replace(/^(.*\/)?([a-z-]+\.)?(anthropic\.)?(?=claude-)/, "")
    .replace(/([-@]\d{8}|-latest)?(-v\d+(:\d+)?)?(\[\w+\])?$/, "");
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
      const implied = priceFrom(input, listed && listed.cacheRead / listed.input);
      this.byName.set(modelName(id), { ...listed, ...implied, ...override });
    }
  }

  of(id: string): Price | null {
    if (!this.byId.has(id)) this.byId.set(id, this.byName.get(modelName(id)) ?? null);
    return this.byId.get(id) ?? null;
  }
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
  const factor = ((billing.fast ? (price.fast ?? 1) : 1) * (billing.usOnly ? US_ONLY_FACTOR : 1)) / 1e6;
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
