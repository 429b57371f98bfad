import { messageOf, objectIn } from "../../platform/text.ts";

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: "you may not use it. Give yourself the right, as with `chmod u+w`, and run this again",
  EPERM: "it is locked, or somebody else's. Unlock it, and run this again",
  EROFS: "it is on a read-only file system. Make it writable, or change it where it is generated",
  ENOSPC: "the disk is full. Free some space, and run this again",
  ENOENT: "it, or its folder, does not exist. Check the path",
  EISDIR: "it is a folder. Move it away, or name a file",
  ENOTDIR: "a file stands where its folder should be. Move that file away",
  EEXIST: "a file stands where a folder should be. Move that file away",
};

/** An error of the system says which call failed. A person needs the cause and the remedy. */
export function explained(error: unknown): string {
  const { code, path, dest = path } = objectIn(error);
  const cause = typeof code === "string" && Object.hasOwn(CAUSES, code) && CAUSES[code];
  const place = typeof dest === "string" && dest.replace(/\.\d+\.herd-resume-tmp$/, "");
  return cause && place ? `Cannot use ${place} (${code}): ${cause}.` : messageOf(error);
}
