import { type Command, Option } from "commander";
import { anyRecord } from "../../agents/port/install-record.ts";
import type { InstallOptions, Step, Tooling } from "../../agents/port/tooling.ts";
import { TOOLINGS } from "../../agents/registry.ts";
import { unreachedWarning } from "../../alerts/reach.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { isInstalledForAny, rivalWarning, upgradeSteps } from "../../fleet/warnings.ts";
import { removeProgram } from "../../platform/program.ts";
import { diffOf } from "../../platform/user-file.ts";
import { isServiceInstalled } from "../../setup/service.ts";
import { GIVE_WAY } from "../../store/inbox.ts";
import { kindOption } from "./kind-option.ts";
import { examples, openRuntime, print, UsageError } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";

export function addInstall(program: Command): void {
  const [usual, ...others] = TOOLINGS;
  const install = program
    .command("install")
    .description("add our hooks or our mod to an agent")
    .option("--dry-run", "show the change and make none")
    .addOption(kindOption(`the agent to set up (default: ${usual.kind.name})`, TOOLINGS));
  const flags = TOOLINGS.flatMap((owner) =>
    Object.entries(owner.installFlags ?? {}).map(([flag, help]) => ({ owner, option: new Option(flag, help) })),
  );
  for (const { option } of flags) install.addOption(option);
  const shown = [
    "--dry-run",
    ...others.map(({ kind }) => `--agent ${kind.name}`),
    ...flags.map(({ option }) => option.flags),
  ];
  install
    .addHelpText("after", examples(...shown.map((words) => `install ${words}`)))
    .action(({ agent = usual, ...options }: InstallOptions & { agent?: Tooling }) => {
      const stray = flags.find(({ owner, option }) => owner !== agent && options[option.attributeName()]);
      if (stray) throw new UsageError(`${stray.option.flags} is for ${stray.owner.kind.title} only.`);
      return runInstall(openRuntime(), agent, options);
    });

  program
    .command("uninstall")
    .description("undo install; memos, history and config stay")
    .option("--dry-run", "show the change and make none")
    .addOption(kindOption("only this agent (default: all)", TOOLINGS))
    .addHelpText("after", examples("uninstall"))
    .action(({ agent, dryRun = false }: { agent?: Tooling; dryRun?: boolean }) =>
      runUninstall(openRuntime(), agent ? [agent] : TOOLINGS, dryRun),
    );
}

export async function runInstall(runtime: Runtime, tooling: Tooling, options: InstallOptions): Promise<void> {
  requireGoodSettings(runtime);
  tell(await tooling.install(runtime.system, options), options.dryRun);
  if (options.dryRun) return;
  const rivals = rivalWarning(runtime.system, tooling);
  if (rivals) print(rivals);
  for (const { text, fix } of [...upgradeSteps(runtime), unreachedWarning(runtime) ?? []].flat())
    print(`${text} ${fix}`);
}

function runUninstall(runtime: Runtime, toolings: readonly Tooling[], isDryRun: boolean): void {
  const { system } = runtime;
  if (
    tell(
      toolings.flatMap((tooling) => tooling.uninstall(system, isDryRun)),
      isDryRun,
    ) === 0
  )
    print("No hooks of ours are installed.");
  if (isDryRun) return;

  // Without hooks a record goes out of date, and must not lead to any more typing.
  const homes = toolings.map(({ kind }) => kind.home(system.environment));
  for (const agent of runtime.agents.live().filter(({ home }) => homes.includes(home))) {
    runtime.doorbells.set(agent, "absent");
    runtime.agents.remove(agent.key);
  }
  if (anyRecord(system) || isInstalledForAny(system)) return;
  system.files.remove(runtime.doorbells.folder);
  if (isServiceInstalled(system)) print("The service still runs. `herd-resume service uninstall` removes it.");
  else removeProgram(system);
  if (runtime.supervisor.holder()?.mode === "background") runtime.inbox.post(GIVE_WAY);
}

/** Gives the number of things said. */
function tell(steps: readonly Step[], isDryRun = false): number {
  const texts = steps.flatMap((step) => {
    if (typeof step === "string") return step;
    if (step.before === step.after) return step.unchanged ?? [];
    return isDryRun ? `${diffOf(step)}Dry run: nothing was changed.` : step.done;
  });
  for (const text of texts) print(text);
  return texts.length;
}
