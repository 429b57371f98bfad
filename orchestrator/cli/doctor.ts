import type { Command } from "commander";
import { type Hosts, openHosts } from "../../pane-io/hosts.ts";
import { oneLine } from "../../policies/format.ts";
import { runNotifyCommand } from "../alerts/notify-command.ts";
import { checkSetUp } from "../doctor/checks.ts";
import type { Finding } from "../kinds/kind.ts";
import { orNull } from "../runtime/hosts.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { LogEvent } from "../store/logs.ts";
import { configPath } from "../system/folders.ts";
import { examples, openRuntime, print, printJson } from "./output.ts";

const MARKS: Readonly<Record<Finding["status"], string>> = { ok: "ok  ", warning: "warn", failure: "FAIL" };

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check the set-up, and give the fix for each fault")
    .option("--notify", "also send a test alert")
    .option("--json", "print JSON")
    .addHelpText("after", examples("doctor", "doctor --notify"))
    .action(async ({ notify, json }: { notify?: boolean; json?: boolean }) => {
      const runtime = openRuntime();
      const hosts = openHosts(process.env);
      const findings = [...(await checkSetUp(runtime, hosts)), ...(notify ? await sendTestAlert(runtime, hosts) : [])];
      if (json) printJson({ findings });
      else
        for (const { status, text, fix } of findings)
          print(`${MARKS[status]}  ${oneLine(text)}${fix ? `\n      Fix: ${oneLine(fix)}` : ""}`);
      if (findings.some(({ status }) => status === "failure")) process.exitCode = 1;
    });
}

async function sendTestAlert(runtime: Runtime, hosts: Hosts): Promise<Finding[]> {
  const event: LogEvent = { at: Date.now(), type: "alert", code: "test", message: "This is a test alert." };
  const command = runtime.generalSettings(null, runtime.supervision() ?? runtime.ownVariables()).settings.notifyCommand;
  const sent = await Promise.all(
    hosts
      .discover()
      .filter(({ kind }) => kind === "herdr")
      .map((address) => orNull(hosts.open(address).notify("herd-resume", event.message))),
  );
  const toHosts: Finding[] = sent.some((result) => result !== null)
    ? [{ status: "ok", text: "A test alert was sent to herdr, which shows it if its notifications are on." }]
    : [];
  if (!command)
    return [
      ...toHosts,
      {
        status: "warning",
        text: "No notify command is set.",
        fix: `Set notify_command in ${configPath(process.env)}.`,
      },
    ];
  const failure = await runNotifyCommand(runtime.system.processes, command, event);
  if (!failure) return [...toHosts, { status: "ok", text: "The notify command took a test alert." }];
  return [
    ...toHosts,
    {
      status: "failure",
      text: `The notify command failed: ${failure}.`,
      fix: `Try it in a shell: ${command} 'a message'`,
    },
  ];
}
