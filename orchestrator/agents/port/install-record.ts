import { statePath } from "../../platform/folders.ts";
import { VERSIONS } from "../../platform/format-versions.ts";
import type { System } from "../../platform/system.ts";
import { parseObject, shortHash } from "../../platform/text.ts";
import type { RemovedHook } from "./hook-entries.ts";

/** What `uninstall` needs to undo `install` in one file. It is also the backup of that file. */
export interface InstallRecord {
  path: string;
  /** The file without our edits; null if there was none. */
  before: string | null;
  after: string;
  replaced: RemovedHook[];
}

export function loadRecord(system: System, path: string): InstallRecord | null {
  const record = parseObject(system.files.read(recordPath(system, path))?.toString());
  return record.path === path && record.version === VERSIONS.install ? (record as unknown as InstallRecord) : null;
}

export function saveRecord(system: System, record: InstallRecord): void {
  system.files.replace(recordPath(system, record.path), JSON.stringify({ version: VERSIONS.install, ...record }));
}

export function removeRecord(system: System, path: string): void {
  system.files.remove(recordPath(system, path));
}

export function anyRecord({ files, environment }: System): boolean {
  return files.list(statePath(environment, "installs")).some((name) => name.endsWith(".json"));
}

function recordPath({ environment }: System, path: string): string {
  return statePath(environment, "installs", `${shortHash(path)}.json`);
}
