import { join, resolve } from "node:path";
import type { Variables } from "../../../policies/agent/settings.ts";
import { variablesIn } from "../../config/settings.ts";
import type { Files, System } from "../../system/system.ts";
import { type JsonObject, objectIn, orElse, parseObject } from "../../system/text.ts";
import { registeredHooks, SETTINGS_BYTES_MAX } from "../hooks-file.ts";

const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

/** The shell scripts that herd-resume replaces. */
export const RIVAL_SCRIPT =
  /(?<![\w-])(stop-auto-resume|stop-bye-trigger|handoff-inject|context-bye-reminder)\.sh(?![\w.-])/;

export function otherRotators(files: Files, home: string, project: string | null): string[] {
  const names = [join(home, "settings.json"), ...projectFiles(project)].flatMap((path) => {
    const text = readSettingsText(files, path);
    // Every tool hook comes through here, so the usual case parses nothing.
    if (!RIVAL_SCRIPT.test(text)) return [];
    return registeredHooks(parseObject(text)).flatMap(({ command }) => RIVAL_SCRIPT.exec(command)?.[0] ?? []);
  });
  return [...new Set(names)];
}

export function configuredVariables(files: Files, home: string): Variables {
  return variablesIn(objectIn(userSettings(files, home).env));
}

export function userSettings(files: Files, home: string): JsonObject {
  return parseObject(readSettingsText(files, join(home, "settings.json")));
}

export interface SettingsLayer {
  source: string;
  values: JsonObject;
}

/** Every file that Claude Code takes settings from, the weakest first. */
export function settingsLayers(
  { files, environment }: System,
  home: string,
  project: string | null,
  commandLine = "",
): SettingsLayer[] {
  const managed = environment.CLAUDE_CODE_MANAGED_SETTINGS_PATH || MANAGED_FOLDER;
  const dropIns = join(managed, "managed-settings.d");
  const given = / --settings[ =](\{.*\}|\S+)/.exec(commandLine)?.[1];
  const inFile = (source: string): SettingsLayer => ({ source, values: parseObject(readSettingsText(files, source)) });
  return [
    ...[join(home, "settings.json"), ...projectFiles(project)].map(inFile),
    ...(given
      ? [
          given.startsWith("{")
            ? { source: "--settings", values: parseObject(given) }
            : inFile(resolve(project ?? "", given)),
        ]
      : []),
    inFile(join(managed, "managed-settings.json")),
    ...orElse([], () => files.list(dropIns))
      .filter((name) => name.endsWith(".json"))
      .sort()
      .map((name) => inFile(join(dropIns, name))),
  ];
}

/** The strongest layer's value. */
export function settingIn(layers: readonly SettingsLayer[], pick: (values: JsonObject) => unknown): unknown {
  return layers.map(({ values }) => pick(values)).findLast((value) => value !== undefined);
}

export function hooksBlockedBy(layers: readonly SettingsLayer[]): string | null {
  const off = layers.findLast(({ values }) => values.disableAllHooks !== undefined);
  const managedOnly = layers.find(
    ({ source, values }) => source.includes("managed-") && values.allowManagedHooksOnly === true,
  );
  if (off?.values.disableAllHooks === true) return `disableAllHooks is set in ${off.source}`;
  return managedOnly ? `allowManagedHooksOnly is set in ${managedOnly.source}` : null;
}

function projectFiles(project: string | null): string[] {
  return project ? ["settings.json", "settings.local.json"].map((name) => join(project, ".claude", name)) : [];
}

/** Claude Code carries on without a file that it cannot read. */
export function readSettingsText(files: Files, path: string): string {
  return orElse("", () => (files.stat(path) && files.read(path, 0, SETTINGS_BYTES_MAX)?.toString()) ?? "");
}
