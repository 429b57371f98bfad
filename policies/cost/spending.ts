import { CacheWatch, type Miss, type MissCause, priceOfMiss } from "./misses.ts";
import type { Price } from "./price-list.ts";
import { type Prices, ratesOf } from "./prices.ts";
import { type ApiRequest, MAIN, type Tokens } from "./request.ts";
import { entryOf, Tally } from "./tally.ts";

export interface SessionSpending {
  file: string;
  project: string;
  /** These three cover the main conversation. */
  requests: number;
  peakTokens: number;
  outputTokens: number;
  /** Requests that a fork or resume copied from a transcript read earlier, where they are billed. */
  copiedRequests: number;
  /** With subagents. */
  billed: Tally;
}

export interface MissTotal {
  requests: number;
  unpricedRequests: number;
  tokens: number;
  pricedUsd: number;
}

/** Adds requests up in every way that `cost` shows. */
export class Spending {
  readonly total = new Tally();
  readonly subagents = new Tally();
  /** The requests that wrote our memos. */
  readonly memos = new Tally();
  /** Only the tokens beyond the threshold, of the requests that had any. */
  readonly aboveThreshold = new Tally();
  readonly thresholds = new Set<number>();
  readonly projects = new Map<string, Tally>();
  readonly models = new Map<string, Tally>();
  readonly days = new Map<string, Tally>();
  readonly misses = new Map<MissCause, MissTotal>();
  readonly sessions: SessionSpending[] = [];
  /** Requests in a row that go into the same sums are added up once. */
  private run: { session: SessionSpending; model: string; day: string; price: Price | null; tally: Tally } | null =
    null;

  constructor(
    readonly prices: Prices,
    private readonly dayOf: (at: number | null) => string,
  ) {}

  /** Gives the function that takes the session's requests, in order. */
  openSession(file: string, project: string, threshold: number): (request: ApiRequest, isCopy: boolean) => void {
    const billed = new Tally();
    const session = { file, project, requests: 0, peakTokens: 0, outputTokens: 0, copiedRequests: 0, billed };
    const cache = new CacheWatch();
    this.sessions.push(session);
    this.thresholds.add(threshold);
    return (request, isCopy) => {
      const miss = cache.next(request);
      if (request.conversation === MAIN) {
        session.requests += 1;
        session.peakTokens = Math.max(session.peakTokens, request.context);
        session.outputTokens += request.output;
      }
      if (isCopy) session.copiedRequests += 1;
      else this.bill(request, session, threshold, miss);
    };
  }

  /** Call this after the last request. */
  finish(): void {
    if (!this.run) return;
    const { session, model, day, tally } = this.run;
    const groups = [entryOf(this.projects, session.project, newTally), entryOf(this.models, model, newTally)];
    for (const sum of [this.total, session.billed, ...groups, entryOf(this.days, day, newTally)]) sum.include(tally);
    this.run = null;
  }

  private bill(request: ApiRequest, session: SessionSpending, threshold: number, miss: Miss | null): void {
    const { model } = request;
    const day = this.dayOf(request.at);
    if (this.run?.session !== session || this.run.model !== model || this.run.day !== day) {
      this.finish();
      this.run = { session, model, day, price: this.prices.of(model), tally: new Tally() };
    }
    const { price, tally } = this.run;
    const rates = price && ratesOf(price, request, request.context);
    tally.add(request, rates);
    if (request.isMemo) this.memos.add(request, rates);
    else if (request.conversation !== MAIN) this.subagents.add(request, rates);
    if (request.conversation === MAIN && request.context > threshold)
      this.aboveThreshold.add(promptEnd(request, request.context - threshold), rates);
    if (!miss) return;
    const sum = entryOf(this.misses, miss.cause, () => ({ requests: 0, unpricedRequests: 0, tokens: 0, pricedUsd: 0 }));
    sum.requests += 1;
    sum.tokens += miss.tokens;
    if (rates) sum.pricedUsd += priceOfMiss(miss, request, rates);
    else sum.unpricedRequests += 1;
  }
}

const newTally = (): Tally => new Tally();

/** A prompt is its cached part, then what is written, then plain input. */
function promptEnd(request: Tokens, length: number): Tokens {
  const input = Math.min(length, request.input);
  const cacheWrite = Math.min(length - input, request.cacheWrite);
  return { input, cacheWrite, cacheRead: length - input - cacheWrite, output: 0 };
}
