import { courierInCharge } from "../../policies/cycle/courier.ts";
import { describeProofs, isOurRotation } from "../../policies/cycle/rotation.ts";
import { agentLabel } from "../../policies/model/facts.ts";
import { METHODS, typesKeys } from "../../policies/model/methods.ts";
import { type Finding, failure, isOlder, ok, versionOf, warning } from "../agents/port/findings.ts";
import type { AgentKind } from "../agents/port/kind.ts";
import type { Tooling } from "../agents/port/tooling.ts";
import type { Runtime } from "../engine/runtime.ts";
import { listOf } from "../fleet/names.ts";
import { installCommandOf, rivalWarning } from "../fleet/warnings.ts";
import { programPath } from "../platform/folders.ts";
import { isAnotherReleaseInstalled, LAUNCHER, outdatedFiles } from "../platform/program.ts";
import type { System } from "../platform/system.ts";
import { localTime } from "../platform/time.ts";
import { memoFolder } from "../store/memo-paths.ts";

const TIMEOUT_MS = 10_000;
const ROTATIONS_SEARCHED = 200;

/** What is set up for one kind of agent, and what has been seen of it. `projects`: those of its panes and agents. */
export async function checkKind(runtime: Runtime, tooling: Tooling, projects: readonly string[]): Promise<Finding[]> {
  const { system } = runtime;
  const { kind } = tooling;
  const home = kind.home(system.environment);
  if (!system.files.stat(home)) return [];
  const { settings } = runtime.generalSettings(null, runtime.supervision() ?? runtime.ownVariables());
  const version = await versionOf(system, kind.name, TIMEOUT_MS);
  const standing = tooling.standing(system);
  const folders = [process.cwd(), ...projects];
  const rivals = rivalWarning(system, tooling, projects);
  const blocks = new Set(folders.flatMap((folder) => tooling.blockedBy?.(system, folder) ?? []));
  return [
    checkVersion(tooling, version),
    ...(await checkInstall(system, tooling, standing)),
    ...((await tooling.checkUp?.(system, { version, settings, folders })) ?? []),
    ...(standing === "absent" ? [] : [...whatAgentsShow(runtime, kind), lastRotation(runtime, kind)]),
    ...(rivals ? [failure(`Rival hooks of ${kind.title} are registered.`, rivals)] : []),
    checkFolder(system, "Memo", memoFolder(home)),
    ...[...blocks].map((cause) => failure(`No hook of ${kind.title} runs where ${cause}.`, "Remove that setting.")),
  ];
}

export function checkFolder({ files }: System, purpose: string, folder: string): Finding {
  const fault = files.writeFault(folder);
  return fault
    ? failure(`${purpose} folder ${folder} cannot be written (${fault}).`, "Make it a folder that you can write to.")
    : ok(`${purpose} folder: ${folder}.`);
}

function checkVersion({ kind: { name, title }, oldestVersion }: Tooling, version: string | undefined): Finding {
  if (!version)
    return warning(`\`${name} --version\` gives no version.`, `Put ${title} ${oldestVersion} or later on PATH.`);
  return isOlder(version, oldestVersion)
    ? failure(`${title} ${version} is too old.`, `Upgrade it to ${oldestVersion} or later.`)
    : ok(`${title} ${version}.`);
}

/** What is outdated is among the steps of an upgrade. */
async function checkInstall(
  system: System,
  tooling: Tooling,
  standing: ReturnType<Tooling["standing"]>,
): Promise<Finding[]> {
  const { name, title } = tooling.kind;
  const fix = `Run \`${installCommandOf(tooling)}\`.`;
  if (standing === "absent") return [warning(`${title} has none of our hooks.`, fix)];
  // No agent has this event, so the hook starts, reads it and records nothing.
  const options = { input: '{"hook_event_name":"Doctor"}', timeoutMs: TIMEOUT_MS };
  const run = await system.processes.run("sh", [programPath(system.environment, LAUNCHER), name], options);
  if (run.failure) return [failure(`The hooks of ${title} cannot run (${run.failure}).`, fix)];
  if (standing === "outdated" || isAnotherReleaseInstalled(system)) return [];
  return outdatedFiles(system).length > 0
    ? [warning("The hooks lack a file, or run another Node than this command.", fix)]
    : [ok(`The hooks of ${title} are present and run.`)];
}

/** One line for each method and reason. */
function whatAgentsShow(runtime: Runtime, kind: AgentKind): Finding[] {
  const groups = new Map<string, { finding: (names: string[]) => Finding; names: string[] }>();
  for (const agent of runtime.agents.live().filter((one) => one.kind === kind.name)) {
    const situation = runtime.situationOf(agent, runtime.supervision());
    const { courier, why } = courierInCharge(agent, situation);
    const isFallback = courier !== situation.couriers[0] && situation.settings.method === "auto";
    if (kind.mod && !isFallback && (typesKeys(courier.method) || agent.mod?.fault !== null || agent.mod.failure))
      continue;
    const plan = `to rotate ${METHODS[courier.method].how}: ${why}.`;
    const fix = "If it ran before `install`, have it load its plugins again, or start it again.";
    const finding = (names: string[]): Finding => {
      const [who, verb] = [listOf(names), names.length === 1 ? "is" : "are"];
      if (isFallback) return warning(`${who} ${verb} ${plan}`, fix);
      return ok(kind.mod ? `The mod answers in ${who}, and is ${plan}` : `${who} ${verb} ${plan}`);
    };
    groups.set(plan, { finding, names: [...(groups.get(plan)?.names ?? []), agentLabel(agent)] });
  }
  return [...groups.values()].map(({ finding, names }) => finding(names));
}

function lastRotation({ history }: Runtime, { name, title }: AgentKind): Finding {
  const last = history.latest(ROTATIONS_SEARCHED).findLast((entry) => entry.kind === name && isOurRotation(entry));
  if (!last) return ok(`No rotation of ${title} has been seen yet. \`herd-resume rotate PANE\` tries one.`);
  const text = `The last rotation of ${title} (${last.method}, ${localTime(last.at).slice(0, 16)})`;
  if (last.outcome === "failed") return warning(`${text} failed.`, "See `herd-resume history`.");
  return ok(`${text} ended as ${last.outcome}. Checked: ${describeProofs(last.checked)}.`);
}
