import { join } from "node:path";
import type { Variables } from "../../../policies/model/settings.ts";
import type { Files } from "../../platform/system.ts";
import { type JsonObject, objectIn, parseObject } from "../../platform/text.ts";
import { registeredHooks } from "../port/hooks-file.ts";
import { projectFiles, readSettingsText, userSettings } from "./settings-files.ts";

// All that is known of the shell scripts that herd-resume replaces.

/** Their variables keep their meaning, for every kind of agent. The last is our own. */
export const VARIABLE_NAMES = {
  threshold: "CLAUDE_CHECKPOINT_TOKENS",
  autoResume: "CLAUDE_AUTO_RESUME",
  notifyCommand: "AUTO_RESUME_NOTIFY_CMD",
  method: "HERD_RESUME_METHOD",
} as const;

export const SCRIPT = /(?<![\w-])(stop-auto-resume|stop-bye-trigger|handoff-inject|context-bye-reminder)\.sh(?![\w.-])/;
export const REPLACE_FLAG = { "--replace-scripts": "unregister the shell scripts that herd-resume replaces" };
export const CHECKPOINT = "Run the /checkpoint command.";

export function variablesIn(environment: JsonObject): Variables {
  const values = Object.values(VARIABLE_NAMES).map((name) => [name, String(environment[name] ?? "").trim()]);
  return Object.fromEntries(values.filter(([, value]) => value !== ""));
}

export function configuredVariables(files: Files, home: string): { owner: string; variables: Variables } {
  return { owner: join(home, "settings.json"), variables: variablesIn(objectIn(userSettings(files, home).env)) };
}

export function registeredScripts(files: Files, home: string, project: string | null): string[] {
  const names = [join(home, "settings.json"), ...projectFiles(project)].flatMap((path) => {
    const text = readSettingsText(files, path);
    // Every tool hook comes through here, so the usual case parses nothing.
    if (!SCRIPT.test(text)) return [];
    return registeredHooks(parseObject(text)).flatMap(({ command }) => SCRIPT.exec(command)?.[0] ?? []);
  });
  return [...new Set(names)];
}

export function switchOverAdvice(scripts: readonly string[]): string {
  return `Only measuring: ${scripts.join(", ")} would ask and type too, and two tools would clear an agent twice. Run \`herd-resume install --replace-scripts\` to switch over, and take them out of any project's own settings.`;
}

/** The scripts ran it before each memo. */
export function hasCheckpointCommand(files: Files, home: string): boolean {
  return ["commands/checkpoint.md", "skills/checkpoint/SKILL.md"].some((path) => files.stat(join(home, path)));
}
