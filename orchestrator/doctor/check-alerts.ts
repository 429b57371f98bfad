import { counted } from "../../policies/format.ts";
import type { Finding } from "../agents/port/findings.ts";
import { failure, ok, warning } from "../agents/port/findings.ts";
import { KINDS } from "../agents/registry.ts";
import { unreachedWarning } from "../alerts/reach.ts";
import { requestTestAlert } from "../alerts/test-alert.ts";
import { startChores } from "../engine/autostart.ts";
import type { Runtime } from "../engine/runtime.ts";
import { configPath, programPath } from "../platform/folders.ts";
import { isProgramInstalled, LAUNCHER } from "../platform/program.ts";
import type { System } from "../platform/system.ts";
import { TEST_ALERT } from "../store/inbox.ts";

const LAUNCH_MS_MAX = 10_000;

export function checkAlerts(runtime: Runtime): Finding[] {
  const unreached = unreachedWarning(runtime);
  const { length } = runtime.unsent.names();
  return [
    unreached
      ? warning(unreached.text, unreached.fix)
      : ok("A way for alerts is set. `herd-resume doctor --notify` tries it."),
    ...(length > 0
      ? [warning(`notify_url has not taken ${counted(length, "alert")} yet.`, "Run `herd-resume doctor --notify`.")]
      : []),
  ];
}

/** The supervisor sends it, or else a process that is started as a hook would start one. */
export async function sendTestAlert(runtime: Runtime): Promise<Finding[]> {
  const { system } = runtime;
  const stateFault = runtime.stateFault();
  if (stateFault)
    return [failure(`No alert can be sent, as ${stateFault}.`, "Make it a folder that you can write to.")];
  const holder = runtime.supervisor.holder();
  const sender = holder ? `the supervisor (process ${holder.process.pid})` : "a process such as a hook starts";
  const request = { folder: process.cwd(), variables: runtime.ownVariables() };
  const outcome = await requestTestAlert(system, request, () =>
    holder ? runtime.inbox.post(TEST_ALERT) : startAsHook(system),
  );
  if (!outcome)
    return [
      failure(
        `No test alert was sent: ${sender} did not answer.`,
        "Run `herd-resume install`, and start any `watch` again.",
      ),
    ];
  const { toast, url, command } = outcome;
  const findings = toast === null ? [ok(`herdr showed a test alert from ${sender}.`)] : [];
  if (url === null) findings.push(ok(`notify_url took a test alert from ${sender}.`));
  if (url) {
    const fix = "Check the address. A proxy or NODE_EXTRA_CA_CERTS has to be set where that process starts.";
    findings.push(failure(`notify_url did not take a test alert (${url}) from ${sender}.`, fix));
  }
  if (command === null) findings.push(ok(`The notify command took a test alert from ${sender}.`));
  if (command) {
    const fix = "Try it in a shell, with a message as its last argument.";
    findings.push(failure(`The notify command failed: ${command}. It was run by ${sender}.`, fix));
  }
  const fix = `Set notify_url or notify_command in ${configPath(system.environment)}.`;
  return findings.length > 0 ? findings : [warning("The test alert reached nobody.", fix)];
}

async function startAsHook(system: System): Promise<void> {
  if (!isProgramInstalled(system)) return startChores(system);
  const launcher = programPath(system.environment, LAUNCHER);
  await system.processes.run("sh", [launcher, KINDS[0].name, "chores"], { timeoutMs: LAUNCH_MS_MAX });
}
