import type { CacheUse } from "../../../policies/model/cache.ts";
import { arrayIn, countIn, type JsonObject, objectIn } from "../../platform/text.ts";

/** What one request read. Its usage totals all `iterations`, of which only the last is the context. */
export function contextSize(usage: JsonObject): number {
  const own = arrayIn(usage.iterations)
    .map(objectIn)
    .findLast((iteration) => (iteration.type ?? "message") === "message");
  const sizeOf = (counts: JsonObject): number =>
    countIn(counts.input_tokens) +
    countIn(counts.cache_creation_input_tokens) +
    countIn(counts.cache_read_input_tokens);
  return (own && sizeOf(own)) || sizeOf(usage);
}

export function cacheUseOf(usage: JsonObject): CacheUse {
  const written = objectIn(usage.cache_creation);
  const [hour, minutes] = [countIn(written.ephemeral_1h_input_tokens), countIn(written.ephemeral_5m_input_tokens)];
  if (hour + minutes > 0) return hour >= minutes ? "1h" : "5m";
  return countIn(usage.cache_read_input_tokens) > 0 && !countIn(usage.cache_creation_input_tokens) ? "read" : null;
}
