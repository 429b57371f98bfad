import { type AutoFacts, type AutoFit, describeFit, fitThreshold } from "../../policies/cost/auto-threshold.ts";
import type { Prices } from "../../policies/cost/prices.ts";
import { type Context, newContext } from "../../policies/model/facts.ts";
import { DEFAULT_THRESHOLD, type Settings, type Variables } from "../../policies/model/settings.ts";
import { VARIABLE_NAMES } from "../agents/registry.ts";
import { badValue, type Config, type Options } from "../config/parse.ts";
import { pricesIn } from "../config/prices.ts";
import type { Whereabouts } from "../config/projects.ts";
import { isOptedOutThere, tablesFor } from "../config/projects.ts";
import { METHOD, SWITCH, THRESHOLD, type ValueType } from "../config/values.ts";

type Fittable = AutoFacts & Pick<Context, "model">;

const UNKNOWN_CONTEXT: Fittable = { ...newContext("joined", 0), model: null };

/** Variables, and whose they are. */
export interface Layer {
  owner: string;
  variables: Variables;
}

/**
 * The first layer that sets a variable wins, then the project's table, then the rest of the config. With no `context`,
 * a fitted threshold is that of an agent of which nothing is known.
 */
export function resolveSettings(
  config: Config,
  place: Whereabouts,
  layers: readonly Layer[],
  context: Fittable = UNKNOWN_CONTEXT,
): { settings: Settings; problems: string[] } {
  const tables = tablesFor(config, place);
  const options: Options = Object.assign({}, config.options, ...tables.map((table) => table.options));
  const problems: string[] = [];

  function variable<T>(name: string, type: ValueType<T>, ifBad?: T): { value: T; source: string } | undefined {
    for (const { owner, variables } of layers.filter((layer) => layer.variables[name] !== undefined)) {
      const parsed = type.parse(variables[name]);
      if (parsed === undefined) problems.push(badValue(`${owner}'s ${name}`, variables[name], type));
      const value = parsed ?? ifBad;
      if (value !== undefined) return { value, source: `${owner}'s ${name}` };
    }
    return undefined;
  }

  const threshold = variable(VARIABLE_NAMES.threshold, THRESHOLD);
  const method = variable(VARIABLE_NAMES.method, METHOD);
  const sourceOf = (key: keyof Options): string => {
    const table = tables.findLast((candidate) => candidate.options[key] !== undefined);
    return table ? `config.toml, for ${table.folder}` : options[key] ? "config.toml" : "default";
  };
  const chosen = threshold?.value ?? options.threshold ?? DEFAULT_THRESHOLD;
  const source = threshold?.source ?? sourceOf("threshold");
  const settings: Settings = {
    ...(chosen === "auto"
      ? fitted(context, pricesIn(config), source)
      : { threshold: chosen, thresholdSource: source, fitThreshold: null }),
    method: method?.value ?? options.method ?? "auto",
    methodSource: method?.source ?? sourceOf("method"),
    waitTimeoutMs: options.wait_timeout ?? 600_000,
    quietPeriodMs: options.quiet_period ?? 60_000,
    maxRotations: options.max_rotations ?? 3,
    autostart: options.autostart ?? true,
    // A value that cannot be read was most likely meant to opt out.
    autoResume:
      variable(VARIABLE_NAMES.autoResume, SWITCH, false)?.value ??
      (isOptedOutThere(config, place) ? false : options.auto_resume) ??
      true,
    resumePrompt: options.resume_prompt ?? null,
    checkpoint: options.checkpoint || null,
    notifyCommand:
      layers.map((layer) => layer.variables[VARIABLE_NAMES.notifyCommand]).find(Boolean) ??
      (options.notify_command || null),
    notifyUrl: options.notify_url || null,
    language: options.language ?? "en",
    early: options.early ?? null,
    standstillAlerts: options.standstill_alerts ?? true,
    recover: options.recover ?? ["api-error"],
    ledger: options.ledger ?? true,
  };
  return { settings, problems };
}

function fitted(
  context: Fittable,
  prices: Prices,
  source: string,
): Pick<Settings, "threshold" | "thresholdSource" | "fitThreshold"> {
  const fitOf = (one: Fittable): AutoFit => fitThreshold(one, prices.of(one.model ?? ""));
  const fit = fitOf(context);
  return {
    threshold: fit.threshold,
    thresholdSource: `auto in ${source}, ${describeFit(context, fit)}`,
    fitThreshold: (later) => fitOf(later).threshold,
  };
}
