import { costOf, ratesOf } from "./prices.ts";
import type { SampledSession } from "./sample.ts";

/** How a context is made small again: by our rotation, or by the agent's compaction. */
export interface Shrinking {
  baseline: number;
  /** Requests at full context. */
  requests: number;
  /** In units of one base input token. */
  cost: number;
}

export interface Replayed {
  usd: number;
  shrinks: number;
}

/**
 * What a session's requests would have cost had its context been shrunk at `threshold`. Each keeps its growth, its
 * output and its price, and one that found the cache cold finds it cold again.
 */
export function replay({ requests }: SampledSession, threshold: number, shrinking: Shrinking): Replayed {
  const replayed = { usd: 0, shrinks: 0 };
  let context = 0;
  let previous = 0;
  for (const request of requests) {
    if (context >= threshold) {
      const rates = ratesOf(request.price, request, context);
      replayed.usd += shrinking.requests * context * rates.cacheRead;
      replayed.usd += shrinking.cost * ratesOf(request.price, request, shrinking.baseline).input;
      replayed.shrinks += 1;
      context = shrinking.baseline;
    }
    const fell = request.context < previous;
    // Where the real context fell, a smaller one has nothing to give up, and is not written again either.
    const isSpared = fell && context < request.context && !request.cold;
    context = fell ? Math.min(context, request.context) : context + request.context - previous;
    previous = request.context;
    const uncached = isSpared ? 0 : request.input + request.cacheWrite;
    const cached = Math.max(0, context - uncached);
    const cacheRead = request.cold ? Math.min(request.cacheRead, context) : cached;
    const input = Math.min(request.input, context - cacheRead);
    const tokens = { cacheRead, input, cacheWrite: context - cacheRead - input, output: request.output };
    replayed.usd += costOf(tokens, ratesOf(request.price, request, context));
  }
  return replayed;
}

export function reallySpent({ requests, handoff }: SampledSession): number {
  return requests.reduce(
    (sum, request) => sum + costOf(request, ratesOf(request.price, request, request.context)),
    handoff?.usd ?? 0,
  );
}
