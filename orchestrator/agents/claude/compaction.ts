// Where Claude Code compacts, as its settings imply. Our mod asks Claude Code itself too, and the lower counts.

import type { Environment } from "../../../pane-io/host.ts";
import { modelName } from "../../../policies/cost/prices.ts";
import type { Measurement } from "../../../policies/model/reports.ts";
import { parseCount, SWITCH } from "../../config/values.ts";
import type { JsonObject } from "../../platform/text.ts";
import { objectIn } from "../../platform/text.ts";
import { OVERRIDE_WINDOW } from "./mod/override-values.ts";
import type { SettingsLayer } from "./settings-files.ts";
import { settingIn } from "./settings-files.ts";

export const COMPACTION_RESERVE = 33_000;
const REPLY_RESERVE = 20_000;
export const SMALL_WINDOW = 200_000;
export const LARGE_WINDOW = 1_000_000;
const LARGE_WINDOW_COMPACTS_AT = 360_000;
const CHOSEN_WINDOW_MIN = 100_000;
const HAS_LARGE_WINDOW = /^claude-(?:opus-(?:4-[7-9]|[5-9])|sonnet-[5-9]|haiku-(?:5-5|[6-9])|fable|mythos)/;

/** All that one process was started with. */
export interface Setup {
  environment: Environment;
  layers: readonly SettingsLayer[];
  commandLine: string;
}

export function compactionPoint(
  window: number,
  model: string | null,
  { environment, layers, commandLine }: Setup,
): number {
  const isOn = (name: string): boolean => SWITCH.parse(environment[name]) === true;
  const isOff =
    isOn("DISABLE_AUTO_COMPACT") ||
    isOn("DISABLE_COMPACT") ||
    settingIn(layers, (values) => values.autoCompactEnabled) === false;
  // It would then run into the end of its window.
  if (isOff) return window - COMPACTION_RESERVE;
  const ofModel = ({ modelSettings }: JsonObject): unknown =>
    objectIn(Object.entries(objectIn(modelSettings)).find(([id]) => model && modelName(id) === modelName(model))?.[1])
      .autoCompactWindow;
  const variable = environment.CLAUDE_CODE_AUTO_COMPACT_WINDOW;
  const chosen = parseCount(
    (variable !== OVERRIDE_WINDOW && variable) ||
      / --autocompact[ =](\S+)/.exec(commandLine)?.[1] ||
      settingIn(layers, (values) => ofModel(values) ?? values.autoCompactWindow),
  );
  const used = Math.min(window, chosen ? Math.max(chosen, CHOSEN_WINDOW_MIN) : window);
  const usual = !chosen && window >= LARGE_WINDOW ? LARGE_WINDOW_COMPACTS_AT : used - COMPACTION_RESERVE;
  // A share under 1% is our mod's own, in a swap.
  const percent = Number.parseFloat(environment.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE ?? "");
  return percent >= 1 ? Math.min(usual, Math.floor(((used - REPLY_RESERVE) * percent) / 100)) : usual;
}

/** For a release that does not say. In doubt it is the small one, which only makes rotations earlier. */
export function likelyWindow({ model, tokens }: Measurement, { environment, layers, commandLine }: Setup): number {
  const named =
    / --model[ =](\S+)/.exec(commandLine)?.[1] ??
    environment.ANTHROPIC_MODEL ??
    settingIn(layers, (values) => values.model);
  const isLarge = /\[1m\]/i.test(`${named} ${model}`) || HAS_LARGE_WINDOW.test(modelName(model ?? ""));
  const mayBeLarge = SWITCH.parse(environment.CLAUDE_CODE_DISABLE_1M_CONTEXT) !== true;
  const stated = parseCount(environment.CLAUDE_CODE_MAX_CONTEXT_TOKENS);
  return stated || ((isLarge && mayBeLarge) || tokens > SMALL_WINDOW ? LARGE_WINDOW : SMALL_WINDOW);
}
