import { agentLabel } from "../../policies/agent/facts.ts";
import { courierInCharge } from "../../policies/cycle/courier.ts";
import { describeProofs, isOurRotation } from "../../policies/cycle/rotation.ts";
import type { AgentKind, Finding } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { hasOurMod, modFolderOf, outdatedModFiles } from "../setup/mod-files.ts";
import { localTime } from "../system/time.ts";
import { failure, isOlder, ok, warning } from "./findings.ts";

const INSTALL = "Run `herd-resume install`.";
const ROTATIONS_SEARCHED = 200;

/** What is set up for this kind of agent, what its running agents have shown, and the last rotation that was checked. */
export function checkMethod(
  runtime: Runtime,
  kind: AgentKind,
  version: string | undefined,
  folders: readonly string[],
): Finding[] {
  return [
    ...whatIsSetUp(runtime, kind, version, folders),
    ...whatAgentsShow(runtime, kind),
    lastRotation(runtime, kind),
  ];
}

function whatIsSetUp(
  runtime: Runtime,
  kind: AgentKind,
  version: string | undefined,
  folders: readonly string[],
): Finding[] {
  const { system } = runtime;
  const { mod } = kind;
  const { method, methodSource } = runtime.generalSettings(
    null,
    runtime.supervision() ?? runtime.ownVariables(),
  ).settings;
  if (!mod) return [ok(`${kind.title} is set to rotate by /clear, its only method.`)];
  if (method === "clear") return [ok(`${kind.title} is set to rotate by /clear: set by ${methodSource}.`)];
  const without = (why: string, fix: string): Finding =>
    method === "auto"
      ? warning(`${why}, so /clear is typed instead.`, fix)
      : failure(`${why}, so nothing is rotated in place.`, fix);
  if (!hasOurMod(system, kind)) return [without("The mod is not installed", INSTALL)];
  if (version && isOlder(version, mod.oldestVersion))
    return [
      without(`${kind.title} ${version} may be too old for the mod`, `Upgrade it to ${mod.oldestVersion} or later.`),
    ];
  const blocks = new Set(folders.flatMap((folder) => mod.blockedBy(system, folder) ?? []));
  if (blocks.size > 0)
    return [...blocks].map((cause) =>
      without(
        `The mod does not load where ${cause}`,
        "Whoever owns that file can allow it. Until then, keep agents in panes.",
      ),
    );
  return [
    outdatedModFiles(system, kind).length > 0
      ? warning("The mod is from another release than this command.", INSTALL)
      : ok(`The mod for rotating in place is installed in ${modFolderOf(system, kind)}.`),
  ];
}

/** One line for each method and reason. */
function whatAgentsShow(runtime: Runtime, kind: AgentKind): Finding[] {
  const groups = new Map<string, { finding: (names: string) => Finding; names: string[] }>();
  for (const agent of kind.mod ? runtime.agents.live().filter((one) => one.kind === kind.name) : []) {
    const situation = runtime.situationOf(agent, runtime.supervision());
    const { courier, why } = courierInCharge(agent, situation);
    const isInPlace = courier.method === "in-place";
    if (isInPlace ? agent.mod?.fault !== null || agent.mod.failure : situation.settings.method !== "auto") continue;
    const fix = "If it ran before `install`, run /reload-plugins in it. /plugin shows whether the mod is loaded.";
    const finding = (names: string): Finding =>
      isInPlace
        ? ok(`The mod answers in ${names}, and is to rotate in place: ${why}.`)
        : warning(`${names} is to rotate by /clear: ${why}.`, fix);
    const key = `${courier.method} ${why}`;
    groups.set(key, { finding, names: [...(groups.get(key)?.names ?? []), agentLabel(agent)] });
  }
  return [...groups.values()].map(({ finding, names }) => finding(names.join(", ")));
}

function lastRotation({ history }: Runtime, { name, title }: AgentKind): Finding {
  const last = history.latest(ROTATIONS_SEARCHED).findLast((entry) => entry.kind === name && isOurRotation(entry));
  if (!last) return ok(`No rotation of ${title} has been seen yet. \`herd-resume rotate PANE\` tries one.`);
  const text = `The last rotation of ${title} (${last.method}, ${localTime(last.at).slice(0, 16)})`;
  if (last.outcome === "failed") return warning(`${text} failed.`, "See `herd-resume history`.");
  return ok(`${text} ended as ${last.outcome}. Checked: ${describeProofs(last.checked)}.`);
}
