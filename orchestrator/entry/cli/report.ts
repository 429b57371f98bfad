import type { Command } from "commander";
import { openHosts } from "../../../pane-io/hosts.ts";
import { shownAgents } from "../../engine/exits.ts";
import { reportOf } from "../../fleet/report.ts";
import { fleetRows, listPanes } from "../../fleet/rows.ts";
import { renderReport } from "../../views/report.ts";
import { momentType } from "./moment.ts";
import { examples, openRuntime, optionOf, print, printJson, screenSize } from "./output.ts";

const SINCE_BY_DEFAULT_MS = 12 * 3_600_000;

export function addReport(program: Command): void {
  program
    .command("report")
    .description("say what happened while you were away, and who needs you")
    .option("--since <time>", "from this date, or from this long ago (default: 12h)", optionOf(momentType("start")))
    .option("--json", "print JSON")
    .addHelpText("after", examples("report", "report --since 2d --json"))
    .action(async ({ since = Date.now() - SINCE_BY_DEFAULT_MS, json }: { since?: number; json?: boolean }) => {
      const runtime = openRuntime();
      const agents = shownAgents(runtime);
      const rows = fleetRows(runtime, agents, await listPanes(openHosts(process.env), agents));
      const report = await reportOf(runtime, agents, rows, since);
      if (json) printJson(report);
      else print(renderReport(report, screenSize(), Date.now()));
    });
}
