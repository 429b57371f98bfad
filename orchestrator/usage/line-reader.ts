import { closeSync, openSync, readSync } from "node:fs";
import { LINE_BYTES_MAX } from "../platform/tail.ts";

const CHUNK_BYTES = 256 * 1024;

export interface LineListener {
  /** The line is `bytes[start..end)`, which holds only until this returns. */
  line(bytes: Buffer, start: number, end: number): void;
  tooLong(): void;
}

/** Streams files through one buffer, and makes no string of a line that nobody wants. */
export class LineReader {
  private readonly buffer = Buffer.allocUnsafeSlow(LINE_BYTES_MAX + CHUNK_BYTES);

  read(path: string, listener: LineListener): void {
    const descriptor = openSync(path, "r");
    try {
      this.split(descriptor, listener);
    } finally {
      closeSync(descriptor);
    }
  }

  private split(descriptor: number, listener: LineListener): void {
    let kept = 0;
    let isSkipping = false;
    for (;;) {
      const count = readSync(descriptor, this.buffer, kept, CHUNK_BYTES, null);
      const bytes = this.buffer.subarray(0, kept + count);
      if (count === 0) {
        if (kept > 0 && !isSkipping) listener.line(bytes, 0, kept);
        return;
      }
      let start = 0;
      for (let end = bytes.indexOf(10, kept); end >= 0; end = bytes.indexOf(10, start)) {
        if (!isSkipping) listener.line(bytes, start, end);
        isSkipping = false;
        start = end + 1;
        while (bytes[start] === 10 || bytes[start] === 13 || bytes[start] === 32) start++;
      }
      kept = bytes.length - start;
      if (kept > LINE_BYTES_MAX) {
        if (!isSkipping) listener.tooLong();
        isSkipping = true;
        kept = 0;
      } else if (start > 0) bytes.copyWithin(0, start);
    }
  }
}
