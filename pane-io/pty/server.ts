import { createServer, type Server } from "node:net";
import * as v from "valibot";
import { type PtyRequest, ptyRequest } from "./protocol.ts";

const REQUEST_LENGTH_MAX = 65_536;
const SILENCE_MS = 5000;

/** Answers the requests of `protocol.ts`. Nothing that a client does can end the terminal. */
export function serve(endpoint: string, answer: (request: PtyRequest) => unknown): Server {
  const server = createServer((socket) => {
    let text = "";
    socket.setEncoding("utf8").setTimeout(SILENCE_MS, () => socket.destroy());
    socket.on("error", () => {});
    socket.on("data", async (chunk: string) => {
      text += chunk;
      if (!text.endsWith("\n") && text.length <= REQUEST_LENGTH_MAX) return;
      socket.removeAllListeners("data");
      try {
        socket.end(`${JSON.stringify(await answer(v.parse(ptyRequest, JSON.parse(text))))}\n`);
      } catch {
        socket.destroy();
      }
    });
  });
  // The supervisor reports a pane that it cannot reach.
  return server.on("error", () => {}).listen(endpoint);
}
