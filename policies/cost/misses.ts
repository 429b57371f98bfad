import type { Rates } from "./prices.ts";
import type { ApiRequest, Tokens } from "./request.ts";

export const MISS_CAUSES = {
  "idle-1h": "idle past the 1-hour lifetime",
  "idle-5m": "idle past the 5-minute lifetime",
  model: "model switch",
  compaction: "compaction",
  mode: "effort or fast-mode change",
  upgrade: "upgrade",
  unknown: "unknown",
} as const;

export type MissCause = keyof typeof MISS_CAUSES;

export interface Miss {
  cause: MissCause;
  /** What a warm cache would have served, and this one did not. */
  tokens: number;
}

/** Below this, a prompt may be too short to be cached at all. */
const LOST_TOKENS_MIN = 4096;
const MINUTE_MS = 60_000;

/** Follows the conversations of one session, request by request. */
export class CacheWatch {
  private readonly latest = new Map<string, { request: ApiRequest; livesAnHour: boolean }>();

  /** A miss is a request that reads less than half of what its predecessor left in the cache. */
  next(request: ApiRequest): Miss | null {
    if (request.conversation === null) return null;
    const before = this.latest.get(request.conversation);
    const livesAnHour = request.cacheWrite > 0 ? request.hourShare >= 0.5 : (before?.livesAnHour ?? false);
    this.latest.set(request.conversation, { request, livesAnHour });
    if (!before) return null;
    const reusable = Math.min(before.request.context, request.context);
    const tokens = reusable - request.cacheRead;
    if (tokens < LOST_TOKENS_MIN || (tokens <= reusable / 2 && !request.afterCompaction)) return null;
    return { cause: causeOf(before.request, request, before.livesAnHour), tokens };
  }
}

function causeOf(before: ApiRequest, request: ApiRequest, livesAnHour: boolean): MissCause {
  const idleMs = request.at !== null && before.at !== null ? request.at - before.at : 0;
  if (idleMs > (livesAnHour ? 60 : 5) * MINUTE_MS) return livesAnHour ? "idle-1h" : "idle-5m";
  if (request.model !== before.model) return "model";
  if (request.afterCompaction) return "compaction";
  if (request.effort !== before.effort || request.fast !== before.fast) return "mode";
  return request.version === before.version ? "unknown" : "upgrade";
}

/** What the lost tokens cost beyond reading them. */
export function priceOfMiss({ tokens }: Miss, request: Tokens, rates: Rates): number {
  const written = Math.min(tokens, request.cacheWrite);
  return written * rates.cacheWrite + (tokens - written) * rates.input - tokens * rates.cacheRead;
}
