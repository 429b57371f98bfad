import type { Hosts } from "../../pane-io/hosts.ts";
import { counted } from "../../policies/format.ts";
import { runNotifyCommand } from "../alerts/notify-command.ts";
import { unreachedWarning } from "../alerts/reach.ts";
import { postAlerts } from "../alerts/webhook.ts";
import type { Finding } from "../kinds/kind.ts";
import { orNull } from "../runtime/hosts.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { LogEvent } from "../store/logs.ts";
import { configPath } from "../system/folders.ts";
import { failure, ok, warning } from "./findings.ts";

export function checkAlerts(runtime: Runtime): Finding[] {
  const unreached = unreachedWarning(runtime);
  const { length } = runtime.unsent.names();
  return [
    unreached ? warning(unreached.text, unreached.fix) : ok("Alerts have a way to reach you."),
    ...(length > 0
      ? [warning(`notify_url has not taken ${counted(length, "alert")} yet.`, "Run `herd-resume doctor --notify`.")]
      : []),
  ];
}

/** Tries each way that is set up, at once and with no queue. */
export async function sendTestAlert(runtime: Runtime, hosts: Hosts): Promise<Finding[]> {
  const event: LogEvent = { at: Date.now(), type: "alert", code: "test", message: "This is a test alert." };
  const { settings } = runtime.generalSettings(process.cwd(), runtime.supervision() ?? runtime.ownVariables());
  const { notifyCommand: command, notifyUrl: url } = settings;
  const toasts = await Promise.all(
    hosts.discover().map((address) => orNull(hosts.open(address).notify("herd-resume", event.message))),
  );
  const findings = toasts.includes("shown") ? [ok("herdr showed a test alert.")] : [];
  if (url) {
    const refusal = await postAlerts(url, [event]);
    findings.push(
      refusal
        ? failure(`notify_url did not take a test alert (${refusal.reason}).`, "Check the address.")
        : ok("notify_url took a test alert."),
    );
  }
  if (command) {
    const fault = await runNotifyCommand(runtime.system.processes, command, event);
    findings.push(
      fault
        ? failure(`The notify command failed: ${fault}.`, "Try it in a shell, with a message as its last argument.")
        : ok("The notify command took a test alert."),
    );
  }
  const fix = `Set notify_url or notify_command in ${configPath(runtime.system.environment)}.`;
  return findings.length > 0 ? findings : [warning("The test alert reached nobody.", fix)];
}
