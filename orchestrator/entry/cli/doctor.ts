import type { Command } from "commander";
import { openHosts } from "../../../pane-io/hosts.ts";
import { oneLine } from "../../../policies/format.ts";
import type { Finding } from "../../agents/port/findings.ts";
import { sendTestAlert } from "../../doctor/check-alerts.ts";
import { checkSetUp } from "../../doctor/checks.ts";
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
      const findings = [...(await checkSetUp(runtime, hosts)), ...(notify ? await sendTestAlert(runtime) : [])];
      if (json) printJson({ findings });
      else
        for (const { status, text, fix } of findings)
          print(`${MARKS[status]}  ${oneLine(text)}${fix ? `\n      Fix: ${oneLine(fix)}` : ""}`);
      if (findings.some(({ status }) => status === "failure")) process.exitCode = 1;
    });
}
