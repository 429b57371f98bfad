import type { Prices } from "../../../policies/cost/prices.ts";
import { oneLine } from "../../../policies/format.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { pricesOf } from "../../fleet/prices.ts";
import { configPath } from "../../platform/folders.ts";
import { type Skipped, skippedLines } from "../../usage/read-usage.ts";
import { warn } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";

// What `cost`, `tune` and `context` share.

export const PATHS_HELP = "transcripts or folders of them (default: those of every home that our hooks have seen)";

/** A broken config may hide a price, so it stops the command. */
export function configuredPrices(runtime: Runtime): Prices {
  requireGoodSettings(runtime);
  return pricesOf(runtime);
}

export function warnOfGaps(skipped: Skipped, unknownModels: readonly string[]): void {
  for (const line of skippedLines(skipped)) warn(line);
  for (const model of unknownModels) {
    const name = JSON.stringify(oneLine(model));
    warn(
      `No price is known for ${name}, so its requests are in no dollar figure. Add [prices.${name}] with input = DOLLARS_PER_MILLION to ${configPath(process.env)}.`,
    );
  }
}
