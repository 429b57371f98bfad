import { setConfigKey } from "../../config/edit.ts";
import { ConfigSource } from "../../config/source.ts";
import type { System } from "../../platform/system.ts";
import { removeHooks } from "../port/hook-entries.ts";
import { HooksFile } from "../port/hook-install.ts";
import type { Step, Tooling } from "../port/tooling.ts";
import { checkMod, checkSettings, INSTALL } from "./check-up.ts";
import { claudeContext } from "./context.ts";
import { claude } from "./kind.ts";
import { checkModPlace, copyMod, hasOurMod, modFolderOf, outdatedModFiles, removeMod } from "./mod-files.ts";
import { claudeRelaunch } from "./relaunch.ts";
import { classifyClaude } from "./screen.ts";
import { claudeHome, hooksBlockedBy, settingsLayers } from "./settings-files.ts";
import { CHECKPOINT, hasCheckpointCommand, REPLACE_FLAG, SCRIPT, switchOverAdvice } from "./shell-scripts.ts";
import { addStatusLine, readStatusLine, removeStatusLine } from "./status-line.ts";
import { claudeUsage } from "./usage-scan.ts";

// While SessionEnd runs, a `/clear` shows no effect, and it must not be taken for lost.
const EVENTS = {
  UserPromptSubmit: null,
  PostToolBatch: null,
  Stop: null,
  StopFailure: null,
  PreCompact: null,
  SessionEnd: 5,
};
const NEXT =
  "Agents that are already running rotate by /clear until you run /reload-plugins in them. `herd-resume watch` shows the fleet.";

const claudeHooks = new HooksFile(claude, "settings.json", EVENTS, removeStatusLine);

export const claudeTooling: Tooling = {
  kind: claude,
  oldestVersion: "2.1.200",
  usage: claudeUsage,
  context: claudeContext,
  relaunch: claudeRelaunch,
  screen: classifyClaude,
  installFlags: {
    ...REPLACE_FLAG,
    "--statusline": "add the context and phase to Claude Code's status line, below any line of your own",
  },
  readStatusLine,
  rivalAdvice: switchOverAdvice,
  blockedBy: (system, project) => hooksBlockedBy(settingsLayers(system, claudeHome(system.environment), project)),

  standing(system) {
    const hooks = claudeHooks.standing(system);
    return hooks === "current" && outdatedModFiles(system).length > 0 ? "outdated" : hooks;
  },

  async install(system, { dryRun = false, replaceScripts, statusline }) {
    checkModPlace(system);
    const isModNew = outdatedModFiles(system).length > 0;
    const hooks = claudeHooks.install(system, dryRun, (document) => {
      if (statusline) addStatusLine(document, system.environment);
      return replaceScripts ? removeHooks(document, ({ command }) => SCRIPT.test(command)) : [];
    });
    if (!dryRun) copyMod(system);
    return [
      ...(isModNew ? [`${dryRun ? "Would install" : "Installed"} the mod in ${modFolderOf(system)}.`] : []),
      statusline ? { ...hooks, done: hooks.done.replace(" hooks ", " hooks and status line ") } : hooks,
      ...(replaceScripts ? keepCheckpoint(system, dryRun) : []),
      ...(dryRun ? [] : [NEXT]),
    ];
  },

  uninstall(system, isDryRun) {
    const mod = hasOurMod(system)
      ? [`${isDryRun ? "Would remove" : "Removed"} the mod from ${modFolderOf(system)}.`]
      : [];
    const hooks = claudeHooks.uninstall(system, isDryRun);
    if (!isDryRun) removeMod(system);
    return [hooks, ...mod];
  },

  async checkUp(system, setUp) {
    const isInstalled = claudeHooks.standing(system) !== "absent";
    return [
      ...claudeHooks.check(system, INSTALL),
      ...(isInstalled ? [...checkMod(system, setUp), ...checkSettings(system, setUp)] : []),
    ];
  },
};

function keepCheckpoint(system: System, isDryRun: boolean): Step[] {
  const isSet = new ConfigSource(system).current().config.options.checkpoint !== undefined;
  if (isSet || !hasCheckpointCommand(system.files, claudeHome(system.environment))) return [];
  const change = setConfigKey(system, "checkpoint", CHECKPOINT, isDryRun);
  return [{ ...change, done: `Set checkpoint in ${change.path}, so that /checkpoint still runs before each memo.` }];
}
