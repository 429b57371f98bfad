import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { createTwoFilesPatch } from "diff";
import { printable } from "../../policies/format.ts";
import { nodeFiles, TEMPORARY_SUFFIX } from "./node-files.ts";
import { readText, SETTINGS_BYTES_MAX, UserError } from "./text.ts";

/** Null stands for no file. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
}

const TRIES_MAX = 50;

/**
 * Changes a file that belongs to the user, keeping its mode and any symbolic link to it. If somebody else saves it
 * meanwhile, `edit` runs again on their version.
 */
export function editUserFile(path: string, edit: (text: string | null) => string | null, dryRun: boolean): FileChange {
  const read = (): string | null => readText(nodeFiles, path, SETTINGS_BYTES_MAX);
  for (let tries = 0; tries < TRIES_MAX; tries++) {
    const before = read();
    const after = edit(before);
    if (dryRun || after === before) return { path, before, after };
    const target = linkTarget(path);
    const temporary = `${target}.${process.pid}${TEMPORARY_SUFFIX}`;
    try {
      if (after !== null) stage(temporary, after, target);
      if (read() !== before) continue;
      if (after === null) fs.rmSync(target);
      else fs.renameSync(temporary, target);
      return { path, before, after };
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  }
  throw new UserError(`${path} keeps changing, so it was left alone. Try again.`);
}

export function diffOf({ path, before, after }: FileChange): string {
  return printable(createTwoFilesPatch(path, path, before ?? "", after ?? "").replace(/^(Index: .*\n)?=+\n/, ""));
}

function stage(temporary: string, text: string, target: string): void {
  const stats = fs.statSync(target, { throwIfNoEntry: false });
  if (stats) fs.accessSync(target, fs.constants.W_OK);
  fs.mkdirSync(dirname(target), { recursive: true });
  fs.writeFileSync(temporary, text, { mode: 0o600, flush: true });
  if (stats) fs.chmodSync(temporary, stats.mode);
}

function linkTarget(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return linkTarget(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}
