import { once } from "node:events";
import { join } from "node:path";
import { version } from "../../platform/release.ts";
import { type JsonObject, objectIn, parseObject, stringIn } from "../../platform/text.ts";

const ANSWER_MS_MAX = 20_000;

/** A client of Codex's shared server. It asks for no experimental method, and joins no thread. */
export interface AppServer {
  ask(method: string, params: object): Promise<JsonObject>;
  close(): void;
}

export async function connect(home: string): Promise<AppServer> {
  const { Agent, WebSocket } = await import("undici");
  const socketPath = join(home, "app-server-control/app-server-control.sock");
  const socket = new WebSocket("ws://localhost/", { dispatcher: new Agent({ connect: { socketPath } }) });
  const waiting = new Map<unknown, (reply: JsonObject) => void>();
  socket.addEventListener("message", ({ data }) => {
    const reply = parseObject(String(data));
    // The server's own requests have ids too.
    if (!reply.method) waiting.get(reply.id)?.(reply);
  });
  const signal = AbortSignal.timeout(ANSWER_MS_MAX);
  await Promise.race(["open", "error"].map((name) => once(socket, name, { signal }).catch(() => {})));
  if (socket.readyState !== WebSocket.OPEN) throw new Error(`nothing answers at ${socketPath}`);

  const ask = (method: string, params: object): Promise<JsonObject> =>
    new Promise((resolve, reject) => {
      const id = waiting.size;
      const timer = setTimeout(() => reject(new Error(`${method} got no answer`)), ANSWER_MS_MAX);
      waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        if (error) reject(new Error(`${method} was refused: ${stringIn(objectIn(error).message)}`));
        else resolve(objectIn(result));
      });
      socket.send(JSON.stringify({ id, method, params }));
    });
  await ask("initialize", { clientInfo: { name: "herd-resume", version } });
  return { ask, close: () => socket.close() };
}

export async function threadStatusOf(server: AppServer, threadId: string): Promise<unknown> {
  const { thread } = await server.ask("thread/read", { threadId });
  return objectIn(objectIn(thread).status).type;
}

/** Undefined with no goal, and where the server does not say. */
export async function goalStatusOf(server: AppServer, threadId: string): Promise<unknown> {
  const { goal } = await server.ask("thread/goal/get", { threadId }).catch(() => ({ goal: null }));
  return objectIn(goal).status;
}
