import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { openHosts } from "../../pane-io/hosts.ts";
import { DEFAULT_KIND, KINDS } from "../kinds/index.ts";
import type { Runtime } from "../runtime.ts";
import { hasOurHooks, readSettings } from "../setup/install.ts";
import { copyProgram } from "../setup/program.ts";
import type { LogEvent } from "../store/logs.ts";
import { superviseInBackground, superviseInForeground } from "../supervisor/lifetime.ts";
import { logLine } from "../views/events.ts";
import { runInstall } from "./install.ts";
import { examples, openRuntime, print, printJson } from "./output.ts";
import { requireGoodSettings, rivalWarning } from "./preflight.ts";
import { stopOnSignals } from "./signals.ts";

interface WatchOptions {
  json?: boolean;
}

export function addWatch(program: Command): void {
  program
    .command("watch")
    .description("supervise every agent, and show what happens")
    .option("--json", "print each event as a JSON line")
    .addHelpText("after", examples("watch", "watch --json >> events.jsonl"))
    .action((options: WatchOptions) => watch(openRuntime(), options));

  // What a hook starts when no supervisor runs.
  program.command("supervise", { hidden: true }).action(async () => {
    await superviseInBackground(openRuntime(), openHosts(process.env), stopOnSignals());
    process.exit();
  });
}

async function watch(runtime: Runtime, { json }: WatchOptions): Promise<void> {
  requireGoodSettings(runtime);
  const show = (event: LogEvent): void => (json ? printJson(event) : print(logLine(event)));
  const say = (message: string): void => show({ at: Date.now(), type: "info", message });
  for (const warning of await checkHooks(runtime, !json)) say(warning);

  let leading: boolean | undefined;
  await superviseInForeground(runtime, openHosts(process.env), stopOnSignals(), (supervisor) => {
    supervisor?.reporter.listen(show);
    if (leading !== (supervisor !== null))
      say(supervisor ? "Supervising." : "Another watch is supervising; this one takes over when it ends.");
    leading = supervisor !== null;
  });
  say(handOver(runtime));
  process.exit();
}

/** Offers to install missing hooks, brings their program up to date, and gives what a person should know. */
async function checkHooks(runtime: Runtime, mayAsk: boolean): Promise<string[]> {
  const { system } = runtime;
  const installed = (): boolean => KINDS.some((kind) => hasOurHooks(system, kind));
  if (!installed()) readSettings(system, DEFAULT_KIND);
  if (!installed() && mayAsk && process.stdin.isTTY && process.stdout.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stdout });
    const reply = await terminal.question(
      `The ${DEFAULT_KIND.title} hooks are not installed. Install them now? [Y/n] `,
    );
    terminal.close();
    if (/^(y|yes|)$/i.test(reply.trim())) runInstall(runtime, DEFAULT_KIND, {});
  }
  if (installed()) copyProgram(system);
  const missing = installed()
    ? []
    : ["The hooks are not installed, so no agent is measured. Run `herd-resume install`."];
  return [...missing, ...KINDS.flatMap((kind) => rivalWarning(runtime, kind) ?? [])];
}

/** Leaves a background supervisor if agents need one, and says what goes on. */
function handOver(runtime: Runtime): string {
  const { processes, environment } = runtime.system;
  const stop = "`herd-resume pause` stops it.";
  if (runtime.supervisor.holder()) return `Rotation goes on in another process. ${stop}`;
  if (!runtime.generalSettings(null, null).settings.autostart)
    return "Stopped. Nothing is typed until the next `herd-resume watch`, as autostart is off.";
  if (runtime.agents.live().length === 0)
    return `Stopped. Rotation goes on in the background once an agent starts. ${stop}`;
  processes.startSupervisor(environment);
  return `Rotation goes on in the background. ${stop}`;
}
