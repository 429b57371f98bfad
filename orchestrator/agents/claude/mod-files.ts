import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { modText, recallServer } from "../../platform/program.ts";
import { description, version } from "../../platform/release.ts";
import type { System } from "../../platform/system.ts";
import { parseObject, UserError } from "../../platform/text.ts";
import { claudeHome } from "./settings-files.ts";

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

export function modFolderOf({ environment }: System): string {
  return join(claudeHome(environment), "skills/herd-resume");
}

export function hasOurMod(system: System): boolean {
  const folder = modFolderOf(system);
  return parseObject(system.files.read(join(folder, MANIFEST))?.toString()).name === "herd-resume";
}

/** The path and the right text of each of the mod's files that differs from the running release. */
export function outdatedModFiles(system: System): [string, string][] {
  const folder = modFolderOf(system);
  const contents: [string, string][] = [
    [MANIFEST, asJson({ name: "herd-resume", version, description })],
    ["hooks/register.js", modText(system, "claude")],
    ["hooks/hooks.json", asJson({ modules: ["./register.js"], hooks: { PreToolUse: [ALLOW_RECALL] } })],
    [".mcp.json", asJson({ mcpServers: { thread: recallServer(system.environment) } })],
  ];
  return contents
    .map(([name, text]): [string, string] => [join(folder, name), text])
    .filter(([path, text]) => system.files.read(path)?.toString() !== text);
}

/** Throws, before anything is changed, if the mod's place is taken. */
export function checkModPlace(system: System): void {
  const folder = modFolderOf(system);
  if (system.files.list(folder).length > 0 && !hasOurMod(system))
    throw new UserError(`${folder} holds files that are not ours. Move them, and run this again.`);
}

export function copyMod(system: System): void {
  const { files } = system;
  const folder = modFolderOf(system);
  const makesParent = !files.stat(dirname(folder));
  for (const [path, text] of outdatedModFiles(system)) files.replace(path, text);
  if (makesParent) files.replace(join(folder, MADE_PARENT), "");
}

export function removeMod(system: System): void {
  const { files } = system;
  const folder = modFolderOf(system);
  if (!hasOurMod(system)) return;
  const madeParent = files.stat(join(folder, MADE_PARENT)) !== null;
  files.remove(folder);
  if (madeParent && files.list(dirname(folder)).length === 0) rmdirSync(dirname(folder));
}
