import type { Command } from "commander";
import { anyRecord } from "../../agents/port/install-record.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { statePath } from "../../platform/folders.ts";
import { copyProgram, removeProgram } from "../../platform/program.ts";
import type { System } from "../../platform/system.ts";
import { UserError } from "../../platform/text.ts";
import { isServiceInstalled, type ServiceManager, serviceManager, serviceText } from "../../setup/service.ts";
import { formatAddress, type ListenAddress } from "./metrics-server.ts";
import { examples, openRuntime, print, warn } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";
import { metricsOption } from "./watch.ts";

const TIMEOUT_MS = 30_000;

export function addService(program: Command): void {
  const service = program
    .command("service")
    .description("run watch under systemd or launchd")
    .addHelpText("after", examples("service install", "service uninstall"));
  service
    .command("install")
    .description("write a user service for watch, and start it")
    .option("--dry-run", "print the file and change nothing")
    .addOption(metricsOption())
    .addHelpText("after", examples("service install", "service install --metrics 0.0.0.0:9464"))
    .action((options: { dryRun?: boolean; metrics?: ListenAddress }) => installService(openRuntime(), options));
  service
    .command("uninstall")
    .description("stop the service and remove its file")
    .addHelpText("after", examples("service uninstall"))
    .action(() => uninstallService(openRuntime().system));
}

async function installService(
  runtime: Runtime,
  { dryRun, metrics }: { dryRun?: boolean; metrics?: ListenAddress },
): Promise<void> {
  const { system } = runtime;
  const manager = serviceManager(system.environment);
  const text = serviceText(manager, system.environment, metrics ? ["--metrics", formatAddress(metrics)] : []);
  requireGoodSettings(runtime);
  if (dryRun) return print(text.trimEnd());
  if (isServiceInstalled(system)) await failureOf(system, manager.stop);
  copyProgram(system);
  system.files.makeFolder(statePath(system.environment));
  system.files.replace(manager.path, text);
  print(`Wrote ${manager.path}.`);
  for (const command of manager.start) {
    const failure = await failureOf(system, command);
    if (failure)
      throw new UserError(`The service is not running: ${failure}. Run that command in a login session to see why.`);
  }
  print("The service is started, and starts at each login. `herd-resume watch` shows the fleet.");
}

async function uninstallService(system: System): Promise<void> {
  const manager = serviceManager(system.environment);
  if (!isServiceInstalled(system)) return print("No service is installed.");
  const failure = await failureOf(system, manager.stop);
  system.files.remove(manager.path);
  if (!anyRecord(system)) removeProgram(system);
  print(`Removed ${manager.path}.`);
  if (failure) warn(`If it was running, it still is: ${failure}.`);
}

async function failureOf({ processes }: System, [command, ...args]: ServiceManager["stop"]): Promise<string | null> {
  const { failure } = await processes.run(command, args, { timeoutMs: TIMEOUT_MS });
  return failure && `\`${[command, ...args].join(" ")}\` failed (${failure})`;
}
