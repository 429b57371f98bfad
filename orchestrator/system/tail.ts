import type { Files } from "./system.ts";
import { type JsonObject, parseObject } from "./text.ts";

const CHUNK_BYTES = 64 * 1024;
/** A longer line is skipped. */
export const LINE_BYTES_MAX = 8 * 1024 * 1024;
/** Reading stops this far from the end. */
export const TAIL_BYTES_MAX = 64 * 1024 * 1024;

/** The rows of a JSON line file that hold one of these texts, last first. No other line is parsed. */
export function* rowsWith(files: Files, path: string, ...texts: string[]): Generator<JsonObject> {
  for (const line of linesFromEnd(files, path))
    if (texts.some((text) => line.includes(text))) yield parseObject(line.toString());
}

/** The lines of a file from its end, so that the cost does not grow with its size. */
export function* linesFromEnd(files: Files, path: string): Generator<Buffer> {
  const size = files.stat(path)?.size ?? 0;
  let pieces: Buffer[] = [];
  let length = 0;
  for (let end = size; end > Math.max(0, size - TAIL_BYTES_MAX); end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    let chunk = files.read(path, start, end - start) ?? Buffer.alloc(0);
    for (let newline = chunk.lastIndexOf(10); ; newline = chunk.lastIndexOf(10)) {
      length += chunk.length - newline - 1;
      pieces = length > LINE_BYTES_MAX ? [] : [chunk.subarray(newline + 1), ...pieces];
      if (newline < 0 && start > 0) break;
      if (length > 0 && pieces.length > 0) yield Buffer.concat(pieces);
      if (newline < 0) return;
      [pieces, length, chunk] = [[], 0, chunk.subarray(0, newline)];
    }
  }
}
