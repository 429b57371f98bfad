import type { ApiRequest } from "../../../policies/cost/request.ts";
import type { JsonObject } from "../../platform/text.ts";
import { arrayIn, countIn, objectIn, stringIn, timeIn } from "../../platform/text.ts";
import { contextSize } from "./context-size.ts";

const COUNTS = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
/** A Bedrock inference profile of one geography. `global.` is none. */
const BEDROCK_REGION = /(?:^|\/)(?!global\.)[a-z-]{2,6}\.anthropic\./;

export interface KeyedRequest {
  /** Tells the rows of one request from those of others in its file. */
  key: string;
  /** Without a request id, only its time tells it from a like request of another session. */
  needsTime: boolean;
  request: ApiRequest;
}

/** What a row's own file and the reader's settings add to it. */
export interface RowContext {
  conversation: string | null;
  /** No row says which of Vertex's endpoints served it. */
  isVertexRegional: boolean;
}

/** A count that is no count would otherwise be billed as zero. The API sends null for one that does not apply. */
export function isSound(row: JsonObject): boolean {
  const usage = objectIn(objectIn(row.message).usage);
  return typeof row.type === "string" && COUNTS.every((name) => (usage[name] ?? 0) === countIn(usage[name]));
}

/** The requests that one row of a Claude Code transcript reports: its own, and those of any advisor that it called. */
export function requestsIn(row: JsonObject, context: RowContext): KeyedRequest[] {
  if (row.type === "progress") {
    const data = objectIn(row.data);
    const nested = objectIn(data.message);
    const conversation = stringIn(data.agentId) || null;
    return nested.type === "assistant" ? requestsIn(nested, { ...context, conversation }) : [];
  }
  const message = objectIn(row.message);
  const usage = objectIn(message.usage);
  if (row.type !== "assistant" || message.model === "<synthetic>" || row.copyOf !== undefined) return [];
  const own = requestOf(row, usage, context);
  // A gateway can give every reply one id. The rows of one reply still share the size of its prompt.
  const key = `${message.id ?? ""} ${row.requestId || `${own.input} ${own.cacheWrite} ${own.cacheRead}`}`;
  const needsTime = !row.requestId;
  const requests = own.context + own.output > 0 ? [{ key, needsTime, request: own }] : [];
  arrayIn(usage.iterations).forEach((value, index) => {
    const iteration = objectIn(value);
    if (iteration.type !== "advisor_message") return;
    const advisor = { model: stringIn(iteration.model) || own.model, conversation: null };
    requests.push({
      key: `${key} ${index}`,
      needsTime,
      request: { ...requestOf(row, iteration, context), ...advisor },
    });
  });
  return requests;
}

function requestOf(row: JsonObject, counts: JsonObject, context: RowContext): ApiRequest {
  const { id, model: named, stop_reason: stopReason } = objectIn(row.message);
  const model = stringIn(named)?.slice(0, 200) || "(no model named)";
  const cacheWrite = countIn(counts.cache_creation_input_tokens);
  return {
    id: 0,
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
    isRegional:
      counts.inference_geo === "us" ||
      BEDROCK_REGION.test(stringIn(row.requestedModel) ?? model) ||
      (context.isVertexRegional && stringIn(id)?.startsWith("msg_vrtx_") === true),
    conversation: context.conversation,
    afterCompaction: false,
    endsTurn: stopReason === "end_turn" || stopReason === "stop_sequence",
    isMemo: false,
    isCacheImplicit: false,
    effort: stringIn(row.effort),
    version: stringIn(row.version),
  };
}
