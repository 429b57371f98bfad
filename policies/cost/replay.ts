import { costOf, ratesOf } from "./prices.ts";
import type { SampledRequest, SampledSession } from "./sample.ts";

/** How a context is made small again: by our rotation, or by the agent's compaction. */
export interface Shrinking {
  /** The context after a reset in mid-turn, with what is read again. */
  baseline: number;
  /** How much smaller it is after one at a turn's end. */
  sparedAtTurnEnd: number;
  /** Requests at full context, and the tokens that they write. */
  requests: number;
  outputTokens: number;
  /** Of that output and of caching `baseline`, in units of one base input token. */
  cost: number;
}

/** The time between two requests. */
export interface Gap {
  /** The request before it, its time from the session's start, and its size in the replay. */
  request: SampledRequest;
  at: number;
  context: number;
  /** Infinite after the last request. A policy that could run live looks at this only to see what came first. */
  ms: number;
}

export interface Decision {
  /** A memo or summary is written this long into the gap, if any. */
  memoAfterMs: number | null;
  /** `stalled`: the turn had not ended, but had stood still until its cache did. */
  reset: "at-once" | "stalled" | null;
}

/** Made anew for each session, and asked at each gap in order. */
export type Policy = (gap: Gap) => Decision | null;

export interface Replayed {
  usd: number;
  resets: number;
  /** In a turn that was at work. */
  midTurnResets: number;
  stalledTurnResets: number;
}

/** A session's context and cost, request by request, with the resets that it is told of. */
export class Replay {
  usd = 0;
  context = 0;
  private recorded = 0;
  /** Something has made sure that the next request finds a warm cache. */
  private warmth: "renewed" | "reset" | null = null;

  constructor(private readonly shrinking: Shrinking) {}

  /** It keeps its growth, its output and its price. One that found the cache cold does so again, unless that was renewed. */
  pay(request: SampledRequest): void {
    const isSaved = this.warmth === "reset" || (this.warmth === "renewed" && request.miss === "idle");
    const growth = request.context - this.recorded;
    // Where the real context fell, a smaller one has nothing to give up, and is not written again either.
    const isSpared = growth < 0 && this.context < request.context;
    const context = growth < 0 ? Math.min(this.context, request.context) : this.context + growth;
    const added = request.miss ? Math.max(0, growth) : isSpared ? 0 : request.input + request.cacheWrite;
    const isCold = request.miss !== null && !isSaved;
    const cacheRead = isCold ? Math.min(request.cacheRead, context) : Math.max(0, context - added);
    const input = Math.min(request.input, context - cacheRead);
    const tokens = { cacheRead, input, cacheWrite: context - cacheRead - input, output: request.output };
    this.usd += costOf(tokens, ratesOf(request.price, request, context));
    this.context = context;
    this.recorded = request.context;
    this.warmth = null;
  }

  /** What the memo after `request` costs. */
  memoUsd(request: SampledRequest, isWarm: boolean): number {
    const { requests, outputTokens } = this.shrinking;
    const rates = ratesOf(request.price, request, this.context);
    const coldExtra = isWarm ? 0 : Math.min(1, requests) * (rates.input - rates.cacheRead);
    return this.context * (requests * rates.cacheRead + coldExtra) + outputTokens * rates.output;
  }

  renew(): void {
    this.warmth = "renewed";
  }

  /** Pays for the new context after `request`, but not for its memo. */
  reset(request: SampledRequest): void {
    const { baseline, sparedAtTurnEnd, cost, outputTokens } = this.shrinking;
    const spared = request.endsTurn ? sparedAtTurnEnd : 0;
    const rates = ratesOf(request.price, request, baseline);
    this.usd += cost * rates.input - outputTokens * rates.output - spared * rates.cacheWrite;
    this.context = baseline - spared;
    this.recorded = request.context;
    this.warmth = "reset";
  }
}

/** What a session's requests would have cost under a policy. */
export function replay({ requests }: SampledSession, policy: Policy, shrinking: Shrinking): Replayed {
  const run = new Replay(shrinking);
  const counts = { resets: 0, midTurnResets: 0, stalledTurnResets: 0 };
  let at = 0;
  for (let index = 0; index < requests.length; index++) {
    const [request, next] = [requests[index] as SampledRequest, requests[index + 1]];
    const ms = next?.gapMs ?? Infinity;
    at += request.gapMs;
    run.pay(request);
    const decision = policy({ request, at, context: run.context, ms });
    if (!decision) continue;
    const { memoAfterMs, reset } = decision;
    if (memoAfterMs !== null) run.usd += run.memoUsd(request, memoAfterMs < ms || !next?.miss);
    if (memoAfterMs !== null && ms - memoAfterMs < (request.lifetimeMs ?? 0)) run.renew();
    // The memo after a session's last request is paid for, and its new context is never used.
    if (!reset || !next) continue;
    run.reset(request);
    counts.resets += 1;
    if (!request.endsTurn) counts[reset === "stalled" ? "stalledTurnResets" : "midTurnResets"] += 1;
  }
  return { usd: run.usd, ...counts };
}

export function reallySpent({ requests, handoffs }: SampledSession): number {
  return requests.reduce(
    (sum, request) => sum + costOf(request, ratesOf(request.price, request, request.context)),
    handoffsUsd(handoffs),
  );
}

export function handoffsUsd(handoffs: SampledSession["handoffs"]): number {
  return handoffs.reduce((sum, { usd }) => sum + usd, 0);
}
