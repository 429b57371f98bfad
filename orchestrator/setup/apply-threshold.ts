import { join } from "node:path";
import type { Variables } from "../../policies/agent/settings.ts";
import { oneLine } from "../../policies/format.ts";
import { KINDS } from "../kinds/index.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { setConfigKey } from "./config-edit.ts";

const VARIABLE = "CLAUDE_CHECKPOINT_TOKENS";

/** Writes the threshold to the config. Gives what was done, and all that would override it. */
export function applyThreshold(runtime: Runtime, threshold: number): string[] {
  const { files, environment } = runtime.system;
  const value = `${threshold / 1000}k`;
  const { path } = setConfigKey(runtime.system, "threshold", value, false);
  const places: [string, Variables | null][] = [
    ["this shell", runtime.ownVariables()],
    ["the running supervisor", runtime.supervision()],
    ...KINDS.map((kind): [string, Variables] => [
      join(kind.home(environment), kind.hooksFile),
      kind.configuredVariables(files, kind.home(environment)),
    ]),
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
