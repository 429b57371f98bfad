import { MINUTE_MS } from "../model/cache.ts";
import type { Rates } from "./prices.ts";
import { modelName } from "./prices.ts";
import type { ApiRequest, Tokens } from "./request.ts";

export const MISS_CAUSES = {
  "idle-1h": "idle past the 1-hour lifetime",
  "idle-5m": "idle past the 5-minute lifetime",
  idle: "idle, with no lifetime known",
  model: "model switch",
  compaction: "compaction, or rotation in place",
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
/** On these the effort is no part of the cached prefix. */
const KEEPS_CACHE_ON_EFFORT = /^claude-(?:(?:opus|sonnet|haiku)-5-[5-9]|(?:fable|mythos)-5-[1-9])$/;

interface Before {
  request: ApiRequest;
  livesAnHour: boolean;
  /** Fast mode costs a miss only when it is first turned on. */
  wasEverFast: boolean;
}

/** Follows the conversations of one session, request by request. */
export class CacheWatch {
  private readonly latest = new Map<string, Before>();

  /** A miss is a request that reads less than half of what its predecessor left in the cache. */
  next(request: ApiRequest): Miss | null {
    if (request.conversation === null) return null;
    const before = this.latest.get(request.conversation);
    const livesAnHour = request.cacheWrite > 0 ? request.hourShare >= 0.5 : (before?.livesAnHour ?? false);
    this.latest.set(request.conversation, {
      request,
      livesAnHour,
      wasEverFast: request.fast || before?.wasEverFast === true,
    });
    if (!before) return null;
    const { context, input, isCacheImplicit } = before.request;
    const reusable = Math.min(isCacheImplicit ? context : context - input, request.context);
    const tokens = reusable - request.cacheRead;
    if (tokens < LOST_TOKENS_MIN || (tokens <= reusable / 2 && !request.afterCompaction)) return null;
    return { cause: missCauseOf(before, request), tokens };
  }
}

function missCauseOf({ request: before, livesAnHour, wasEverFast }: Before, request: ApiRequest): MissCause {
  // After these two, no cache would have been read however warm.
  if (modelName(request.model) !== modelName(before.model)) return "model";
  if (request.afterCompaction) return "compaction";
  const idleMs = request.at !== null && before.at !== null ? request.at - before.at : 0;
  if (idleMs > (livesAnHour ? 60 : 5) * MINUTE_MS)
    return request.isCacheImplicit ? "idle" : livesAnHour ? "idle-1h" : "idle-5m";
  const isNewEffort = request.effort !== before.effort && !KEEPS_CACHE_ON_EFFORT.test(modelName(request.model));
  if (isNewEffort || (request.fast && !wasEverFast)) return "mode";
  return request.version === before.version ? "unknown" : "upgrade";
}

/** What the lost tokens cost beyond reading them. */
export function priceOfMiss({ tokens }: Miss, request: Tokens, rates: Rates): number {
  const written = Math.min(tokens, request.cacheWrite);
  return written * rates.cacheWrite + (tokens - written) * rates.input - tokens * rates.cacheRead;
}
