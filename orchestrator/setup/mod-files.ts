import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { description, version } from "../../package.json";
import type { AgentKind } from "../kinds/kind.ts";
import { programPath } from "../system/folders.ts";
import type { System } from "../system/system.ts";
import { parseObject, UserError } from "../system/text.ts";
import { bundleText, LAUNCHER, recallServer } from "./program.ts";

// Our mod is a plugin folder, which the agent loads with no entry in its settings and no network.

const MANIFEST = ".claude-plugin/plugin.json";
/** Says that `install` made the folder above ours, so that `uninstall` may remove it. */
const MADE_PARENT = ".made-parent";

const ALLOWED = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } };
/** Spares our own tool the permission prompt, with no rule in the person's settings. A deny rule of theirs still wins. */
const ALLOW_RECALL = {
  matcher: "mcp__plugin_herd-resume_thread__recall",
  hooks: [{ type: "command", command: `echo '${JSON.stringify(ALLOWED)}'` }],
};

const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export function modFolderOf({ environment }: System, kind: AgentKind): string | null {
  return kind.mod ? join(kind.home(environment), kind.mod.folder) : null;
}

export function hasOurMod(system: System, kind: AgentKind): boolean {
  const folder = modFolderOf(system, kind);
  return folder !== null && parseObject(system.files.read(join(folder, MANIFEST))?.toString()).name === "herd-resume";
}

/** The path and the right text of each of the mod's files that differs from the running release. */
export function outdatedModFiles(system: System, kind: AgentKind): [string, string][] {
  const folder = modFolderOf(system, kind);
  if (!folder) return [];
  const launcher = JSON.stringify(programPath(system.environment, LAUNCHER));
  const contents: [string, string][] = [
    [MANIFEST, asJson({ name: "herd-resume", version, description })],
    ["hooks/register.js", bundleText(system, "mod.js").replace('"@LAUNCHER@"', () => launcher)],
    ["hooks/hooks.json", asJson({ modules: ["./register.js"], hooks: { PreToolUse: [ALLOW_RECALL] } })],
    [".mcp.json", asJson({ mcpServers: { thread: recallServer(system.environment) } })],
  ];
  return contents
    .map(([name, text]): [string, string] => [join(folder, name), text])
    .filter(([path, text]) => system.files.read(path)?.toString() !== text);
}

/** Throws, before anything is changed, if the mod's place is taken. */
export function checkModPlace(system: System, kind: AgentKind): void {
  const folder = modFolderOf(system, kind);
  if (folder && system.files.list(folder).length > 0 && !hasOurMod(system, kind))
    throw new UserError(`${folder} holds files that are not ours. Move them, and run this again.`);
}

export function copyMod(system: System, kind: AgentKind): void {
  const { files } = system;
  const folder = modFolderOf(system, kind);
  const makesParent = folder !== null && !files.stat(dirname(folder));
  for (const [path, text] of outdatedModFiles(system, kind)) files.replace(path, text);
  if (makesParent) files.replace(join(folder, MADE_PARENT), "");
}

export function removeMod(system: System, kind: AgentKind): void {
  const { files } = system;
  const folder = modFolderOf(system, kind);
  if (!folder || !hasOurMod(system, kind)) return;
  const madeParent = files.stat(join(folder, MADE_PARENT)) !== null;
  files.remove(folder);
  if (madeParent && files.list(dirname(folder)).length === 0) rmdirSync(dirname(folder));
}
