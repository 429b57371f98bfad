import { arrayIn, countIn, type JsonObject, objectIn } from "../../system/text.ts";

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
