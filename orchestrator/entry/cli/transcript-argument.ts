import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";
import { KINDS } from "../../agents/registry.ts";
import type { Files } from "../../platform/system.ts";
import { messageOf, parseObject, UserError } from "../../platform/text.ts";
import { chunksOf } from "../../thread/chunks.ts";
import { type Thread, threadIn } from "../../thread/thread.ts";

export const TRANSCRIPT_HELP = "read this transcript of an agent alone";
/** A file that says nothing in this many bytes is no transcript. */
const PROBE_BYTES = 16 * 1024 * 1024;

/** One file as a thread, in the format of whichever agent wrote it. */
export function threadInFile(files: Files, name: string): Thread {
  const path = resolve(name);
  try {
    accessSync(path, constants.R_OK);
    if (!statSync(path).isFile()) throw new Error("it is not a plain file");
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new UserError(`Cannot read ${name}: ${isMissing ? "there is no such file" : messageOf(error)}.`);
  }
  let hasRows = false;
  for (const { bytes, offset } of chunksOf(files, path, 0, () => true)) {
    for (const [line] of bytes.toString().matchAll(/^\ufeff?\{"[^\n]+/gm)) {
      const row = parseObject(line);
      const kind = KINDS.find(({ transcript }) => transcript.entriesIn(row).length > 0);
      if (kind) return threadIn(files, kind.transcript, [path]);
      hasRows ||= "type" in row;
    }
    if (offset > PROBE_BYTES) break;
  }
  // A session in which nothing has been said yet.
  if (hasRows || files.stat(path)?.size === 0) return threadIn(files, KINDS[0].transcript, [path]);
  throw new UserError(`${name} is no agent's transcript. Those are JSON lines in UTF-8.`);
}
