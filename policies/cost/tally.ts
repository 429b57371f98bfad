import type { Rates } from "./prices.ts";
import { TOKEN_KINDS, type Tokens } from "./request.ts";

/** A sum of requests. Those of a model with no price are counted, and leave the cost unknown. */
export class Tally {
  requests = 0;
  unpricedRequests = 0;
  readonly tokens: Tokens = { cacheRead: 0, cacheWrite: 0, input: 0, output: 0 };
  readonly usd: Tokens = { cacheRead: 0, cacheWrite: 0, input: 0, output: 0 };

  add(counts: Tokens, rates: Rates | null): void {
    const { tokens, usd } = this;
    this.requests += 1;
    tokens.cacheRead += counts.cacheRead;
    tokens.cacheWrite += counts.cacheWrite;
    tokens.input += counts.input;
    tokens.output += counts.output;
    if (!rates) {
      this.unpricedRequests += 1;
      return;
    }
    usd.cacheRead += counts.cacheRead * rates.cacheRead;
    usd.cacheWrite += counts.cacheWrite * rates.cacheWrite;
    usd.input += counts.input * rates.input;
    usd.output += counts.output * rates.output;
  }

  include({ requests, unpricedRequests, tokens, usd }: Tally): void {
    this.requests += requests;
    this.unpricedRequests += unpricedRequests;
    for (const kind of TOKEN_KINDS) {
      this.tokens[kind] += tokens[kind];
      this.usd[kind] += usd[kind];
    }
  }

  get pricedUsd(): number {
    return TOKEN_KINDS.reduce((sum, kind) => sum + this.usd[kind], 0);
  }
}

/** The entry for a key, made on first use. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  const found = map.get(key);
  if (found !== undefined && found !== null) return found;
  const value = make();
  map.set(key, value);
  return value;
}
