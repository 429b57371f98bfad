import { basename, join, resolve } from "node:path";
import type { Command } from "commander";
import { Prices } from "../../policies/cost/prices.ts";
import { estimatedSavingUsd } from "../../policies/cost/saving.ts";
import { COUNT } from "../config/values.ts";
import type { HistoryEntry } from "../store/logs.ts";
import { homeOf } from "../system/folders.ts";
import { renderHistory } from "../views/history.ts";
import { momentType } from "./moment.ts";
import { examples, openRuntime, optionOf, print, printJson } from "./output.ts";
import { isNamedBy } from "./pane-argument.ts";

interface HistoryOptions {
  pane?: string;
  project?: string;
  since?: number;
  until?: number;
  limit?: number;
  json?: boolean;
}

const SHOWN_BY_DEFAULT = 50;

export function addHistory(program: Command): void {
  program
    .command("history")
    .description("list past rotations, oldest first")
    .option("--pane <pane>", "only this pane id or agent name")
    .option("--project <folder>", "only this folder and those below it; its last name will do")
    .option("--since <time>", "from this date, or from this long ago", optionOf(momentType("start")))
    .option("--until <time>", "up to this date, or up to this long ago", optionOf(momentType("end")))
    .option("--limit <count>", `only the latest (default: ${SHOWN_BY_DEFAULT}, or all with --json)`, optionOf(COUNT))
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples("history --since 12h", "history --project . --since 2026-03-01 --json", "history --pane reviewer"),
    )
    .action((options: HistoryOptions) => {
      const runtime = openRuntime();
      const home = homeOf(process.env);
      const prices = new Prices(runtime.config.current().config.prices);
      const matching = [...runtime.history.newestFirst()]
        .filter((entry) => matches(entry, options, home))
        .map((entry) => ({ ...entry, estimatedSavingUsd: estimatedSavingUsd(entry, prices) }));
      const entries = matching.slice(0, options.limit ?? (options.json ? Infinity : SHOWN_BY_DEFAULT)).reverse();
      if (options.json) printJson({ rotations: entries });
      else print(renderHistory(entries, matching, home));
    });
}

function matches(
  entry: HistoryEntry,
  { pane, project, since = -Infinity, until = Infinity }: HistoryOptions,
  home: string,
): boolean {
  const folder = entry.project ?? "";
  const inProject = (wanted: string): boolean =>
    `${folder}/`.startsWith(join(resolve(wanted.replace(/^~(?=\/|$)/, home)), "/")) ||
    basename(folder).normalize().toLowerCase() === wanted.replace(/\/$/, "").normalize().toLowerCase();
  return (
    entry.at >= since && entry.at <= until && (!pane || isNamedBy(pane, entry)) && (!project || inProject(project))
  );
}
