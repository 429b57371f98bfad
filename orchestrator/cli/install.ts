import { join } from "node:path";
import type { Command } from "commander";
import { unreachedWarning } from "../alerts/reach.ts";
import { rivalWarning } from "../fleet/warnings.ts";
import { claude } from "../kinds/claude/kind.ts";
import { DEFAULT_KIND, KINDS } from "../kinds/index.ts";
import type { AgentKind } from "../kinds/kind.ts";
import { autostart } from "../runtime/autostart.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { setConfigKey } from "../setup/config-edit.ts";
import { type InstallOptions, install, uninstall } from "../setup/install.ts";
import { anyRecord } from "../setup/install-record.ts";
import { hasOurMod, modFolderOf, outdatedModFiles } from "../setup/mod-files.ts";
import { isProgramInstalled, outdatedFiles, removeProgram } from "../setup/program.ts";
import { setRecallServer } from "../setup/recall-server.ts";
import { isServiceInstalled } from "../setup/service.ts";
import { diffOf, type FileChange } from "../setup/user-file.ts";
import { GIVE_WAY } from "../store/inbox.ts";
import { messageOf } from "../system/text.ts";
import { kindOption } from "./kind-option.ts";
import { examples, openRuntime, print, UsageError, warn } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";

export function addInstall(program: Command): void {
  program
    .command("install")
    .description("add the hooks to the agent's settings, and the mod to Claude Code")
    .option("--dry-run", "show the change and make none")
    .addOption(kindOption("the agent to set up (default: claude)"))
    .option("--replace-scripts", "unregister the shell scripts that herd-resume replaces")
    .option("--statusline", "add the context and phase to Claude Code's status line, below any line of your own")
    .addHelpText(
      "after",
      examples("install --dry-run", "install --agent codex", "install --statusline", "install --replace-scripts"),
    )
    .action((options: InstallOptions & { agent?: AgentKind }) =>
      runInstall(openRuntime(), options.agent ?? DEFAULT_KIND, options),
    );

  program
    .command("uninstall")
    .description("undo install; memos, history and config stay")
    .option("--dry-run", "show the change and make none")
    .addOption(kindOption("only this agent (default: all)"))
    .addHelpText("after", examples("uninstall"))
    .action(({ agent, dryRun = false }: { agent?: AgentKind; dryRun?: boolean }) =>
      runUninstall(openRuntime(), agent ? [agent] : KINDS, dryRun),
    );
}

export function runInstall(runtime: Runtime, kind: AgentKind, options: InstallOptions): void {
  const { system } = runtime;
  const { dryRun = false, replaceScripts } = options;
  const home = kind.home(system.environment);
  if (options.statusline && kind !== claude) throw new UsageError(`--statusline is for ${claude.title} only.`);
  requireGoodSettings(runtime);
  const modChanges = outdatedModFiles(system, kind).length > 0;
  const isUpgrade = isProgramInstalled(system) && outdatedFiles(system).length > 0;
  const change = install(system, kind, options);
  if (modChanges) print(`${dryRun ? "Would install" : "Installed"} the mod in ${modFolderOf(system, kind)}.`);
  report(
    change,
    dryRun,
    `Installed the ${kind.title} hooks${options.statusline ? " and status line" : ""} in ${change.path}.`,
    `The hooks in ${change.path} are up to date.`,
  );

  addRecallServer(runtime, kind, dryRun);

  const hasCheckpoint = ["commands/checkpoint.md", "skills/checkpoint/SKILL.md"].some((path) =>
    system.files.stat(join(home, path)),
  );
  if (replaceScripts && hasCheckpoint && runtime.config.current().config.options.checkpoint === undefined) {
    const config = setConfigKey(system, "checkpoint", "Run the /checkpoint command.", dryRun);
    report(config, dryRun, `Set checkpoint in ${config.path}, so that /checkpoint still runs before each memo.`, "");
  }
  if (!dryRun && runtime.supervisor.isOutdated()) autostart(runtime);
  if (!dryRun && isUpgrade && runtime.supervisor.holder()?.mode === "watch")
    print("A `watch` in a terminal still runs the earlier release. Start it again.");
  const warning = dryRun && replaceScripts ? null : rivalWarning(runtime, kind);
  if (warning) print(warning);
  else if (!dryRun) print(kind.afterInstall);
  const unreached = dryRun ? null : unreachedWarning(runtime);
  if (unreached) print(`${unreached.text} ${unreached.fix}`);
}

/** Rotation works without it, so a config that cannot take it does not fail the install. */
function addRecallServer(runtime: Runtime, kind: AgentKind, dryRun: boolean): void {
  try {
    const change = setRecallServer(runtime.system, kind, true, dryRun);
    if (change && change.before !== change.after)
      report(change, dryRun, `Set the recall tool up in ${change.path}.`, "");
  } catch (error) {
    warn(`herd-resume: ${messageOf(error)}`);
  }
}

function runUninstall(runtime: Runtime, kinds: readonly AgentKind[], dryRun: boolean): void {
  const { system } = runtime;
  const mods = kinds.filter((kind) => hasOurMod(system, kind)).map((kind) => modFolderOf(system, kind));
  const changes = kinds
    .map((kind) => uninstall(system, kind, dryRun))
    .filter((change) => change.before !== change.after);
  for (const change of changes) report(change, dryRun, `Removed the hooks from ${change.path}.`, "");
  for (const kind of kinds) {
    const server = setRecallServer(system, kind, false, dryRun);
    if (server && server.before !== server.after)
      report(server, dryRun, `Removed the recall tool from ${server.path}.`, "");
  }
  for (const folder of mods) print(`${dryRun ? "Would remove" : "Removed"} the mod from ${folder}.`);
  if (changes.length === 0) print("No hooks of ours are installed.");
  if (dryRun) return;

  // Without hooks a record goes out of date, and must not lead to any more typing.
  const homes = kinds.map((kind) => kind.home(system.environment));
  for (const agent of runtime.agents.live().filter(({ home }) => homes.includes(home))) {
    runtime.doorbells.set(agent, "absent");
    runtime.agents.remove(agent.key);
  }
  if (anyRecord(system)) return;
  system.files.remove(runtime.doorbells.folder);
  if (isServiceInstalled(system)) print("The service still runs. `herd-resume service uninstall` removes it.");
  else removeProgram(system);
  if (runtime.supervisor.holder()?.mode === "background") runtime.inbox.post(GIVE_WAY);
}

function report(change: FileChange, dryRun: boolean, done: string, unchanged: string): void {
  if (change.before === change.after) print(unchanged);
  else print(dryRun ? `${diffOf(change)}Dry run: nothing was changed.` : done);
}
