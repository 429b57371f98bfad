import { join } from "node:path";
import type { Variables } from "../../../policies/agent/settings.ts";
import { variablesIn } from "../../config/settings.ts";
import type { Files } from "../../system/system.ts";
import { type JsonObject, objectIn, parseObject } from "../../system/text.ts";
import { registeredHooks, SETTINGS_BYTES_MAX } from "../hooks-file.ts";

/** The shell scripts that herd-resume replaces. */
export const RIVAL_SCRIPT =
  /(?<![\w-])(stop-auto-resume|stop-bye-trigger|handoff-inject|context-bye-reminder)\.sh(?![\w.-])/;

export function otherRotators(files: Files, home: string, project: string | null): string[] {
  const inProject = project
    ? ["settings.json", "settings.local.json"].map((name) => join(project, ".claude", name))
    : [];
  const names = [join(home, "settings.json"), ...inProject].flatMap((path) => {
    const text = read(files, path);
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
  return parseObject(read(files, join(home, "settings.json")));
}

function read(files: Files, path: string): string {
  return (files.stat(path) && files.read(path, 0, SETTINGS_BYTES_MAX)?.toString()) ?? "";
}
