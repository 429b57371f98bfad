import type { Command } from "commander";
import { openHosts } from "../../pane-io/hosts.ts";
import { fleetWarnings } from "../fleet/warnings.ts";
import { KINDS } from "../kinds/index.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { hasOurHooks } from "../setup/install.ts";
import { copyProgram } from "../setup/program.ts";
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
    .action(async ({ withHosts }: { withHosts?: boolean }) => {
      await superviseInBackground(openRuntime(), openHosts(process.env), stopOnSignals().isStopped, withHosts);
      process.exit();
    });
}

function start(runtime: Runtime): void {
  const { system } = runtime;
  requireGoodSettings(runtime);
  if (KINDS.some((kind) => hasOurHooks(system, kind))) copyProgram(system);
  for (const warning of fleetWarnings(runtime)) warn(warning);
  const holder = runtime.supervisor.holder();
  if (!holder) system.processes.startSupervisor(system.environment, ["--with-hosts"]);
  print(
    holder
      ? `Process ${holder.process.pid} is supervising already.`
      : "Supervising in the background. `herd-resume watch` shows the fleet.",
  );
}
