export const MINUTE_MS = 60_000;
export const LIFETIMES_MS = { "5m": 5 * MINUTE_MS, "1h": 60 * MINUTE_MS } as const;

/** The prompt cache of a context. Its lifetime counts from the start of the last request that read it. */
export interface Cache {
  lifetimeMs: number;
  renewedAt: number;
}

/** What one request's usage says: the lifetime that it wrote with, that it only read, or that none is known. */
export type CacheUse = keyof typeof LIFETIMES_MS | "read" | null;

/** A request that starts later than this before the end may arrive too late. */
const START_MS = 10_000;
const IDLE_COMPACTION = { tokensMin: 200_000, share: 0.9 };
/** Our memo comes before that compaction. */
const LEAD_SHARE = 0.15;
const LEAD_MS_MIN = MINUTE_MS;

export function cacheAfter(before: Cache | null, use: CacheUse, startedAt: number): Cache | null {
  const lifetimeMs = use === "read" ? before?.lifetimeMs : use && LIFETIMES_MS[use];
  return lifetimeMs ? { lifetimeMs, renewedAt: Math.max(startedAt, before?.renewedAt ?? 0) } : null;
}

export function cacheEndOf({ renewedAt, lifetimeMs }: Cache): number {
  return renewedAt + lifetimeMs;
}

/** Whether a request that starts now would read it. */
export function isCacheWarm(cache: Cache, now: number): boolean {
  return now < cacheEndOf(cache) - START_MS;
}

export function shortlyBeforeEndOf(cache: Cache): number {
  return cacheEndOf(cache) - Math.max(LEAD_MS_MIN, cache.lifetimeMs * LEAD_SHARE);
}

/** When an agent may compact an idle context by itself. That happens only for a large one with a one-hour cache. */
export function idleCompactionTimeOf({ renewedAt, lifetimeMs }: Cache, tokens: number): number | null {
  const applies = lifetimeMs === LIFETIMES_MS["1h"] && tokens >= IDLE_COMPACTION.tokensMin;
  return applies ? renewedAt + lifetimeMs * IDLE_COMPACTION.share : null;
}
