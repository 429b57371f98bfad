import type { Command } from "commander";
import { openHosts } from "../../../pane-io/hosts.ts";
import { passOnNotices } from "../../alerts/pass-on.ts";
import { answerTestAlerts } from "../../alerts/test-alert.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { fleetWarnings } from "../../fleet/warnings.ts";
import { programPath } from "../../platform/folders.ts";
import { upgradeWatch } from "../../platform/program.ts";
import { carryOutCompaction } from "../supervisor/compaction.ts";
import { keepHouse } from "../supervisor/housekeeping.ts";
import { standBy, superviseInBackground } from "../supervisor/lifetime.ts";
import { examples, openRuntime, openRuntimeToWrite, print, warn } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";
import { stopOnSignals } from "./signals.ts";

interface SuperviseOptions {
  withHosts?: boolean;
  notices?: boolean;
  standby?: boolean;
  compact?: string;
}

export function addStart(program: Command): void {
  program
    .command("start")
    .description("supervise in the background, for as long as herdr or any agent runs")
    .addHelpText("after", examples("start"))
    .action(() => start(openRuntimeToWrite()));

  // What `start` and the hooks run.
  program
    .command("supervise", { hidden: true })
    .option("--with-hosts")
    .option("--notices")
    .option("--standby")
    .option("--compact <key>")
    .action(async ({ withHosts, notices, standby, compact }: SuperviseOptions) => {
      const runtime = openRuntime();
      if (compact) return carryOutCompaction(runtime, compact);
      if (notices) return doChores(runtime);
      if (standby && !(await standBy(runtime))) return;
      const { isStopped } = stopOnSignals();
      const isUpgraded = upgradeWatch(runtime.system);
      await superviseInBackground(runtime, openHosts(process.env), () => isStopped() || isUpgraded(), withHosts);
      if (isUpgraded() && !isStopped())
        runtime.system.processes.startSupervisor(
          process.env,
          withHosts ? ["--with-hosts"] : [],
          programPath(process.env, "cli.cjs"),
        );
      process.exit();
    });
}

/** What a supervisor would see to. This process ends by itself. */
async function doChores(runtime: Runtime): Promise<void> {
  const hosts = openHosts(process.env);
  await Promise.all([passOnNotices(runtime, hosts), answerTestAlerts(runtime, hosts)]);
  if (!runtime.supervisor.holder()) keepHouse(runtime);
}

function start(runtime: Runtime): void {
  const { system } = runtime;
  requireGoodSettings(runtime);
  for (const warning of fleetWarnings(runtime)) warn(warning);
  const holder = runtime.supervisor.holder();
  if (!holder) system.processes.startSupervisor(system.environment, ["--with-hosts"]);
  print(
    holder
      ? `Process ${holder.process.pid} is supervising already.`
      : "Supervising in the background. `herd-resume watch` shows the fleet.",
  );
}
