import { join } from "node:path";
import { RIVAL_SCRIPT } from "../kinds/claude/settings-files.ts";
import { SETTINGS_BYTES_MAX } from "../kinds/hooks-file.ts";
import { KINDS } from "../kinds/index.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { System } from "../system/system.ts";
import { parseObject, readText } from "../system/text.ts";
import { addOurHooks, missingHooks, removeHooks, restoreHooks } from "./hook-entries.ts";
import { type InstallRecord, loadRecord, removeRecord, saveRecord } from "./install-record.ts";
import { JsonDocument } from "./json-edit.ts";
import { checkModPlace, copyMod, hasOurMod, removeMod } from "./mod-files.ts";
import { copyProgram, isOurLine } from "./program.ts";
import { addStatusLine, removeStatusLine } from "./status-line.ts";
import { editUserFile, type FileChange } from "./user-file.ts";

export interface InstallOptions {
  dryRun?: boolean;
  replaceScripts?: boolean;
  statusline?: boolean;
}

export function hooksPathOf({ environment }: System, kind: AgentKind): string {
  return join(kind.home(environment), kind.hooksFile);
}

/** Throws a UserError with the line if the file is broken. */
export function readSettings(system: System, kind: AgentKind): JsonDocument {
  const path = hooksPathOf(system, kind);
  return new JsonDocument(readText(system.files, path, SETTINGS_BYTES_MAX) ?? "", path);
}

export function hasOurHooks(system: System, kind: AgentKind): boolean {
  const settings = parseObject(system.files.read(hooksPathOf(system, kind), 0, SETTINGS_BYTES_MAX)?.toString());
  return missingHooks(settings, kind, system.environment).every(({ isOptional }) => isOptional);
}

/** Brings what `install` once copied up to the running release. */
export function refreshProgram(system: System): void {
  if (!KINDS.some((kind) => hasOurHooks(system, kind))) return;
  copyProgram(system);
  for (const kind of KINDS) if (hasOurMod(system, kind)) copyMod(system, kind);
}

export function install(
  system: System,
  kind: AgentKind,
  { dryRun = false, replaceScripts, statusline }: InstallOptions,
): FileChange {
  const path = hooksPathOf(system, kind);
  checkModPlace(system, kind);
  const earlier = loadRecord(system, path);
  const edit = (text: string | null): string => {
    const document = new JsonDocument(text ?? "", path);
    const replaced = replaceScripts ? removeHooks(document, ({ command }) => RIVAL_SCRIPT.test(command)) : [];
    addOurHooks(document, kind, system.environment);
    if (statusline) addStatusLine(document, system.environment);
    if (dryRun) return document.text;
    // The program and the way back are in place before any hook line is.
    copyProgram(system);
    if (document.text !== text) {
      const before = withoutOurEdits(text, path, earlier);
      saveRecord(system, { path, before, after: document.text, replaced: [...(earlier?.replaced ?? []), ...replaced] });
    }
    return document.text;
  };
  const change = editUserFile(path, edit, dryRun);
  if (!dryRun) copyMod(system, kind);
  return change;
}

export function uninstall(system: System, kind: AgentKind, dryRun: boolean): FileChange {
  const path = hooksPathOf(system, kind);
  const record = loadRecord(system, path);
  const change = editUserFile(path, (text) => withoutOurEdits(text, path, record), dryRun);
  if (dryRun) return change;
  removeMod(system, kind);
  removeRecord(system, path);
  return change;
}

function withoutOurEdits(text: string | null, path: string, record: InstallRecord | null): string | null {
  if (record && text === record.after) return record.before;
  if (!text?.trim()) return text;
  const document = new JsonDocument(text, path);
  const removed = removeHooks(document, ({ command }) => isOurLine(command), parseObject(record?.before ?? undefined));
  removeStatusLine(document);
  if (removed.length > 0) restoreHooks(document, record?.replaced ?? []);
  return document.text;
}
