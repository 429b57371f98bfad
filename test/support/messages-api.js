// The wire side of the Messages API, which every scripted model of ours shares.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { sleep } from "./until.js";

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const hex = () => randomBytes(6).toString("hex");
export const blocks = (m) => (typeof m.content === "string" ? [{ type: "text", text: m.content }] : (m.content ?? []));
export const textOf = (b) => (b.type === "tool_result" ? blocks(b).map(textOf).join("\n") : (b.text ?? ""));
export const allText = (messages) => messages.flatMap(blocks).map(textOf).join("\n");
export const sinceLastReply = (messages) => messages.slice(messages.findLastIndex((m) => m.role === "assistant") + 1);
export const say = (text) => ({ type: "text", text });

/** Serves on loopback. `answer` gets each request for a message, with the two ways to end it. `other` gets the rest. */
export async function serveMessages(answer, other) {
  async function handle(req, res) {
    const json = (status, value, headers) =>
      res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    const fail = (status, message, headers) =>
      json(status, { type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }, headers);
    const path = req.url.split("?")[0];
    const raw = await readText(req);
    if (other && req.method === "POST" && !path.startsWith("/v1/messages")) return other(JSON.parse(raw), res);
    if (req.method !== "POST" || !path.startsWith("/v1/messages")) return fail(404, "Not found");
    if (path.endsWith("/count_tokens")) return json(200, { input_tokens: Math.ceil(raw.length / 4) });
    const body = JSON.parse(raw);
    const session =
      req.headers["x-claude-code-session-id"] ??
      req.headers["x-session-affinity"] ??
      body.metadata?.user_id?.match(/session_(?:id":")?([0-9a-f-]{36})/)?.[1];
    /** Gives whether the client stayed for the whole reply. */
    const reply = async (fields, delay = 0, drip = 0) => {
      const stop_reason = fields.content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
      const head = { id: `msg_${hex()}`, type: "message", role: "assistant", model: body.model };
      const message = { ...head, stop_reason, stop_sequence: null, ...fields };
      if (req.headers.authorization) res.setHeaders(new Map(Object.entries(quotaHeaders())));
      if (body.stream) await stream(res, message, delay, drip);
      else await sleep(delay).then(() => json(200, message));
      return !req.socket.destroyed;
    };
    /** `claim` is a plan's limit (five_hour, seven_day or spend), or a status such as 529. */
    const refuse = ({ claim, until }) => {
      const limit = { ...quotaHeaders({ claim, until }), "retry-after": Math.ceil((until - Date.now()) / 1000) };
      fail(Number(claim) || 429, `Scripted ${claim}`, Number(claim) ? {} : limit);
    };
    await answer({ body, raw, session, agent: req.headers["x-claude-code-agent-id"], reply, fail, refuse });
  }

  const server = createServer((req, res) =>
    handle(req, res).catch((error) => {
      // A client that is interrupted hangs up in the middle of its request.
      if (error.code !== "ECONNRESET") console.error(error);
      if (!res.headersSent) res.writeHead(400, { "content-type": "application/json" });
      if (res.writableEnded) return;
      res.end(JSON.stringify({ type: "error", error: { type: ERROR_TYPES[400], message: `mock: ${error.message}` } }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** Thinking that is bound to the calls before it, as that of newer models is. */
export function signedThinking(messages) {
  return { type: "thinking", thinking: "Thinking.", signature: signatureOf(messages) };
}

/** The API's words for signed thinking whose earlier calls are gone, if there is any. */
export function thinkingFault({ messages, thinking }) {
  if (thinking?.block_binding?.prefix_mismatch_behavior === "drop_block") return null;
  const isMoved = (b, at) => b.type === "thinking" && b.signature !== signatureOf(messages.slice(0, at));
  const at = messages.findIndex((m, index) => blocks(m).some((b) => isMoved(b, index)));
  return at < 0
    ? null
    : `messages.${at}.content.0: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`;
}

function signatureOf(messages) {
  const ids = messages.flatMap(blocks).flatMap((b) => (b.type === "tool_use" ? b.id : []));
  return createHash("sha256").update(ids.join()).digest("base64");
}

/** What a subscription's replies say of its windows. `wall` is the limit that has been reached, if any. */
function quotaHeaders(wall) {
  const later = Math.ceil(Date.now() / 3_600_000) * 3600 + 3600;
  const reset = wall ? Math.ceil(wall.until / 1000) : later;
  const isSpend = wall?.claim === "spend";
  const fields = {
    status: wall ? "rejected" : "allowed",
    reset,
    "representative-claim": isSpend ? "overage" : (wall?.claim ?? "five_hour"),
    ...(wall && {
      "overage-status": "rejected",
      "overage-disabled-reason": isSpend ? "org_spend_cap_reached" : "overage_not_provisioned",
    }),
  };
  for (const [name, claim] of Object.entries({ "5h": "five_hour", "7d": "seven_day" })) {
    const isHit = wall?.claim === claim;
    fields[`${name}-status`] = isHit ? "rejected" : "allowed";
    fields[`${name}-utilization`] = isHit ? 1 : 0.42;
    fields[`${name}-reset`] = isHit ? reset : later;
  }
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}

/** The real API refuses a tool call or a result that stands alone. */
export function pairingFault(messages) {
  const ids = (type, field) => messages.flatMap(blocks).flatMap((b) => (b.type === type ? b[field] : []));
  const [used, answered] = [ids("tool_use", "id"), ids("tool_result", "tool_use_id")];
  const alone = used.find((id) => !answered.includes(id)) ?? answered.find((id) => !used.includes(id));
  return alone && `${alone} lacks its call or its result`;
}

async function stream(res, message, delay, drip) {
  const send = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  res.writeHead(200, { "content-type": "text/event-stream", "request-id": `req_${hex()}` });
  send("message_start", {
    message: {
      ...message,
      content: [],
      stop_reason: null,
      usage: { ...message.usage, output_tokens: Math.min(1, message.usage.output_tokens) },
    },
  });
  await sleep(delay);
  for (const [index, block] of message.content.entries()) {
    const isText = block.type === "text";
    const empty = { text: say(""), thinking: { type: "thinking", thinking: "" }, tool_use: { ...block, input: {} } };
    send("content_block_start", { index, content_block: empty[block.type] });
    for (const field of block.type === "thinking" ? ["thinking", "signature"] : [])
      send("content_block_delta", { index, delta: { type: `${field}_delta`, [field]: block[field] } });
    if (block.type === "tool_use")
      send("content_block_delta", {
        index,
        delta: { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
      });
    for (const text of isText ? block.text.split(/(?<=\n)/) : []) {
      send("content_block_delta", { index, delta: { type: "text_delta", text } });
      if (drip) await sleep(drip);
    }
    send("content_block_stop", { index });
  }
  send("message_delta", {
    delta: { stop_reason: message.stop_reason, stop_sequence: null },
    usage: message.usage,
  });
  send("message_stop", {});
  res.end();
}
