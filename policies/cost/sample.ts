import { CacheWatch } from "./misses.ts";
import type { Price } from "./price-list.ts";
import { costOf, modelName, type Prices, ratesOf } from "./prices.ts";
import { type ApiRequest, type Billing, MAIN, type Tokens } from "./request.ts";

/** One request of a main conversation, with only what fitting and replaying need, as millions may be held. */
export interface SampledRequest extends Tokens, Billing {
  context: number;
  price: Price;
  /** Since the previous request; 0 where unknown. */
  gapMs: number;
  /** It missed the cache, and would have at any context size. */
  cold: boolean;
  afterCompaction: boolean;
}

export interface SampledSession {
  /** The model of most of its requests. */
  model: string;
  requests: SampledRequest[];
  /** Its first request opened a context: it is not the rest of a fork. */
  isWhole: boolean;
  /** It began with the memo of one of our rotations. */
  followsRotation: boolean;
  /** What the handoff took, if one of our rotations ended it. Those requests are not in `requests`. */
  handoff: { requests: number; outputTokens: number; usd: number } | null;
}

/** What our own history says of a session. */
export interface SessionHistory {
  followsRotation: boolean;
  /** When it was asked for the memo with which it ended. */
  askedAt: number | null;
}

/** Collects the main conversations that `tune` works on. */
export class Sample {
  readonly unpricedModels = new Set<string>();
  private readonly collected: { session: SampledSession; models: Map<string, number> }[] = [];

  constructor(private readonly prices: Prices) {}

  /** Gives the function that takes the session's requests, in order. */
  openSession({ followsRotation, askedAt }: SessionHistory): (request: ApiRequest, isCopy: boolean) => void {
    const session: SampledSession = { model: "", requests: [], isWhole: true, followsRotation, handoff: null };
    const models = new Map<string, number>();
    const cache = new CacheWatch();
    let previousAt: number | null = null;
    this.collected.push({ session, models });
    return (request, isCopy) => {
      if (request.conversation !== MAIN) return;
      const { at, context, input, cacheRead, cacheWrite, output, hourShare, fast, usOnly, afterCompaction } = request;
      const miss = cache.next(request);
      const price = this.prices.of(request.model);
      const gapMs = at !== null && previousAt !== null ? Math.max(0, at - previousAt) : 0;
      previousAt = at;
      if (!price) this.unpricedModels.add(request.model);
      if (!price || isCopy) session.isWhole &&= session.requests.length > 0;
      else if (askedAt !== null && at !== null && at > askedAt) {
        session.handoff ??= { requests: 0, outputTokens: 0, usd: 0 };
        session.handoff.requests += 1;
        session.handoff.outputTokens += output;
        session.handoff.usd += costOf(request, ratesOf(price, request, context));
      } else {
        const cold = miss !== null && miss.cause !== "compaction";
        session.requests.push({
          context,
          input,
          cacheRead,
          cacheWrite,
          output,
          hourShare,
          fast,
          usOnly,
          afterCompaction,
          price,
          gapMs,
          cold,
        });
        models.set(request.model, (models.get(request.model) ?? 0) + 1);
      }
    };
  }

  sessions(): SampledSession[] {
    return this.collected.flatMap(({ session, models }) => {
      const [most] = [...models].sort((one, other) => other[1] - one[1]);
      return most ? [{ ...session, model: modelName(most[0]) }] : [];
    });
  }
}
