import { LIFETIMES_MS } from "../model/cache.ts";
import { CacheWatch } from "./misses.ts";
import type { Price } from "./price-list.ts";
import type { Prices } from "./prices.ts";
import { costOf, modelName, ratesOf } from "./prices.ts";
import type { ApiRequest, Billing, Tokens } from "./request.ts";
import { MAIN } from "./request.ts";

/** One request of a main conversation, with only what fitting and replaying need, as millions may be held. */
export interface SampledRequest extends Tokens, Billing {
  context: number;
  price: Price;
  /** Since the previous request; 0 where unknown. */
  gapMs: number;
  /** Why it missed the cache, if it would have at any context size. */
  miss: "idle" | "other" | null;
  /** Of the cache that it left. Null while no request has written one. */
  lifetimeMs: number | null;
  endsTurn: boolean;
  /** What began the context that it is the first request of, if it is. */
  opens: "session" | "rotation" | "compaction" | null;
}

export interface SampledSession {
  /** The model of most of its requests. */
  model: string;
  requests: SampledRequest[];
  /** What each of our memos took. Those requests are not in `requests`. */
  handoffs: { requests: number; outputTokens: number; usd: number }[];
}

/** What our own history says of a session. */
export interface SessionHistory {
  followsRotation: boolean;
  /** When it was asked for the memo with which it ended. */
  askedAt: number | null;
  /** When it was rotated in place. */
  swapsAt: readonly number[];
}

/** Collects the main conversations that `tune` works on. */
export class Sample {
  readonly unpricedModels = new Set<string>();
  private readonly collected: { session: SampledSession; models: Map<string, number> }[] = [];

  constructor(private readonly prices: Prices) {}

  /** Gives the function that takes the session's requests, in order. */
  openSession({ followsRotation, askedAt, swapsAt }: SessionHistory): (request: ApiRequest, isCopy: boolean) => void {
    const session: SampledSession = { model: "", requests: [], handoffs: [] };
    const models = new Map<string, number>();
    const cache = new CacheWatch();
    const asked = { requests: 0, outputTokens: 0, usd: 0 };
    let previous: ApiRequest | null = null;
    let lifetimeMs: number | null = null;
    this.collected.push({ session, models });
    return (request, isCopy) => {
      const isFork = request.isMemo && request.conversation === null;
      if (request.isCacheImplicit || (request.conversation !== MAIN && !isFork)) return;
      const { at, context, input, cacheRead, cacheWrite, output, hourShare, fast, isRegional, endsTurn } = request;
      const [before, cause] = [previous, cache.next(request)?.cause];
      const price = this.prices.of(request.model);
      previous = request;
      if (cacheWrite > 0) lifetimeMs = LIFETIMES_MS[hourShare >= 0.5 ? "1h" : "5m"];
      if (!price) this.unpricedModels.add(request.model);
      if (!price || isCopy) return;
      if (isFork || (askedAt !== null && at !== null && at > askedAt)) {
        const handoff = isFork ? { requests: 0, outputTokens: 0, usd: 0 } : asked;
        if (handoff.requests++ === 0) session.handoffs.push(handoff);
        handoff.outputTokens += output;
        handoff.usd += costOf(request, ratesOf(price, request, context));
        return;
      }
      const isSwap = (time: number): boolean => time >= (before?.at ?? 0) && time <= (at ?? 0);
      const reset = request.afterCompaction ? (swapsAt.some(isSwap) ? "rotation" : "compaction") : null;
      session.requests.push({
        context,
        input,
        cacheRead,
        cacheWrite,
        output,
        hourShare,
        fast,
        isRegional,
        price,
        lifetimeMs,
        endsTurn,
        gapMs: at && before?.at ? Math.max(0, at - before.at) : 0,
        miss: !cause || cause === "compaction" ? null : cause.startsWith("idle") ? "idle" : "other",
        opens: before ? reset : followsRotation ? "rotation" : "session",
      });
      models.set(request.model, (models.get(request.model) ?? 0) + 1);
    };
  }

  sessions(): SampledSession[] {
    return this.collected.flatMap(({ session, models }) => {
      const [most] = [...models].sort((one, other) => other[1] - one[1]);
      return most ? [{ ...session, model: modelName(most[0]) }] : [];
    });
  }
}

/** The same session, had its cache had this lifetime. */
export function withLifetime(session: SampledSession, lifetime: keyof typeof LIFETIMES_MS): SampledSession {
  const lifetimeMs = LIFETIMES_MS[lifetime];
  const requests = session.requests.map((request, index): SampledRequest => {
    const before = session.requests[index - 1];
    const changed = { ...request, lifetimeMs, hourShare: Number(lifetime === "1h") };
    if (!before || before.lifetimeMs === lifetimeMs || request.miss === "other") return changed;
    const miss = request.gapMs > lifetimeMs ? "idle" : null;
    if (miss === request.miss) return changed;
    const prompt = request.cacheRead + request.cacheWrite;
    const cacheRead = miss ? 0 : Math.min(prompt, before.context);
    return { ...changed, miss, cacheRead, cacheWrite: prompt - cacheRead };
  });
  return { ...session, requests };
}
