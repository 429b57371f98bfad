import { oneLine } from "../../policies/format.ts";
import type { Variables } from "../../policies/model/settings.ts";
import { VARIABLE_NAMES } from "../agents/registry.ts";
import { setConfigKey } from "../config/edit.ts";
import type { Runtime } from "../engine/runtime.ts";

const VARIABLE = VARIABLE_NAMES.threshold;

/** Writes the threshold to the config. Gives what was done, and all that would override it. */
export function applyThreshold(runtime: Runtime, threshold: number): string[] {
  const value = `${threshold / 1000}k`;
  const { path } = setConfigKey(runtime.system, "threshold", value, false);
  const places: [string, Variables | null][] = [
    ["this shell", runtime.ownVariables()],
    ["the running supervisor", runtime.supervision()],
    ...runtime.configuredVariables().map(({ owner, variables }): [string, Variables] => [owner, variables]),
    ...runtime.agents
      .live()
      .map(({ project, variables }): [string, Variables] => [`an agent in ${project}`, variables]),
  ];
  const variables = places.flatMap(([place, set]) =>
    set?.[VARIABLE] ? [`${VARIABLE}=${set[VARIABLE]} in ${place} overrides it.`] : [],
  );
  const projects = runtime.config.current().config.projects.filter(({ options }) => options.threshold !== undefined);
  return [
    `Wrote threshold = "${value}" to ${path}.`,
    ...new Set(variables),
    ...projects.map(({ folder }) => `The config's table for ${folder} overrides it there.`),
  ].map(oneLine);
}
