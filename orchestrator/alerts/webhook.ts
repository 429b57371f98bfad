import type { Dispatcher } from "undici";
import { clip, oneLine } from "../../policies/format.ts";
import { largest } from "../../policies/handoff/largest.ts";
import { orElse, shellQuote, stringIn } from "../platform/text.ts";
import type { LogEvent } from "../store/logs.ts";
import { describeEvent, paneName } from "./messages.ts";

const TIMEOUT_MS = 15_000;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;
const PASSING_STATUSES = [408, 425, 429];
/** Discord takes 2,000 characters, Slack shows 4,000, and ntfy takes 4,096 bytes. */
const MESSAGE_BYTES_MAX = 1900;
const LINE_LENGTH_MAX = 500;
const EVENTS_MAX = 25;
/** ntfy takes the message out of the JSON when told to. Any other server ignores these. */
const NTFY_HEADERS = { "x-template": "yes", "x-message": "{{.message}}", "x-title": "herd-resume" };

export interface Refusal {
  /** It never holds the address. */
  reason: string;
  /** Null where the same request would only be refused again. */
  retryAfterMs: number | null;
}

/** Posts alerts as one message, in the form that the address calls for. Never rejects. */
export async function postAlerts(address: string, events: readonly LogEvent[]): Promise<Refusal | null> {
  const url = new URL(address);
  const { body, headers } = requestFor(url, events);
  const login = (url.username || url.password) && `${unescaped(url.username)}:${unescaped(url.password)}`;
  url.username = url.password = "";
  const { Agent, EnvHttpProxyAgent, request } = await import("undici");
  let dispatcher: Dispatcher | undefined;
  try {
    // A proxy's own loopback is another machine's. Many proxies tunnel to port 443 alone.
    dispatcher = LOOPBACK.test(url.hostname) ? new Agent() : new EnvHttpProxyAgent({ proxyTunnel: false });
    // It follows no redirect, which would turn the post into a get, and lose it.
    const response = await request(url, {
      dispatcher,
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...headers,
        ...(login && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { statusCode: status, headers: said } = response;
    response.body.on("error", () => {});
    if (status < 300) return null;
    const mayPass = status >= 500 || PASSING_STATUSES.includes(status);
    return { reason: `HTTP ${status}`, retryAfterMs: mayPass ? Number(said["retry-after"]) * 1000 || 0 : null };
  } catch (error) {
    const { name, code } = error as NodeJS.ErrnoException;
    return { reason: name === "TimeoutError" ? "no answer" : (stringIn(code) ?? "no connection"), retryAfterMs: 0 };
  } finally {
    await dispatcher?.destroy();
  }
}

function requestFor({ pathname }: URL, events: readonly LogEvent[]): { body: object; headers?: object } {
  const message = messageFor(events);
  if (/^\/(?:services|triggers|workflows)\/[A-Z\d]+\/|^\/api\/.*webhooks\/.+\/slack\/?$/.test(pathname)) {
    const text = message.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    return { body: { text, mrkdwn: false, link_names: false, unfurl_links: false } };
  }
  if (/^\/api\/(?:v\d+\/)?webhooks\/\d+\//.test(pathname)) {
    const SUPPRESS_EMBEDS = 4;
    // In a code block no text is a link with a false face.
    const content = `\`\`\`\n${message.replaceAll("`", "'")}\n\`\`\``;
    return { body: { content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS } };
  }
  const alerts = events.slice(0, EVENTS_MAX).map(({ at, code, host, pane, name, project, ...event }) => ({
    ...{
      time: new Date(at).toISOString(),
      code,
      host,
      pane,
      name: name && clip(name, 100),
      project: project && clip(project, 200),
    },
    ...{ message: clip(event.message, 300), command: commandFor({ host, pane, code, ...event }) },
  }));
  return { body: { title: "herd-resume", message, count: events.length, alerts }, headers: NTFY_HEADERS };
}

function messageFor(events: readonly LogEvent[]): string {
  const [only] = events;
  const lineOf = (event: LogEvent): string =>
    clip(describeEvent(event), LINE_LENGTH_MAX).replace(/@(?=\w)/g, "@\u200b");
  if (only && events.length === 1) return `${lineOf(only)}\nRun: ${commandFor(only)}`;
  const withFirst = (count: number): string =>
    [
      `${events.length} alerts from herd-resume`,
      ...events.slice(0, count).map((event) => `- ${lineOf(event)}`),
      ...(count < events.length
        ? [`and ${events.length - count} more: ${clip(events.slice(count).map(paneName).join(", "), 300)}`]
        : []),
      "Run: herd-resume report",
    ].join("\n");
  return withFirst(largest(events.length, (count) => Buffer.byteLength(withFirst(count)) <= MESSAGE_BYTES_MAX));
}

function commandFor(event: Partial<LogEvent>): string {
  if (!event.kind) return "herd-resume doctor";
  const name = paneName(event);
  if (event.code === "agent-gone") return "herd-resume report";
  return `herd-resume explain ${/^[\w:./-]+$/.test(name) ? name : shellQuote(clip(oneLine(name), 100))}`;
}

function unescaped(text: string): string {
  return orElse(text, () => decodeURIComponent(text));
}
