import type { Command } from "commander";
import { Spending } from "../../../policies/cost/spending.ts";
import { entryOf } from "../../../policies/cost/tally.ts";
import { TOOLINGS } from "../../agents/registry.ts";
import { TOKENS } from "../../config/values.ts";
import { homeOf } from "../../platform/folders.ts";
import { localTime } from "../../platform/time.ts";
import { readUsage } from "../../usage/read-usage.ts";
import { usageSource } from "../../usage/source.ts";
import { costJson, renderCost } from "../../views/cost-report.ts";
import { examples, openRuntime, optionOf, print, printJson } from "./output.ts";
import { configuredPrices, PATHS_HELP, warnOfGaps } from "./usage-input.ts";

interface CostOptions {
  json?: boolean;
  all?: boolean;
  threshold?: number;
}

const QUARTER_HOUR_MS = 900_000;

export function addCost(program: Command): void {
  program
    .command("cost")
    .description("show what was spent, and on what")
    .argument("[path...]", PATHS_HELP)
    .option("--threshold <tokens>", "price the context above this size (default: yours)", optionOf(TOKENS))
    .option("--all", "list every project, model and day")
    .option("--json", "print JSON, with every session")
    .addHelpText("after", examples("cost", "cost path/to/transcripts --threshold 200k", "cost --json | jq .total"))
    .action((paths: string[], { json, all = false, threshold }: CostOptions) => {
      const runtime = openRuntime();
      const prices = configuredPrices(runtime);
      const spending = new Spending(prices, localDays());
      const thresholds = new Map<string, number>();
      const thresholdIn = (project: string): number =>
        threshold ??
        entryOf(thresholds, project, () => runtime.generalSettings(project, runtime.ownVariables()).settings.threshold);
      const source = usageSource(runtime, paths, TOOLINGS);
      const skipped = readUsage(source, (file, project) => spending.openSession(file, project, thresholdIn(project)));
      spending.finish();
      const unknownModels = [...spending.models.keys()].filter((model) => !prices.of(model));
      if (json) printJson({ ...costJson(spending), paths: source.paths, unknownModels, ...skipped });
      else print(renderCost(spending, source.paths, homeOf(process.env), all));
      warnOfGaps(skipped, unknownModels);
    });
}

/** Every time zone changes day on a quarter hour, so one conversion serves all of it. */
function localDays(): (at: number | null) => string {
  const days = new Map<number, string>();
  return (at) =>
    at === null ? "(no date)" : entryOf(days, Math.floor(at / QUARTER_HOUR_MS), () => localTime(at).slice(0, 10));
}
