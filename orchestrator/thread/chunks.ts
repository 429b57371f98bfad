import { HEAD_BYTES } from "../agents/port/transcript-format.ts";
import type { Files } from "../platform/system.ts";
import { LINE_BYTES_MAX } from "../platform/tail.ts";

/** V8 maps new pages for each string over 128 kB, which takes longer than reading it. */
const CHUNK_BYTES = 112 * 1024;
/** A prompt with pictures can be as long as a request, which has 32 MB at most. */
const PROMPT_BYTES_MAX = 64 * 1024 * 1024;

/** Whole lines of a file. In `text` each character is one byte, so that a pattern can be run without decoding. */
export interface Chunk {
  bytes: Buffer;
  text: string;
  offset: number;
}

/** Reads a file from `from` on. A line that is over the limit is left out, and so is what cannot be read. */
export function* chunksOf(
  files: Files,
  path: string,
  from = 0,
  mayBePrompt = (_head: string): boolean => false,
): Generator<Chunk> {
  let isInLongLine = false;
  for (let offset = from, size = CHUNK_BYTES; ; ) {
    const read = readOrNull(files, path, offset, size);
    if (!read?.length) return;
    const end = read.length < size ? read.length : read.lastIndexOf(10) + 1;
    const limit =
      end === 0 && !isInLongLine && mayBePrompt(read.toString("latin1", 0, HEAD_BYTES))
        ? PROMPT_BYTES_MAX
        : LINE_BYTES_MAX;
    if (end === 0 && size < limit) {
      size = Math.min(size * 2, limit);
      continue;
    }
    const start = isInLongLine ? read.indexOf(10) + 1 || end : 0;
    const bytes = read.subarray(start, end);
    if (bytes.length > 0) yield { bytes, text: bytes.toString("latin1"), offset: offset + start };
    isInLongLine = end === 0;
    offset += end || size;
    if (end > 0) size = CHUNK_BYTES;
  }
}

export function lineEnd(text: string, index: number): number {
  const end = text.indexOf("\n", index);
  return end < 0 ? text.length : end;
}

function readOrNull(files: Files, path: string, offset: number, size: number): Buffer | null {
  try {
    return files.read(path, offset, size);
  } catch {
    return null;
  }
}
