import { join, resolve } from "node:path";
import type { Environment } from "../../../pane-io/host.ts";
import { homeOf } from "../../platform/folders.ts";
import type { Files, System } from "../../platform/system.ts";
import { arrayIn, type JsonObject, objectIn, orElse, parseObject, SETTINGS_BYTES_MAX } from "../../platform/text.ts";

const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

const PLUGIN_ID = "herd-resume@skills-dir";
const GUARD_ID = "cc-plugin-sec-default@builtin";

export function claudeHome(environment: Environment): string {
  return resolve(environment.CLAUDE_CONFIG_DIR || join(homeOf(environment), ".claude"));
}

export function userSettings(files: Files, home: string): JsonObject {
  return parseObject(readSettingsText(files, join(home, "settings.json")));
}

export interface SettingsLayer {
  source: string;
  values: JsonObject;
  /** An organisation set it. */
  isManaged?: boolean;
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
  const managedIn = (source: string): SettingsLayer => ({ ...inFile(source), isManaged: true });
  return [
    ...[join(home, "settings.json"), ...projectFiles(project)].map(inFile),
    ...(given
      ? [
          given.startsWith("{")
            ? { source: "--settings", values: parseObject(given) }
            : inFile(resolve(project ?? "", given)),
        ]
      : []),
    managedIn(join(managed, "managed-settings.json")),
    ...orElse([], () => files.list(dropIns))
      .filter((name) => name.endsWith(".json"))
      .sort()
      .map((name) => managedIn(join(dropIns, name))),
    // Claude Code's copy of what an organisation has set on claude.ai.
    managedIn(environment.CLAUDE_CODE_REMOTE_SETTINGS_PATH || join(home, "remote-settings.json")),
  ];
}

/** The strongest layer's value. */
export function settingIn(layers: readonly SettingsLayer[], pick: (values: JsonObject) => unknown): unknown {
  return layers.map(({ values }) => pick(values)).findLast((value) => value !== undefined);
}

export function hooksBlockedBy(layers: readonly SettingsLayer[]): string | null {
  const off = layers.findLast(({ values }) => values.disableAllHooks !== undefined);
  if (off?.values.disableAllHooks === true) return `disableAllHooks is set in ${off.source}`;
  return firstPolicy(layers, {
    allowManagedHooksOnly: (values) => values.allowManagedHooksOnly === true,
    strictPluginOnlyCustomization: (values) => isLocked(values, "hooks"),
  });
}

/** Our mod is a plugin in the folder of a person's skills. */
export function modBlockedBy(layers: readonly SettingsLayer[]): string | null {
  const off = layers.findLast(({ values }) => objectIn(values.enabledPlugins)[PLUGIN_ID] !== undefined);
  if (objectIn(off?.values.enabledPlugins)[PLUGIN_ID] === false) return `enabledPlugins turns it off in ${off?.source}`;
  const namesSkillsFolder = (sources: unknown): boolean =>
    arrayIn(sources).some((one) => objectIn(one).source === "skills-dir");
  return (
    hooksBlockedBy(layers) ??
    firstPolicy(layers, {
      allowManagedModsOnly: ({ pluginConfigs }) =>
        objectIn(objectIn(objectIn(pluginConfigs)[GUARD_ID]).options).allowManagedModsOnly === true,
      strictPluginOnlyCustomization: (values) => isLocked(values, "skills"),
      strictKnownMarketplaces: ({ strictKnownMarketplaces: allowed }) =>
        Array.isArray(allowed) && !namesSkillsFolder(allowed),
      blockedMarketplaces: (values) => namesSkillsFolder(values.blockedMarketplaces),
    })
  );
}

function firstPolicy(
  layers: readonly SettingsLayer[],
  rules: Record<string, (values: JsonObject) => boolean>,
): string | null {
  for (const [name, isSet] of Object.entries(rules)) {
    const layer = layers.find(({ isManaged, values }) => isManaged && isSet(values));
    if (layer) return `${name} is set in ${layer.source}`;
  }
  return null;
}

function isLocked({ strictPluginOnlyCustomization: locked }: JsonObject, what: "hooks" | "skills"): boolean {
  return locked === true || arrayIn(locked).includes(what);
}

export function projectFiles(project: string | null): string[] {
  return project ? ["settings.json", "settings.local.json"].map((name) => join(project, ".claude", name)) : [];
}

/** Claude Code carries on without a file that it cannot read. */
export function readSettingsText(files: Files, path: string): string {
  return orElse("", () => (files.stat(path) && files.read(path, 0, SETTINGS_BYTES_MAX)?.toString()) ?? "");
}
