import * as fs from "node:fs";
import { dirname } from "node:path";
import type { Files } from "./system.ts";

export const TEMPORARY_SUFFIX = ".herd-resume-tmp";

const WRITE_FAULTS: Readonly<Record<string, (path: string) => string>> = {
  EACCES: (path) => `no permission for ${path}`,
  EPERM: (path) => `no permission for ${path}`,
  EROFS: () => "its disk is read-only",
  ENOTDIR: (path) => `${path} is a file`,
};

export const nodeFiles: Files = {
  stat(path) {
    const stats = unlessMissing(() => fs.statSync(path, { throwIfNoEntry: false }));
    return stats
      ? {
          size: stats.size,
          modifiedAt: Math.floor(stats.mtimeMs),
          changedAt: stats.ctimeMs,
          stamp: `${stats.mtimeMs}-${stats.ino}-${stats.size}`,
        }
      : null;
  },

  read: (path, start = 0, length = Infinity) =>
    unlessMissing(() => {
      // Without O_NONBLOCK a named pipe at the path would hang the hook.
      const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      try {
        const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, fs.fstatSync(descriptor).size - start)));
        return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, start));
      } finally {
        fs.closeSync(descriptor);
      }
    }),

  list: (folder) => unlessMissing(() => fs.readdirSync(folder)) ?? [],

  realPath(path) {
    try {
      return fs.realpathSync.native(path);
    } catch {
      return path;
    }
  },

  makeFolder,

  writeFault(folder) {
    let nearest = folder;
    while (!fs.existsSync(nearest)) nearest = dirname(nearest);
    try {
      // With the dot, a file in the folder's place fails too.
      fs.accessSync(`${nearest}/.`, fs.constants.W_OK | fs.constants.X_OK);
      const { blocks, bavail, bfree } = fs.statfsSync(nearest);
      return blocks > 0 && (process.geteuid?.() === 0 ? bfree : bavail) === 0 ? "its disk is full" : null;
    } catch (error) {
      const code = codeOf(error) ?? "";
      return WRITE_FAULTS[code]?.(nearest) ?? code;
    }
  },

  create(path, text, durability) {
    try {
      // Unlike a rename, a link fails if the name is taken.
      viaTemporary(path, text, durability === "synced", fs.linkSync);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).syscall === "link" && codeOf(error) === "EEXIST") return false;
      throw error;
    }
  },

  replace: (path, text) => viaTemporary(path, text, false, fs.renameSync),

  append: (path, text) => inFolder(path, () => fs.appendFileSync(path, text, { mode: 0o600 })),

  move(from, to) {
    makeFolder(dirname(to));
    if (unlessMissing(() => fs.renameSync(from, to)) === null) return false;
    if (fs.lstatSync(to).isFile()) fs.chmodSync(to, 0o600);
    return true;
  },

  remove(path) {
    try {
      unlessMissing(() => fs.unlinkSync(path));
    } catch {
      // Loading rmSync costs a hook a millisecond, so it is kept for folders.
      fs.rmSync(path, { recursive: true, force: true });
    }
  },

  watch(folder, onChange) {
    makeFolder(folder);
    const watcher = fs.watch(folder, onChange).on("error", onChange);
    return () => watcher.close();
  },
};

function viaTemporary(
  path: string,
  text: string | Buffer,
  flush: boolean,
  publish: (from: string, to: string) => void,
): void {
  const temporary = `${dirname(path)}/.${process.pid}${TEMPORARY_SUFFIX}`;
  // A name left by a killed process of the same id may still be linked to a published file.
  if (fs.existsSync(temporary)) fs.unlinkSync(temporary);
  try {
    inFolder(path, () => fs.writeFileSync(temporary, text, { mode: 0o600, flush }));
    publish(temporary, path);
  } finally {
    if (fs.existsSync(temporary)) fs.unlinkSync(temporary);
  }
}

function inFolder(path: string, write: () => void): void {
  if (unlessMissing(write) !== null) return;
  makeFolder(dirname(path));
  write();
}

function makeFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
}

function unlessMissing<T>(operation: () => T): T | null {
  try {
    return operation();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return null;
    throw error;
  }
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
