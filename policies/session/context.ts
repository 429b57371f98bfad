// The owner of `context`: its size, its start and its cache.

import { cacheAfter, cacheEndOf } from "../model/cache.ts";
import { type Context, type Facts, newContext } from "../model/facts.ts";
import { growthAfterReset } from "../model/growth.ts";
import type { ModReport } from "../model/mod-protocol.ts";
import { paceAfter } from "../model/pace.ts";
import type { Measurement } from "../model/reports.ts";
import { assignDefined } from "./assign-defined.ts";

const RESPONSE_MS_MAX = 4 * 60_000;
/** A fork has reached the API this long after its start. */
const FORK_START_MS = 1000;

/** What others may note as they find it. The size, the start and the cache follow rules, which are below. */
type Remark =
  | "compactsAt"
  | "compactedEarlyAtTokens"
  | "earlyMemoAtTokens"
  | "remindedAtTokens"
  | "rowTime"
  | "settled"
  | "uncounted";

/** Undefined leaves a field as it is. */
export function remark({ context }: Facts, found: { [Name in Remark]?: Context[Name] | undefined }): void {
  assignDefined(context, found);
}

export function renewContext(agent: Facts, origin: Context["origin"], now: number): void {
  const { context } = agent;
  const earlierBaseline = context.baseline ?? context.earlierBaseline ?? null;
  agent.context = { ...context, ...newContext(origin, now), earlierGrowth: growthAfterReset(context), earlierBaseline };
}

/** A conversation that was only opened again has had a request. */
export function noteUse({ context }: Facts): void {
  if (context.origin === "reopened") context.origin = "joined";
}

export function takeMeasurement({ context, turn, mod }: Facts, measurement: Measurement | null): void {
  if (!measurement || (measurement.at ?? Infinity) < context.sizeReportedAt) return;
  // These keep the transcript, whose last count is the old context's until a new response lands.
  const sharesTranscript = context.origin === "compaction" || context.origin === "swap";
  if (sharesTranscript && !measurement.estimate && (measurement.at ?? Infinity) < context.startedAt) return;
  if (measurement.tokens !== context.tokens && !measurement.estimate) {
    context.requests += 1;
    context.pace = paceAfter(context, measurement);
  }
  if (measurement.cacheUse !== undefined && measurement.at !== null) {
    // A request starts at a prompt or a tool's result. One that no hook saw is known only by its response.
    const isReported = turn.activityAt <= measurement.at && measurement.at - turn.activityAt < RESPONSE_MS_MAX;
    // The mod reports the true start, which a later guess would hide.
    const startedAt = isReported || (mod && !mod.fault) ? Math.min(turn.activityAt, measurement.at) : measurement.at;
    context.cache = cacheAfter(context.cache, measurement.cacheUse, startedAt);
  }
  // Another model has another window.
  if (measurement.model && context.model && measurement.model !== context.model) context.compactedEarlyAtTokens = null;
  context.tokens = measurement.tokens;
  context.model = measurement.model ?? context.model;
  if (context.origin === "joined" || context.origin === "reopened" || measurement.estimate || context.baseline) return;
  context.carriedTokens = Math.min(context.carriedTokens, measurement.tokens - 1);
  context.baseline = measurement.tokens - context.carriedTokens;
}

/** The mod's word, which is ahead of the transcript. */
export function takeReportedSize(agent: Facts, tokens: number, report: ModReport, measured: Measurement | null): void {
  const { context } = agent;
  if (measured?.cacheUse !== undefined && report.requestAt > 0)
    context.cache = cacheAfter(context.cache, measured.cacheUse, report.requestAt);
  context.sizeReportedAt = report.at;
  const at = Math.max(report.at, context.startedAt);
  takeMeasurement(agent, { tokens, model: measured?.model ?? null, at, estimate: false });
  // No hook counts the requests between two reports.
  context.requests = Math.max(context.requests, report.requests);
  remark(agent, { settled: true, uncounted: null });
  if (report.requests > 0) noteUse(agent);
}

/** A hook or a report may first see a context a few large results after its start, and that would trip the loop guard. */
export function takeBaseline({ context }: Facts, { firstTokens, at }: ModReport): void {
  const isUnknown = context.origin === "joined" || context.origin === "reopened";
  if (!firstTokens || isUnknown || at < context.startedAt) return;
  if (context.baseline !== null && context.baseline + context.carriedTokens <= firstTokens) return;
  context.carriedTokens = Math.min(context.carriedTokens, firstTokens - 1);
  context.baseline = firstTokens - context.carriedTokens;
}

/** For the history. If the report of a swap is late, a look has measured the new context already. */
export function restoreSize({ context }: Facts, tokensBeforeSwap: number): void {
  context.tokens = tokensBeforeSwap;
}

/** Says how much of the first request is the tail. */
export function setStart({ context }: Facts, carriedTokens: number, baseline: number | null = context.baseline): void {
  Object.assign(context, { baseline, carriedTokens });
}

/** What has been measured, or will be next, is no context's first request. */
export function forgetStart(agent: Facts): void {
  agent.context.origin = "joined";
  setStart(agent, 0, null);
}

export function rewindContext(agent: Facts, { fault, tokens, at }: ModReport): void {
  const { context } = agent;
  if (context.baseline === null) forgetStart(agent);
  Object.assign(context, { earlyMemoAtTokens: null, cache: null });
  // A mod that has stood down reads no size.
  if (!fault) Object.assign(context, { tokens, sizeReportedAt: at });
}

export function noteForkRead({ context }: Facts, startedAt: number): void {
  if (context.cache && startedAt < cacheEndOf(context.cache))
    context.cache = cacheAfter(context.cache, "read", startedAt + FORK_START_MS);
}
