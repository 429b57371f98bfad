// A scripted Responses API for driving the real Codex without a model. The directives are in docs/internals/testing.md.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { sleep } from "./until.js";

const BASE_TOKENS = 12_000;

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const isUser = (item) => item.role === "user";
const textOf = (item) =>
  Array.isArray(item.content) ? item.content.map((part) => part.text ?? "").join("\n") : (item.content ?? "");
const lastValue = (word, text) => [...text.matchAll(new RegExp(`\\b${word}=(\\S+)`, "g"))].at(-1)?.[1];
export const message = (text) => ({
  type: "message",
  id: newId("msg"),
  role: "assistant",
  content: [{ type: "output_text", text }],
});

/** Newer models reach the shell through a JavaScript `exec` tool; older ones call it directly. */
export function shellCall(body, args) {
  const offered = [body.tools ?? [], ...body.input.map((item) => item.tools ?? [])].flat();
  const direct = offered.flatMap((tool) => tool.tools ?? tool).some((tool) => tool.name === "exec_command");
  const call = direct
    ? { type: "function_call", name: "exec_command", arguments: JSON.stringify(args) }
    : { type: "custom_tool_call", name: "exec", input: `text(await tools.exec_command(${JSON.stringify(args)}));` };
  return { ...call, call_id: newId("call") };
}

function answer(body) {
  const { input } = body;
  // After a compaction the earlier prompts are history. The steps that are left come from the summary.
  const summaryAt = input.findLastIndex((item) => isUser(item) && textOf(item).includes("SUMMARY of"));
  const history = input
    .slice(summaryAt + 1)
    .filter(isUser)
    .map(textOf)
    .join("\n");
  const turnStart = input.findLastIndex(isUser);
  const prompt = textOf(input[turnStart]);
  const fresh = input.slice(
    input.findLastIndex((item) => item.role === "assistant" || item.type?.endsWith("_call")) + 1,
  );
  const done = input.slice(turnStart).filter((item) => item.type?.endsWith("_call_output")).length;
  const tokens = Number(lastValue("TOKENS", history) ?? BASE_TOKENS);
  const delay = Number(lastValue("DELAY", prompt) ?? 0);
  if (/CONTEXT CHECKPOINT COMPACTION/.test(prompt))
    return { item: message("SUMMARY of the work. STEPS=2"), isSummary: true, tokens, delay };
  if (fresh.some((item) => /(<|&lt;)handoff(>|&gt;)/.test(textOf(item)))) {
    const size = Number(lastValue("MEMO_CHARS", history) ?? 0);
    const detail = Array.from({ length: size / 20 }, (_, line) => `${line}. これまでの作業の説明です。`).join("\n");
    const memo = `## Goal\n${newId("MEMO")}\n${detail}\n## Next step\nFinish the parser.`;
    return { item: message(`<handoff>\n${memo}\n</handoff>`), memo, tokens, delay };
  }
  const background = lastValue("BACKGROUND", prompt);
  const query = lastValue("RECALL", prompt);
  if (query && done === 0) {
    const input = `text(await tools.mcp__herd_resume__recall(${JSON.stringify({ query })}));`;
    return { item: { type: "custom_tool_call", name: "exec", input, call_id: newId("call") }, tokens, delay };
  }
  const skill = lastValue("SUBAGENT", prompt);
  if (skill && done === 0) {
    const args = JSON.stringify({ task_name: "helper", message: `READ=${skill}`, fork_turns: "none" });
    const call = { type: "function_call", namespace: "collaboration", name: "spawn_agent", arguments: args };
    return { item: { ...call, call_id: newId("call") }, tokens, delay };
  }
  const toRead = /READ=(\w+)/.exec(JSON.stringify(input.filter(({ type }) => type !== "function_call")))?.[1];
  const calls = [
    ...(toRead ? [{ cmd: `cat ~/.codex/skills/${toRead}/SKILL.md` }] : []),
    ...(background ? [{ cmd: `sleep ${background}`, yield_time_ms: 250 }] : []),
    ...Array(Number(lastValue("STEPS", prompt) ?? 0)).fill({
      cmd: lastValue("SLEEP", prompt) ? `sleep ${lastValue("SLEEP", prompt)}; echo slept` : "echo step",
    }),
  ];
  return { item: calls[done] ? shellCall(body, calls[done]) : message("Done."), tokens, delay };
}

export async function respond(response, item, tokens, delay = 0) {
  const id = newId("resp");
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("response.created", { response: { id } });
  await sleep(delay);
  send("response.output_item.done", { output_index: 0, item });
  const usage = { input_tokens: tokens - 20, output_tokens: 20, total_tokens: tokens };
  send("response.completed", { response: { id, status: "completed", usage } });
  response.end();
}

export async function startMockResponses() {
  const requests = [];
  async function handle(request, response) {
    if (request.url !== "/v1/responses" || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    // Codex names each conversation with a side request, which is no turn.
    const isTitle = body.text?.format?.schema?.properties?.title;
    const {
      item,
      memo,
      isSummary,
      tokens = 300,
      delay = 0,
    } = isTitle ? { item: message('{"title":"Parser work"}') } : answer(body);
    if (!isTitle)
      requests.push({
        given: body.input.filter(({ role }) => role !== "assistant").map(textOf),
        memo,
        isSummary,
        at: Date.now(),
        command: item.input ?? item.arguments,
        outputs: JSON.stringify(body.input.map(({ output }) => output)),
      });
    const refusesSummary = isSummary && body.input.some((item) => textOf(item).includes("SUMMARY=400"));
    if (refusesSummary || (!isTitle && /\bERROR=400/.test(textOf(body.input.findLast(isUser)))))
      return response.writeHead(400).end('{"error":{"message":"Scripted 400"}}');
    await respond(response, item, tokens, delay);
  }
  const server = createServer((request, response) =>
    handle(request, response).catch((error) => response.destroy(error)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}
