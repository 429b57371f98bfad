import { agentLabel } from "../../policies/agent/facts.ts";
import { courierInCharge } from "../../policies/cycle/courier.ts";
import type { AgentKind, Finding } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { hasOurMod, modFolderOf, outdatedModFiles } from "../setup/mod-files.ts";
import { failure, isOlder, ok, warning } from "./findings.ts";

const INSTALL = "Run `herd-resume install`.";

/** How this kind of agent will be rotated and why, then each running agent that fell back to `/clear`. */
export function checkMethod(runtime: Runtime, kind: AgentKind, version: string | undefined): Finding[] {
  const { system } = runtime;
  const { method, methodSource } = runtime.generalSettings(
    null,
    runtime.supervision() ?? runtime.ownVariables(),
  ).settings;
  if (!kind.mod) return [ok(`${kind.title} is rotated by /clear, its only method.`)];
  if (method === "clear") return [ok(`${kind.title} is rotated by /clear: set by ${methodSource}.`)];
  const without = (why: string, fix: string): Finding[] => [
    method === "auto"
      ? warning(`${why}, so /clear is typed instead.`, fix)
      : failure(`${why}, so nothing is rotated in place.`, fix),
  ];
  if (!hasOurMod(system, kind)) return without("The mod is not installed", INSTALL);
  if (version && isOlder(version, kind.mod.oldestVersion))
    return without(
      `${kind.title} ${version} may be too old for the mod`,
      `Upgrade it to ${kind.mod.oldestVersion} or later.`,
    );
  return [
    outdatedModFiles(system, kind).length > 0
      ? warning("The mod is from another release than this command.", INSTALL)
      : ok(`${kind.title} is rotated in place, by the mod in ${modFolderOf(system, kind)}.`),
    ...fallbacks(runtime, kind),
  ];
}

function fallbacks(runtime: Runtime, kind: AgentKind): Finding[] {
  return runtime.agents.live().flatMap((agent) => {
    const situation = runtime.situationOf(agent, runtime.supervision());
    const { courier, why } = courierInCharge(agent, situation);
    if (agent.kind !== kind.name || courier.method !== "clear" || situation.settings.method !== "auto") return [];
    const fix = "If it ran before `install`, run /reload-plugins in it. /plugin shows whether the mod is loaded.";
    return warning(`${agentLabel(agent)} is rotated by /clear: ${why}.`, fix);
  });
}
