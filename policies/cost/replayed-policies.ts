import { type Cache, cacheAfter, idleCompactionTimeOf } from "../model/cache.ts";
import type { Identity } from "../model/facts.ts";
import { newContext, newFacts } from "../model/facts.ts";
import { growthAfterReset } from "../model/growth.ts";
import type { Settings } from "../model/settings.ts";
import { GROWTH_MIN, rateLimitedUntil, startsTooLarge } from "../model/threshold.ts";
import { idleMemoTimeOf, idleSwapTimeOf } from "../triggers/cache.ts";
import type { TriggerContext } from "../triggers/cause.ts";
import { hasEarlyMemo } from "../triggers/early.ts";
import { causeOf } from "../triggers/index.ts";
import { ASSUMED } from "./assumptions.ts";
import { type AutoFacts, fitThreshold } from "./auto-threshold.ts";
import type { Policy, Shrinking } from "./replay.ts";
import type { SampledRequest } from "./sample.ts";

const NOBODY: Identity = {
  ...{ key: "", kind: "", process: { pid: 0, started: "" }, pane: null },
  ...{ project: "", home: "", memoPath: "", folderMemoPath: "" },
};

/** Copied for each replay, of which there are tens of thousands. Building it anew leaves much behind in the heap. */
const BLANK = newFacts(NOBODY, 0);

/** Our own rotation, as the live triggers and loop guards decide it for an agent in place. */
export function rotating(given: Settings, { baseline }: Shrinking, isFitted = false): Policy {
  const settings = { ...given, fitThreshold: null };
  const fit = isFitted ? new Fitting(baseline) : null;
  const agent = structuredClone(BLANK);
  const { context, turn, resets } = agent;
  const triggerContext: TriggerContext = {
    now: 0,
    settings,
    allowsEarly: settings.early ?? true,
    allowsStalled: true,
    underWay: null,
  };
  return ({ request, at, context: tokens, ms }) => {
    context.tokens = tokens;
    context.baseline ??= tokens;
    context.cache = request.lifetimeMs === null ? null : { lifetimeMs: request.lifetimeMs, renewedAt: at };
    if (fit) settings.threshold = fit.after(request, tokens, context.cache);
    turn.state = request.endsTurn ? "ended" : "running";
    turn.at = triggerContext.now = at;
    const hasMemo = hasEarlyMemo(agent);
    triggerContext.underWay = hasMemo ? "cache" : null;
    let cause = causeOf(agent, triggerContext);
    if (!cause) {
      triggerContext.now = idleMemoTimeOf(agent, triggerContext) ?? Infinity;
      cause = triggerContext.now < at + ms ? causeOf(agent, triggerContext) : null;
    }
    const { now } = triggerContext;
    if (!cause || startsTooLarge(agent, settings) || rateLimitedUntil(agent, settings, now) !== null) return null;
    const memoAfterMs = hasMemo ? null : now - at;
    if (!hasMemo) context.earlyMemoAtTokens = tokens;
    context.cache = cacheAfter(context.cache, "read", now);
    const swapAt = cause === "cache" ? idleSwapTimeOf(agent) : now;
    // After a turn's end, the next request follows a person's prompt.
    if (request.endsTurn || swapAt <= at + ms) context.earlyMemoAtTokens = null;
    if (swapAt > at + ms) return { memoAfterMs, reset: null };
    Object.assign(context, { baseline, origin: "swap" });
    fit?.reset();
    resets.automaticAt = [...resets.automaticAt.slice(-settings.maxRotations), swapAt];
    return { memoAfterMs, reset: cause === "cache" ? "stalled" : "at-once" };
  };
}

/** Keeps what the record of a live agent would hold, and so knows nothing of the requests to come. */
class Fitting {
  private readonly seen: AutoFacts = newContext("fresh", 0);

  constructor(private readonly baseline: number) {}

  after({ price }: SampledRequest, tokens: number, cache: Cache | null): number {
    const { seen } = this;
    Object.assign(seen, { tokens, cache, baseline: seen.baseline ?? tokens, requests: seen.requests + 1 });
    return Math.max(fitThreshold(seen, price).threshold, this.baseline + GROWTH_MIN);
  }

  /** A replay begins a context with what is read again, which a live one counts as growth. */
  reset(): void {
    const baseline = Math.max(1, this.baseline - ASSUMED.rereadTokens);
    Object.assign(this.seen, { earlierGrowth: growthAfterReset(this.seen), origin: "swap", baseline, requests: 0 });
  }
}

/** The agent's own compaction, which comes just before the next request, or else while it is idle. */
export function compacting(threshold: number, whenIdle: boolean): Policy {
  return ({ request: { endsTurn, lifetimeMs }, context, ms }) => {
    const idleAt = whenIdle && endsTurn && lifetimeMs && idleCompactionTimeOf({ renewedAt: 0, lifetimeMs }, context);
    if (idleAt && idleAt < ms) return { memoAfterMs: idleAt, reset: "at-once" };
    return context >= threshold && ms < Infinity ? { memoAfterMs: ms, reset: "at-once" } : null;
  };
}
