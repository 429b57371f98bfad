import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { type Command, Option } from "commander";
import type { ModelInputs } from "../../../policies/cost/model.ts";
import { Sample, type SessionHistory, withLifetime } from "../../../policies/cost/sample.ts";
import { entryOf } from "../../../policies/cost/tally.ts";
import { lowestAllowed, tune } from "../../../policies/cost/tuning.ts";
import { isOurRotation } from "../../../policies/cycle/rotation.ts";
import { counted } from "../../../policies/format.ts";
import { LIFETIMES_MS } from "../../../policies/model/cache.ts";
import { needsNoKeys } from "../../../policies/model/methods.ts";
import { DEFAULT_THRESHOLD } from "../../../policies/model/settings.ts";
import { TOOLINGS } from "../../agents/registry.ts";
import { decimal, TOKENS, tokenCount } from "../../config/values.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { UserError } from "../../platform/text.ts";
import { applyThreshold } from "../../setup/apply-threshold.ts";
import { readUsage } from "../../usage/read-usage.ts";
import { usageSource } from "../../usage/source.ts";
import { notesOn, renderTuning } from "../../views/tune-report.ts";
import { tuningSvg } from "../../views/tune-svg.ts";
import { examples, openRuntime, optionOf, print, printJson, say, screenSize, warn } from "./output.ts";
import { configuredPrices, PATHS_HELP, warnOfGaps } from "./usage-input.ts";

interface TuneOptions extends Partial<ModelInputs> {
  json?: boolean;
  details?: boolean;
  svg?: string;
  apply?: boolean;
  largest?: boolean;
  threshold?: number;
  cache?: keyof typeof LIFETIMES_MS;
}

/** With fewer, even the growth per request is a guess. */
const REQUESTS_TO_APPLY = 30;

export function addTune(program: Command): void {
  program
    .command("tune")
    .description("find the cheapest threshold for your own sessions")
    .argument("[path...]", PATHS_HELP)
    .option("--apply", "write the cheapest threshold to the config")
    .addOption(new Option("--largest", "write the largest one within 5% of it instead").implies({ apply: true }))
    .option("--details", "also show the cost curve, the inputs and the other policies")
    .option("--threshold <tokens>", "compare the policies at this size (default: yours)", optionOf(TOKENS))
    .addOption(
      new Option("--cache <lifetime>", "replay as with this cache (default: as recorded)").choices(
        Object.keys(LIFETIMES_MS),
      ),
    )
    .option("--svg <file>", "also draw the cost curve")
    .option("--json", "print JSON")
    .optionsGroup("Inputs, each in place of the fitted one. With the first two and no path, no transcript is read:")
    .option("--baseline <tokens>", "context after a clear", optionOf(tokenCount(1, 10e6)))
    .option("--growth <tokens>", "growth per request", optionOf(tokenCount(1, 1e6)))
    .option("--read <multiplier>", "cache-read price over input price", optionOf(decimal(0.001, 100)))
    .option("--write <multiplier>", "cache-write price over input price", optionOf(decimal(0, 100)))
    .option("--handoff-requests <count>", "requests at full context that a handoff takes", optionOf(decimal(0, 1000)))
    .option("--restart-cost <tokens>", "cost of starting again, in input tokens", optionOf(tokenCount(0, 100e6)))
    .option("--pace <requests>", "requests a minute", optionOf(decimal(0.001, 1000)))
    .addHelpText(
      "after",
      examples(
        "tune",
        "tune --details",
        "tune --threshold 200k --cache 5m",
        "tune --svg curve.svg --apply",
        "tune --baseline 86k --growth 1.5k --read 0.05 --handoff-requests 9 --restart-cost 237k",
      ),
    )
    .action((paths: string[], options: TuneOptions) => runTune(openRuntime(), paths, options));
}

function runTune(runtime: Runtime, paths: string[], options: TuneOptions): void {
  const { json, details = false, svg, apply, largest, threshold, cache, ...given } = options;
  const { settings } = runtime.generalSettings(null, runtime.ownVariables());
  const prices = configuredPrices(runtime);
  const sample = new Sample(prices);
  const isFormulaOnly = paths.length === 0 && given.baseline !== undefined && given.growth !== undefined;
  const historyOf = sessionHistories(runtime);
  const skipped = isFormulaOnly
    ? { damagedRows: 0, unreadable: [] }
    : readUsage(usageSource(runtime, paths, [TOOLINGS[0]]), (file) =>
        sample.openSession(historyOf(basename(file, ".jsonl"))),
      );
  const sessions = sample.sessions().map((session) => (cache ? withLifetime(session, cache) : session));
  const unknownModels = [...sample.unpricedModels];
  warnOfGaps(skipped, unknownModels);
  if (!isFormulaOnly && sessions.length === 0)
    throw new UserError(
      `No main conversation of ${TOOLINGS[0].kind.title} has a priced request, so there is nothing to fit.`,
    );

  const fixed = threshold ?? (settings.fitThreshold ? DEFAULT_THRESHOLD : settings.threshold);
  const tuning = tune(sessions, prices, given, { ...settings, threshold: fixed });
  if (json) printJson({ ...tuning, notes: notesOn(tuning), unknownModels, ...skipped });
  else print(renderTuning(tuning, screenSize().columns, details || threshold !== undefined));
  if (svg) writeFileSync(svg, tuningSvg(tuning));
  if (!apply) return;
  if (!isFormulaOnly && tuning.requests < REQUESTS_TO_APPLY)
    throw new UserError(
      `The config is unchanged: ${counted(tuning.requests, "request")} cannot set a threshold, and it takes ${REQUESTS_TO_APPLY}.`,
    );
  const chosen = largest ? tuning.largestWithin5Percent : tuning.best;
  const lines = applyThreshold(runtime, Math.max(chosen, lowestAllowed(tuning.inputs)));
  if (json) warn(lines.join("\n"));
  else say(`\n${lines.join("\n")}`);
}

function sessionHistories(runtime: Runtime): (sessionId: string) => SessionHistory {
  const asked = new Map<string | null, number | null>();
  const resumed = new Set<string | null>();
  const swaps = new Map<string | null, number[]>();
  for (const rotation of runtime.history.newestFirst()) {
    if (!isOurRotation(rotation)) continue;
    if (needsNoKeys(rotation.method)) entryOf(swaps, rotation.sessionBefore, () => []).push(rotation.at);
    else {
      asked.set(rotation.sessionBefore, rotation.askedAt);
      resumed.add(rotation.sessionAfter);
    }
  }
  return (id) => ({ followsRotation: resumed.has(id), askedAt: asked.get(id) ?? null, swapsAt: swaps.get(id) ?? [] });
}
