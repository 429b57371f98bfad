import { basename, dirname, join } from "node:path";
import type { PaneLocation } from "../../pane-io/host.ts";
import type { Identity } from "../../policies/model/facts.ts";
import type { FileInfo } from "../platform/system.ts";
import { shortHash } from "../platform/text.ts";

/** A file name has 255 bytes, and the longest ending is `.noauto`. */
const STEM_BYTES_MAX = 248;
const ARCHIVE_STEM_BYTES_MAX = 220;
const ARCHIVE_NAME = /\.\d{8}T\d{6}Z-[0-9a-f]{8}\.md$/;

export function memoFolder(home: string): string {
  return join(home, "handoff");
}

export function memoPathOf(home: string, project: string, pane: PaneLocation | null): string {
  const place = pane ? `--${`${pane.host.name}-${pane.id}`.replace(/[^\w.-]/g, "-")}` : "";
  const slug = project.replace(/[/\p{Cc}]/gu, "-");
  return join(memoFolder(home), `${shorten(slug + place, STEM_BYTES_MAX)}.md`);
}

/** A path that no other agent shares. Outside a pane, the agents of one folder have one memo path between them. */
export function privateMemoPathOf({ memoPath, folderMemoPath, process, servedSession }: Identity): string {
  const stem = `${basename(memoPath, ".md")}--${servedSession ? `session-${shortHash(servedSession)}` : `pid-${process.pid}`}`;
  return memoPath !== folderMemoPath ? memoPath : join(dirname(memoPath), `${shorten(stem, STEM_BYTES_MAX)}.md`);
}

export function noautoPathOf(memoPath: string): string {
  return memoPath.replace(/\.md$/, ".noauto");
}

/** Every process works out the same name for one version of a memo, so archiving it twice is harmless. */
export function archivePathOf(path: string, { modifiedAt, stamp }: FileInfo): string {
  const time = new Date(modifiedAt).toISOString().replace(/[-:]|\.\d+/g, "");
  return join(
    dirname(path),
    "used",
    `${shorten(basename(path, ".md"), ARCHIVE_STEM_BYTES_MAX)}.${time}-${shortHash(stamp)}.md`,
  );
}

export function isOurArchive(name: string): boolean {
  return ARCHIVE_NAME.test(name);
}

/** The end says most about project and pane, and a hash of the whole keeps two names apart. */
function shorten(stem: string, bytesMax: number): string {
  if (Buffer.byteLength(stem) <= bytesMax) return stem;
  const end = Buffer.from(stem)
    .subarray(-(bytesMax - 10))
    .toString();
  return `-${shortHash(stem)}-${end.replace(/^\ufffd+/, "")}`;
}
