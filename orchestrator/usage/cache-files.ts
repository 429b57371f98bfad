// What `cost` and `tune` keep between runs: counts, times, and the names of models, files and folders. Any fault of
// these files only makes transcripts be read again.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Environment } from "../../pane-io/host.ts";
import { programPath } from "../platform/folders.ts";
import { orElse } from "../platform/text.ts";

/** The build gives this: a hash of our source. */
declare const SOURCE_HASH: string;

/** A file is a checksum, the length of its JSON, the numbers, and the JSON. */
const NUMBERS_AT = 8;

export interface Kept<Value> {
  value: Value;
  numbers: Float64Array<ArrayBuffer>;
}

/** Beside the installed program, so that `uninstall` removes it, and by a name that an upgrade removes. */
export function usageCacheFolder(environment: Environment): string {
  return programPath(environment, "usage.cache");
}

/** Nothing that other code has kept is used. */
export function ofThisCode(stamp: string): string {
  return `${SOURCE_HASH} ${stamp}`;
}

/** `stamp` stands for all that the content was worked out from. */
export function encode(stamp: string, { value, numbers }: Kept<unknown>): Buffer {
  const json = Buffer.from(JSON.stringify([ofThisCode(stamp), value]));
  const bytes = Buffer.concat([Buffer.alloc(NUMBERS_AT), new Uint8Array(numbers.buffer), json]);
  bytes.writeUInt32LE(json.length, 4);
  bytes.writeUInt32LE(checksumOf(bytes), 0);
  return bytes;
}

/** Two runs may write one file at once. Half a file, or a mix of two, fails its checksum. */
export function writeKept(path: string, bytes: Buffer): void {
  orElse(undefined, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, bytes, { mode: 0o600 });
  });
}

/** Null unless the file is whole, and was written by this code with this stamp. */
export function readKept<Value>(path: string, stamp: string): (Kept<Value> & { bytes: number }) | null {
  return orElse(null, () => {
    const bytes = readFileSync(path);
    if (bytes.readUInt32LE(0) !== checksumOf(bytes)) return null;
    const jsonAt = bytes.length - bytes.readUInt32LE(4);
    const [keptStamp, value] = JSON.parse(bytes.toString("utf8", jsonAt));
    if (keptStamp !== ofThisCode(stamp)) return null;
    const numbers = new Float64Array(new Uint8Array(bytes.subarray(NUMBERS_AT, jsonAt)).buffer);
    return { value, numbers, bytes: bytes.length };
  });
}

function checksumOf(bytes: Buffer): number {
  return process.getBuiltinModule("node:zlib").crc32(bytes.subarray(4));
}
