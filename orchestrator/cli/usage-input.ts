import { Prices } from "../../policies/cost/prices.ts";
import { oneLine } from "../../policies/format.ts";
import { claude } from "../kinds/claude/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { configPath } from "../system/folders.ts";
import { UserError } from "../system/text.ts";
import { type Skipped, skippedLines } from "../usage/read-usage.ts";
import { warn } from "./output.ts";
import { requireGoodSettings } from "./preflight.ts";

// What `cost` and `tune` share.

import { existsSync } from "node:fs";
import { join } from "node:path";

export const PATHS_HELP = "transcripts or folders of them (default: all of Claude Code's)";

export function transcriptPaths(given: readonly string[]): readonly string[] {
  if (given.length > 0) return given;
  const folder = join(claude.home(process.env), "projects");
  if (!existsSync(folder)) throw new UserError(`No transcripts in ${folder}. Name a folder, or set CLAUDE_CONFIG_DIR.`);
  return [folder];
}

/** A broken config may hide a price, so it stops the command. */
export function configuredPrices(runtime: Runtime): Prices {
  requireGoodSettings(runtime);
  return new Prices(runtime.config.current().config.prices);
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
