import type { Command } from "commander";
import { openHosts } from "../../../pane-io/hosts.ts";
import { shownAgents } from "../../engine/exits.ts";
import { fleetRows, listPanes } from "../../fleet/rows.ts";
import { upgradeSteps } from "../../fleet/warnings.ts";
import { homeOf } from "../../platform/folders.ts";
import { renderStatus } from "../../views/status.ts";
import { examples, openRuntime, print, printJson, screenSize, warn } from "./output.ts";

export function addStatus(program: Command): void {
  program
    .command("status")
    .description("show every agent, its context and why it waits")
    .option("--json", "print JSON")
    .addHelpText("after", examples("status", "status --json | jq '.agents[] | select(.needsPerson)'"))
    .action(async ({ json }: { json?: boolean }) => {
      const runtime = openRuntime();
      const agents = shownAgents(runtime);
      const rows = fleetRows(runtime, agents, await listPanes(openHosts(process.env), agents));
      const holder = runtime.supervisor.holder();
      const supervisor = holder && { pid: holder.process.pid, mode: holder.mode };
      const status = { agents: rows, supervisor, paused: runtime.holds.isAllPaused() };
      if (json) printJson(status);
      else print(renderStatus(status, homeOf(process.env), screenSize()));
      for (const { text, fix } of upgradeSteps(runtime)) warn(`herd-resume: ${text} ${fix}`);
      const stateFault = runtime.stateFault();
      const unrecorded = stateFault ? [`${stateFault}, so agents may be missing here, and figures old.`] : [];
      for (const problem of [...runtime.settingProblems(), ...unrecorded]) {
        warn(`herd-resume: ${problem}`);
        process.exitCode = 1;
      }
    });
}
