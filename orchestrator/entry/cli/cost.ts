import type { Command } from "commander";
import type { Prices } from "../../../policies/cost/prices.ts";
import { type CostReport, costReport } from "../../../policies/cost/report.ts";
import { Spending } from "../../../policies/cost/spending.ts";
import { TOKENS } from "../../config/values.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { homeOf } from "../../platform/folders.ts";
import { localTime } from "../../platform/time.ts";
import { Lookup, lastOrNew } from "../../usage/last-result.ts";
import { findUsage, readFound, type Skipped, stampOfFound, type UsageSource } from "../../usage/read-usage.ts";
import { everySpender, usageSource } from "../../usage/source.ts";
import { renderCost } from "../../views/cost-report.ts";
import { examples, openRuntime, optionOf, print, printJson, screenSize } from "./output.ts";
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
      const report = reportOn(runtime, usageSource(runtime, paths, everySpender()), prices, threshold);
      const hasOwnPrices = Object.keys(prices.overrides).length > 0;
      if (json) printJson(report);
      else print(renderCost(report, { home: homeOf(process.env), columns: screenSize().columns, all, hasOwnPrices }));
      warnOfGaps(report, report.unknownModels);
    });
}

function reportOn(runtime: Runtime, source: UsageSource, prices: Prices, threshold?: number): CostReport & Skipped {
  const thresholds = new Lookup(
    (project: string) => threshold ?? runtime.generalSettings(project, runtime.ownVariables()).settings.threshold,
  );
  // Every time zone changes day on a quarter hour, so one conversion serves all of it.
  const days = new Lookup((quarter: number) => localTime(quarter * QUARTER_HOUR_MS).slice(0, 10));
  const found = findUsage(source);
  const files = stampOfFound(found);
  const stamp = files && JSON.stringify([source.paths, prices.overrides]) + files;
  return lastOrNew(source.cacheFolder, { stamp, lookups: [thresholds, days] }, () => {
    const spending = new Spending(prices, (at) =>
      at === null ? "(no date)" : days.of(Math.floor(at / QUARTER_HOUR_MS)),
    );
    const skipped = readFound(found, (file, project) => spending.openSession(file, project, thresholds.of(project)));
    spending.finish();
    return { ...costReport(spending, source.paths), ...skipped };
  });
}
