import { type Settings, VARIABLE_NAMES, type Variables } from "../../policies/agent/settings.ts";
import type { JsonObject } from "../system/text.ts";
import { badValue, type Config, type Options } from "./parse.ts";
import type { Whereabouts } from "./projects.ts";
import { isOptedOutThere, tablesFor } from "./projects.ts";
import { METHOD, SWITCH, TOKENS, type ValueType } from "./values.ts";

/** Variables, and whose they are. */
export interface Layer {
  owner: string;
  variables: Variables;
}

export function variablesIn(environment: JsonObject): Variables {
  const values = VARIABLE_NAMES.map((name) => [name, String(environment[name] ?? "").trim()]);
  return Object.fromEntries(values.filter(([, value]) => value !== ""));
}

/** The first layer that sets a variable wins, then the project's table, then the rest of the config. */
export function resolveSettings(
  config: Config,
  place: Whereabouts,
  layers: readonly Layer[],
): { settings: Settings; problems: string[] } {
  const tables = tablesFor(config, place);
  const options: Options = Object.assign({}, config.options, ...tables.map((table) => table.options));
  const problems: string[] = [];

  function variable<T>(name: keyof Variables, type: ValueType<T>, ifBad?: T): { value: T; source: string } | undefined {
    for (const { owner, variables } of layers.filter((layer) => layer.variables[name] !== undefined)) {
      const parsed = type.parse(variables[name]);
      if (parsed === undefined) problems.push(badValue(`${owner}'s ${name}`, variables[name], type));
      const value = parsed ?? ifBad;
      if (value !== undefined) return { value, source: `${owner}'s ${name}` };
    }
    return undefined;
  }

  const threshold = variable("CLAUDE_CHECKPOINT_TOKENS", TOKENS);
  const method = variable("HERD_RESUME_METHOD", METHOD);
  const sourceOf = (key: keyof Options): string => {
    const table = tables.findLast((candidate) => candidate.options[key] !== undefined);
    return table ? `config.toml, for ${table.folder}` : options[key] ? "config.toml" : "default";
  };
  const settings: Settings = {
    threshold: threshold?.value ?? options.threshold ?? 300_000,
    thresholdSource: threshold?.source ?? sourceOf("threshold"),
    method: method?.value ?? options.method ?? "auto",
    methodSource: method?.source ?? sourceOf("method"),
    waitTimeoutMs: options.wait_timeout ?? 600_000,
    quietPeriodMs: options.quiet_period ?? 60_000,
    maxRotations: options.max_rotations ?? 3,
    autostart: options.autostart ?? true,
    // A value that cannot be read was most likely meant to opt out.
    autoResume:
      variable("CLAUDE_AUTO_RESUME", SWITCH, false)?.value ??
      (isOptedOutThere(config, place) ? false : options.auto_resume) ??
      true,
    resumePrompt: options.resume_prompt ?? null,
    checkpoint: options.checkpoint || null,
    notifyCommand:
      layers.map((layer) => layer.variables.AUTO_RESUME_NOTIFY_CMD).find(Boolean) ?? (options.notify_command || null),
    notifyUrl: options.notify_url || null,
    language: options.language ?? "en",
    early: options.early ?? null,
    standstillAlerts: options.standstill_alerts ?? true,
    ledger: options.ledger ?? true,
  };
  return { settings, problems };
}
