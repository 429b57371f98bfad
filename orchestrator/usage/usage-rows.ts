import type { ApiRequest } from "../../policies/cost/request.ts";
import { contextSize } from "../kinds/claude/context-size.ts";
import { arrayIn, countIn, type JsonObject, objectIn, stringIn, timeIn } from "../system/text.ts";

const COUNTS = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

/** A count that is no count would otherwise be billed as zero. The API sends null for one that does not apply. */
export function isSound(row: JsonObject): boolean {
  const usage = objectIn(objectIn(row.message).usage);
  return typeof row.type === "string" && COUNTS.every((name) => (usage[name] ?? 0) === countIn(usage[name]));
}

/** The requests that one row of a Claude Code transcript reports: its own, and those of any advisor that it called. */
export function requestsIn(row: JsonObject, conversation: string | null, fallbackId: () => string): ApiRequest[] {
  if (row.type === "progress") {
    const data = objectIn(row.data);
    const nested = objectIn(data.message);
    return nested.type === "assistant" ? requestsIn(nested, stringIn(data.agentId) || null, fallbackId) : [];
  }
  const message = objectIn(row.message);
  const usage = objectIn(message.usage);
  const model = stringIn(message.model)?.slice(0, 200) || "(no model named)";
  if (row.type !== "assistant" || model === "<synthetic>") return [];
  const id = stringIn(message.id) || stringIn(row.requestId) || fallbackId();
  const requestOf = (counts: JsonObject): ApiRequest => {
    const cacheWrite = countIn(counts.cache_creation_input_tokens);
    return {
      id,
      model,
      at: timeIn(row.timestamp),
      context: contextSize(counts),
      input: countIn(counts.input_tokens),
      cacheWrite,
      cacheRead: countIn(counts.cache_read_input_tokens),
      output: countIn(counts.output_tokens),
      // The split by lifetime can be missing or zero. Five minutes is the API's default.
      hourShare: Math.min(1, countIn(objectIn(counts.cache_creation).ephemeral_1h_input_tokens) / (cacheWrite || 1)),
      fast: counts.speed === "fast",
      usOnly: counts.inference_geo === "us",
      conversation,
      afterCompaction: false,
      effort: stringIn(row.effort),
      version: stringIn(row.version),
    };
  };
  const own = requestOf(usage);
  const requests = own.context + own.output > 0 ? [own] : [];
  arrayIn(usage.iterations).forEach((value, index) => {
    const iteration = objectIn(value);
    if (iteration.type !== "advisor_message") return;
    requests.push({
      ...requestOf(iteration),
      id: `${id} ${index}`,
      model: stringIn(iteration.model) || model,
      conversation: null,
    });
  });
  return requests;
}
