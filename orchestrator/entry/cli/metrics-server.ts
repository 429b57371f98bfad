import { once } from "node:events";
import type { ValueType } from "../../config/values.ts";
import type { Runtime } from "../../engine/runtime.ts";
import type { FleetFeed } from "../../fleet/feed.ts";
import { messageOf, UserError } from "../../platform/text.ts";
import type { LogEvent } from "../../store/logs.ts";

export interface ListenAddress {
  host: string;
  port: number;
}

export const LISTEN_ADDRESS: ValueType<ListenAddress> = {
  allowed: "a port, such as 9464, or an address and a port, such as 0.0.0.0:9464",
  parse(value) {
    const [, name, bracketed, digits] =
      /^(?:(?:([\w.-]+)|\[([\da-f:.]+)\]):)?(\d{1,5})$/i.exec(String(value).trim()) ?? [];
    const port = Number(digits);
    return port >= 1 && port <= 65_535 ? { host: name ?? bracketed ?? "127.0.0.1", port } : undefined;
  },
};

export function formatAddress({ host, port }: ListenAddress): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Serves `/metrics`. Its modules are loaded on demand, as no other command needs them. */
export async function serveMetrics(
  runtime: Runtime,
  feed: FleetFeed,
  address: ListenAddress,
): Promise<(event: LogEvent) => void> {
  const { Metrics } = await import("../../views/metrics.ts");
  const metrics = new Metrics(runtime, feed);
  const server = process.getBuiltinModule("node:http").createServer((request, response) => {
    const send = (status: number, text: string): unknown =>
      response.writeHead(status, { "content-type": metrics.contentType }).end(text);
    if (request.url?.split("?")[0] !== "/metrics") send(404, "The metrics are at /metrics.\n");
    else
      metrics.render().then(
        (text) => send(200, text),
        (error: unknown) => send(500, `${messageOf(error)}\n`),
      );
  });
  try {
    await once(server.listen(address), "listening");
  } catch (error) {
    throw new UserError(`Cannot serve metrics on ${formatAddress(address)}: ${messageOf(error)}.`);
  }
  return (event) => metrics.count(event);
}
