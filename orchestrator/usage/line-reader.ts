import { closeSync, openSync, readSync } from "node:fs";
import { Decompress } from "fzstd";
import { LINE_BYTES_MAX } from "../platform/tail.ts";
import { isCompressed } from "./transcripts.ts";

/** More than a block of Zstandard holds. */
const CHUNK_BYTES = 256 * 1024;

export interface LineListener {
  /** The line is `bytes[start..end)`, which holds only until this returns. */
  line(bytes: Buffer, start: number, end: number): void;
  tooLong(): void;
}

/** Streams files through one buffer, and makes no string of a line that nobody wants. */
export class LineReader {
  private readonly buffer = Buffer.allocUnsafeSlow(LINE_BYTES_MAX + CHUNK_BYTES);
  /** The buffer starts with this much of a line that has not ended. */
  private kept = 0;
  private isSkipping = false;

  read(path: string, listener: LineListener): void {
    const descriptor = openSync(path, "r");
    this.kept = 0;
    this.isSkipping = false;
    try {
      if (isCompressed(path)) this.decompress(descriptor, listener);
      else while (this.split(readSync(descriptor, this.buffer, this.kept, CHUNK_BYTES, null), listener));
      if (this.kept > 0 && !this.isSkipping) listener.line(this.buffer.subarray(0, this.kept), 0, this.kept);
    } finally {
      closeSync(descriptor);
    }
  }

  private decompress(descriptor: number, listener: LineListener): void {
    const stream = new Decompress((block) => {
      this.buffer.set(block, this.kept);
      this.split(block.length, listener);
    });
    for (let count = 1; count > 0; ) {
      // The stream holds on to what it is given.
      const chunk = new Uint8Array(CHUNK_BYTES);
      count = readSync(descriptor, chunk);
      stream.push(chunk.subarray(0, count), count === 0);
    }
  }

  /** Takes the bytes that were put after the kept ones, and gives whether there were any. */
  private split(count: number, listener: LineListener): boolean {
    const bytes = this.buffer.subarray(0, this.kept + count);
    let start = 0;
    for (let end = bytes.indexOf(10, this.kept); end >= 0; end = bytes.indexOf(10, start)) {
      if (!this.isSkipping) listener.line(bytes, start, end);
      this.isSkipping = false;
      start = end + 1;
      while (start < bytes.length && isBlank(bytes[start])) start++;
    }
    this.kept = bytes.length - start;
    if (this.kept > LINE_BYTES_MAX) {
      if (!this.isSkipping) listener.tooLong();
      this.isSkipping = true;
      this.kept = 0;
    } else if (start > 0) bytes.copyWithin(0, start);
    return count > 0;
  }
}

function isBlank(byte: number | undefined): boolean {
  return byte === 10 || byte === 13 || byte === 32;
}
