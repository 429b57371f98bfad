import { writeSync } from "node:fs";
import { connect, type Socket } from "node:net";

export const REPLY_BYTES_MAX = 16 * 1024 * 1024;

export type Exchange = { line: string } | { failure: string; delivered: boolean };

/** Sends one line on a new Unix socket connection and waits for one line back. */
export function exchange(socketPath: string, line: string, timeoutMs: number): Promise<Exchange> {
  const request = Buffer.from(`${line}\n`);
  return new Promise((resolve) => {
    const socket = connect(socketPath);
    let delivered = writeAtOnce(socket, request);
    const chunks: Buffer[] = [];
    let bytes = 0;
    const timer = setTimeout(() => fail(`no reply in ${timeoutMs / 1000} s`), timeoutMs);

    function finish(result: Exchange): void {
      clearTimeout(timer);
      socket.destroy();
      resolve(result);
    }
    function fail(failure: string): void {
      finish({ failure, delivered });
    }

    socket.on("connect", () => {
      delivered = true;
    });
    socket.on("data", (chunk: Buffer) => {
      const end = chunk.indexOf("\n");
      chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
      bytes += chunk.length;
      if (bytes > REPLY_BYTES_MAX) fail(`the reply is over the limit of ${REPLY_BYTES_MAX} bytes`);
      else if (end >= 0) finish({ line: Buffer.concat(chunks).toString() });
    });
    socket.on("error", (error: NodeJS.ErrnoException) => fail(error.code ?? error.message));
    socket.on("close", () => fail("the connection closed with no reply"));
  });
}

/**
 * herdr sleeps 100 ms when a new connection has no byte ready, and `socket.write` waits a tick for "connect". A Unix
 * socket connects synchronously, so the descriptor takes the request now. What it does not take goes the usual way.
 */
function writeAtOnce(socket: Socket, request: Buffer): boolean {
  let written = 0;
  try {
    written = writeSync((socket as unknown as { _handle: { fd: number } })._handle.fd, request);
  } catch {
    // A failed connect is reported by the socket's "error" event.
  }
  if (written < request.length) socket.write(request.subarray(written));
  return written > 0;
}
