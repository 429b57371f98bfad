import { cacheAfter, idleCompactionTimeOf } from "../model/cache.ts";
import type { Identity } from "../model/facts.ts";
import { newFacts } from "../model/facts.ts";
import type { Settings } from "../model/settings.ts";
import { rateLimitedUntil, startsTooLarge } from "../model/threshold.ts";
import { idleMemoTimeOf, idleSwapTimeOf } from "../triggers/cache.ts";
import type { TriggerContext } from "../triggers/cause.ts";
import { hasEarlyMemo } from "../triggers/early.ts";
import { causeOf } from "../triggers/index.ts";
import type { Policy, Shrinking } from "./replay.ts";

const NOBODY: Identity = {
  ...{ key: "", kind: "", process: { pid: 0, started: "" }, pane: null },
  ...{ project: "", home: "", memoPath: "", folderMemoPath: "" },
};

/** Copied for each replay, of which there are tens of thousands. Building it anew leaves much behind in the heap. */
const BLANK = newFacts(NOBODY, 0);

/** Our own rotation, as the live triggers and loop guards decide it for an agent in place. */
export function rotating(settings: Settings, { baseline }: Shrinking): Policy {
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
    resets.automaticAt = [...resets.automaticAt.slice(-settings.maxRotations), swapAt];
    return { memoAfterMs, reset: cause === "cache" ? "stalled" : "at-once" };
  };
}

/** The agent's own compaction, which comes just before the next request, or else while it is idle. */
export function compacting(threshold: number, whenIdle: boolean): Policy {
  return ({ request: { endsTurn, lifetimeMs }, context, ms }) => {
    const idleAt = whenIdle && endsTurn && lifetimeMs && idleCompactionTimeOf({ renewedAt: 0, lifetimeMs }, context);
    if (idleAt && idleAt < ms) return { memoAfterMs: idleAt, reset: "at-once" };
    return context >= threshold && ms < Infinity ? { memoAfterMs: ms, reset: "at-once" } : null;
  };
}
