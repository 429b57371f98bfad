// A scripted model that works through one long job, for every kind of agent. It knows only what a request holds: the
// next step is the one after the last whose result is there, or that a memo or summary names.
import { allText, hex, say, serveMessages, sinceLastReply } from "./messages-api.js";
import { message, respond, shellCall } from "./mock-responses.js";

const BASE_TOKENS = 20_000;
const SUMMARY = /create a detailed summary of|context checkpoint|summarize the conversation/i;
export const GO_ON = "herd-resume: go on. ";

/** What each step runs. `steps.log` shows which have begun. */
export const stepScript = (seconds) => `#!/bin/sh\necho "$1" >> steps.log\nsleep ${seconds}\necho "done-$1"\n`;

/** `JOB=name OF=steps` sets a job. With `LOOP` every step is the same command, which fails. */
function decide(text, latest, hasTools) {
  const [job, name, total] = [...text.matchAll(/JOB=(\w+) OF=(\d+)/g)].at(-1) ?? [];
  const done = Math.max(0, ...[...text.matchAll(/\bdone-(\d+)/g)].map(([, step]) => Number(step)));
  const notes = `## Goal\n${job}\n## Next step\nGo on after done-${done}.`;
  if (SUMMARY.test(latest)) return { kind: "summary", name, text: `<summary>${notes}</summary>` };
  if (/(<|&lt;)handoff(>|&gt;)/.test(latest))
    return { kind: "memo", name, text: `<handoff>\nnext: ${done < total ? "continue" : "done"}\n${notes}\n</handoff>` };
  if (!hasTools || !job) return { kind: "side", text: hasTools ? "Hello." : '{"title":"A job"}' };
  if (done >= total) return { kind: "main", name, text: `Finished ${name}.` };
  return {
    kind: "main",
    name,
    step: done + 1,
    command: /\bLOOP\b/.test(text) ? "./step-that-fails" : `./step ${done + 1}`,
  };
}

/** Each reply in a context adds `rate` tokens to it. */
export async function startJobApi({ rate = 500, delay = 50 } = {}) {
  const api = { requests: [], wall: null };
  /** `claim` is a status or a plan's limit, and `only` says whose requests meet it. */
  api.refuse = (claim, seconds = 3600, only = () => true) => {
    api.wall = { claim, until: Date.now() + seconds * 1000, only };
  };
  const take = (text, latest, hasTools, replies) => {
    const request = { ...decide(text, latest, hasTools), at: Date.now(), tokens: BASE_TOKENS + replies * rate, latest };
    request.isRefused = request.kind !== "side" && request.at < api.wall?.until && api.wall.only(request);
    api.requests.push(request);
    return request;
  };

  function messages({ body, reply, refuse }) {
    const replies = body.messages.filter(({ role }) => role === "assistant").length;
    const request = take(allText(body.messages), allText(sinceLastReply(body.messages)), body.tools?.length, replies);
    const { isRefused, command, text, tokens } = request;
    if (isRefused) return refuse(api.wall);
    request.tools = body.tools?.map(({ name }) => name);
    const name = request.tools?.find((one) => /^(bash|shell)$/i.test(one));
    const use = { type: "tool_use", id: `toolu_${hex()}`, name, input: { command, description: "A step" } };
    const usage = { input_tokens: 3, cache_read_input_tokens: tokens - 3, output_tokens: 50 };
    return reply({ content: [command ? use : say(text)], usage }, delay);
  }

  function responses(body, response) {
    const { input } = body;
    const textOf = (items) =>
      JSON.stringify(items.map(({ content, output }) => content ?? output)).replaceAll("\\n", "\n");
    const isReply = ({ role, type }) => role === "assistant" || type?.endsWith("_call");
    const latest = input.slice(input.findLastIndex(isReply) + 1);
    const isTitle = body.text?.format?.schema?.properties?.title;
    const { isRefused, command, text, tokens } = take(
      textOf(input),
      textOf(latest),
      !isTitle,
      input.filter(isReply).length,
    );
    if (!isRefused)
      return respond(response, command ? shellCall(body, { cmd: command }) : message(text), tokens, delay);
    const { claim, until } = api.wall;
    if (Number(claim)) return response.writeHead(Number(claim)).end(`{"error":{"message":"Scripted ${claim}"}}`);
    const resets_at = Math.ceil(until / 1000);
    const window = { "used-percent": 100, "window-minutes": 300, "reset-at": resets_at };
    const headers = Object.entries(window).map(([name, value]) => [`x-codex-primary-${name}`, value]);
    const error = { type: "usage_limit_reached", plan_type: "plus", resets_at };
    return response.writeHead(429, Object.fromEntries(headers)).end(JSON.stringify({ error }));
  }

  return Object.assign(api, await serveMessages(messages, responses));
}
