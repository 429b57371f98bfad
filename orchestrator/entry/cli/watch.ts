import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { openHosts } from "../../../pane-io/hosts.ts";
import { TOOLINGS } from "../../agents/registry.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { FleetFeed } from "../../fleet/feed.ts";
import { fleetWarnings, isInstalledForAny } from "../../fleet/warnings.ts";
import { upgradeWatch } from "../../platform/program.ts";
import { LogFollower } from "../../store/log-follower.ts";
import { HOOK_FAILED, type LogEvent } from "../../store/logs.ts";
import { logLine } from "../../views/events.ts";
import { rehearse } from "../supervisor/dry-run.ts";
import { superviseInForeground } from "../supervisor/lifetime.ts";
import { runInstall } from "./install.ts";
import { LiveView } from "./live-view.ts";
import { formatAddress, LISTEN_ADDRESS, type ListenAddress, serveMetrics } from "./metrics-server.ts";
import { examples, openRuntime, openRuntimeToWrite, optionOf, print, printJson, say } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";
import { stopOnSignals } from "./signals.ts";

interface WatchOptions {
  json?: boolean;
  dryRun?: boolean;
  metrics?: ListenAddress;
  service?: boolean;
}

const FOLLOW_MS = 500;

export function metricsOption(): Option {
  return new Option(
    "--metrics <[host:]port>",
    "serve Prometheus metrics, on loopback unless a host is given",
  ).argParser(optionOf(LISTEN_ADDRESS));
}

export function addWatch(program: Command): void {
  program
    .command("watch")
    .description("supervise every agent: a live table on a terminal, else log lines")
    .option("--dry-run", "say what would be typed, and type nothing")
    .option("--json", "print each event as a JSON line")
    .addOption(metricsOption())
    // Under an init system, a broken config must not end in a restart loop, and a stop must leave nothing running.
    .addOption(new Option("--service").hideHelp())
    .addHelpText("after", examples("watch", "watch --dry-run", "watch --metrics 9464", "watch --json >> events.jsonl"))
    .action((options: WatchOptions) => watch(options.dryRun ? openRuntime() : openRuntimeToWrite(), options));
}

async function watch(runtime: Runtime, { json, dryRun, metrics, service }: WatchOptions): Promise<void> {
  const { environment } = runtime.system;
  if (!service) requireGoodSettings(runtime);
  if (!dryRun) await offerInstall(runtime, !json);
  const hosts = openHosts(environment);
  const feed = new FleetFeed(runtime, hosts);
  const count = metrics && (await serveMetrics(runtime, feed, metrics));
  const signals = stopOnSignals();
  const isUpgraded = upgradeWatch(runtime.system);
  // The init system starts the new release.
  const isStopped = (): boolean => signals.isStopped() || (service === true && isUpgraded());
  const live =
    !json && process.stdout.isTTY && environment.TERM !== "dumb" ? new LiveView(runtime, feed, signals.stop) : null;
  const write = (event: LogEvent): void => (json ? printJson(event) : print(logLine(event)));
  const show = (event: LogEvent): void => {
    count?.(event);
    if (live) live.add(event);
    else write(event);
  };
  const info = (message: string): LogEvent => ({ at: Date.now(), type: "info", message });
  if (!live) for (const warning of fleetWarnings(runtime)) show(info(warning));
  if (metrics) show(info(`Metrics are at http://${formatAddress(metrics)}/metrics.`));

  const log = new LogFollower(runtime.system.files, runtime.log.path);
  // Our own supervisor's events are heard directly, so that they show even when the disk is full.
  const follow = (): void => {
    for (const event of log.take()) if (!feed.supervisor || event.code === HOOK_FAILED) show(event);
  };
  setInterval(follow, FOLLOW_MS);

  let role = "";
  const take = (next: string, message: string): void => {
    if (next !== role) show(info(message));
    role = next;
    if (live) live.role = next;
  };
  try {
    if (dryRun) {
      take("dry run", "Dry run: nothing is typed by this process.");
      await rehearse(runtime, hosts, isStopped, show);
    } else {
      await superviseInForeground(runtime, hosts, isStopped, (supervisor) => {
        follow();
        feed.supervisor = supervisor;
        supervisor?.reporter.listen(show);
        if (supervisor) take("supervising", "Supervising.");
        else take("following another watch", "Another watch is supervising; this one takes over when it ends.");
      });
    }
  } finally {
    live?.close();
  }
  const farewell = dryRun || service ? "Stopped." : handOver(runtime);
  if (live) say(farewell);
  else write(info(farewell));
  process.exit();
}

async function offerInstall(runtime: Runtime, mayAsk: boolean): Promise<void> {
  const [tooling] = TOOLINGS;
  if (isInstalledForAny(runtime.system)) return;
  // It names the line of a broken settings file.
  await tooling.install(runtime.system, { dryRun: true });
  if (!mayAsk || !process.stdin.isTTY || !process.stdout.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const reply = await terminal.question(`The ${tooling.kind.title} hooks are not installed. Install them now? [Y/n] `);
  terminal.close();
  if (/^(y|yes|)$/i.test(reply.trim())) await runInstall(runtime, tooling, {});
}

/** Leaves a background supervisor if agents need one, and says what goes on. */
function handOver(runtime: Runtime): string {
  const { processes, environment } = runtime.system;
  const stop = "`herd-resume pause` stops it.";
  if (runtime.supervisor.holder()) return `Rotation goes on in another process. ${stop}`;
  if (!runtime.generalSettings(null, null).settings.autostart)
    return "Stopped. Nothing is typed until the next `herd-resume watch`, as autostart is off.";
  if (runtime.agents.live().length === 0 && runtime.unsent.names().length === 0)
    return `Stopped. Rotation goes on in the background once an agent starts. ${stop}`;
  processes.startSupervisor(environment);
  return `Rotation goes on in the background. ${stop}`;
}
