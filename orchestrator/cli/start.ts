import type { Command } from "commander";
import { openHosts } from "../../pane-io/hosts.ts";
import { passOnNotices } from "../alerts/pass-on.ts";
import { fleetWarnings } from "../fleet/warnings.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { refreshProgram } from "../setup/install.ts";
import { superviseInBackground } from "../supervisor/lifetime.ts";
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
    .action(async ({ withHosts, notices }: { withHosts?: boolean; notices?: boolean }) => {
      // This one ends by itself, once its notifications are out.
      if (notices) return passOnNotices(openRuntime(), openHosts(process.env));
      await superviseInBackground(openRuntime(), openHosts(process.env), stopOnSignals().isStopped, withHosts);
      process.exit();
    });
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
