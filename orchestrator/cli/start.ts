import type { Command } from "commander";
import { openHosts } from "../../pane-io/hosts.ts";
import { passOnNotices } from "../alerts/pass-on.ts";
import { answerTestAlerts } from "../alerts/test-alert.ts";
import { fleetWarnings } from "../fleet/warnings.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { refreshProgram } from "../setup/install.ts";
import { upgradeWatch } from "../setup/program.ts";
import { keepHouse } from "../supervisor/housekeeping.ts";
import { standBy, superviseInBackground } from "../supervisor/lifetime.ts";
import { programPath } from "../system/folders.ts";
import { examples, openRuntime, print, warn } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";
import { stopOnSignals } from "./signals.ts";

export function addStart(program: Command): void {
  program
    .command("start")
    .description("supervise in the background, for as long as herdr or any agent runs")
    .addHelpText("after", examples("start"))
    .action(() => start(openRuntime()));

  // What `start` and the hooks run.
  program
    .command("supervise", { hidden: true })
    .option("--with-hosts")
    .option("--notices")
    .option("--standby")
    .action(async ({ withHosts, notices, standby }: { withHosts?: boolean; notices?: boolean; standby?: boolean }) => {
      const runtime = openRuntime();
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
  refreshProgram(system);
  for (const warning of fleetWarnings(runtime)) warn(warning);
  const holder = runtime.supervisor.isOutdated() ? null : runtime.supervisor.holder();
  if (!holder) system.processes.startSupervisor(system.environment, ["--with-hosts"]);
  print(
    holder
      ? `Process ${holder.process.pid} is supervising already.`
      : "Supervising in the background. `herd-resume watch` shows the fleet.",
  );
}
