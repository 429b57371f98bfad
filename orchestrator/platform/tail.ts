import type { Files } from "./system.ts";
import { type JsonObject, parseObject } from "./text.ts";

const CHUNK_BYTES = 64 * 1024;
/** A shorter line says nothing. */
const ROW_BYTES_MIN = 16;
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
    const chunk = files.read(path, start, end - start) ?? Buffer.alloc(0);
    for (let lineEnd = chunk.length; lineEnd >= 0; ) {
      const newline = lastNewline(chunk, lineEnd);
      const isWhole = newline >= 0 || start === 0;
      length += lineEnd - newline - 1;
      if (length > LINE_BYTES_MAX) pieces = [];
      else if (length >= ROW_BYTES_MIN || !isWhole) pieces = [chunk.subarray(newline + 1, lineEnd), ...pieces];
      if (!isWhole) break;
      if (pieces.length > 0) {
        if (length >= ROW_BYTES_MIN) yield Buffer.concat(pieces);
        pieces = [];
      }
      length = 0;
      lineEnd = newline;
    }
  }
}

/** A call into the buffer costs more than a short line does, and a file may hold millions of those. */
function lastNewline(bytes: Buffer, before: number): number {
  const near = Math.max(0, before - ROW_BYTES_MIN);
  for (let index = before - 1; index >= near; index--) if (bytes[index] === 10) return index;
  return near === 0 ? -1 : bytes.lastIndexOf(10, near - 1);
}
