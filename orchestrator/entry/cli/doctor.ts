import type { Command } from "commander";
import { openHosts } from "../../../pane-io/hosts.ts";
import { sendTestAlert } from "../../doctor/check-alerts.ts";
import { checkSetUp } from "../../doctor/checks.ts";
import { renderFindings } from "../../views/findings.ts";
import { examples, openRuntime, print, printJson, screenSize } from "./output.ts";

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
      else print(renderFindings(findings, screenSize()));
      if (findings.some(({ status }) => status === "failure")) process.exitCode = 1;
    });
}
