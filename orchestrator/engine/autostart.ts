import type { Environment } from "../../pane-io/host.ts";
import type { Situation } from "../../policies/cycle/courier.ts";
import { courierInCharge } from "../../policies/cycle/courier.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { typesKeys } from "../../policies/model/methods.ts";
import { KINDS, VARIABLE_NAMES } from "../agents/registry.ts";
import { statePath } from "../platform/folders.ts";
import { CERTIFICATES_ASIDE } from "../platform/program.ts";
import type { System } from "../platform/system.ts";
import type { Runtime } from "./runtime.ts";

/** Agents that start together would otherwise each start a supervisor, all but one in vain. */
const STARTING_MS = 3000;
const HOUSEKEEPING_MS = 6 * 3_600_000;
/** What belongs to one pane. Each kind adds what belongs to one agent, credentials included. */
const PANES_OWN = /^(HERD_RESUME_(PANE|SWAP)|HERDR_(PANE|TAB|WORKSPACE|PLUGIN)_)/;

/** Makes sure that some process looks at an agent whose record has changed. */
export function announceChange(runtime: Runtime, agent: Agent, situation: Situation): void {
  const { settings, supervisor } = situation;
  runtime.inbox.post(agent.key);
  if (supervisor === "running") {
    if (settings.autostart && needsTyping(agent, situation)) startStandby(runtime);
  } else if (supervisor === "dry-run") return;
  else if (settings.autostart && (agent.pane || settings.standstillAlerts || agent.attention?.stoppage))
    autostart(runtime);
  else if ((!needsSupervisor(agent, situation) && agent.outbox.length > 0) || claimHousekeeping(runtime.system))
    startChores(runtime.system);
}

/** A short-lived process that sees to alerts, history and pruning. */
export function startChores({ processes, environment }: System): void {
  processes.startSupervisor(withoutAgentsOwn(environment), ["--notices"]);
}

/** The hook that has ordered it would be ended with the turn that it cuts, so it takes a process of its own. */
export function startCompaction({ processes, environment }: System, { key }: Agent): void {
  processes.startSupervisor(withoutAgentsOwn(environment), ["--compact", key]);
}

/** Starts a background supervisor unless one runs, or a dry run has promised that nothing is typed. */
export function autostart(runtime: Runtime): void {
  if (runtime.supervisor.holder() || runtime.dryRun.holder()) return;
  startOnce(runtime.system, startingMarker(runtime.system.environment), []);
}

/** No further hook runs in such an agent until a supervisor has typed, so none would notice one that hangs. */
export function needsTyping(agent: Agent, situation: Situation): boolean {
  return (
    agent.cycle.phase !== "watching" &&
    agent.pane !== null &&
    !situation.hold &&
    typesKeys(courierInCharge(agent, situation).courier.method)
  );
}

function needsSupervisor(agent: Agent, { couriers }: Situation): boolean {
  return !agent.mod && couriers.some(({ method }) => typesKeys(method));
}

/** With no supervisor to do it, a short-lived process prunes our folders from time to time. */
function claimHousekeeping({ files, clock, environment }: System): boolean {
  const path = statePath(environment, "housekeeping");
  const last = files.stat(path);
  if (last && Math.abs(clock.now() - last.modifiedAt) < HOUSEKEEPING_MS) return false;
  files.replace(path, "");
  return last !== null;
}

function startStandby({ standby, system }: Runtime): void {
  if (!standby.holder()) startOnce(system, statePath(system.environment, "standby.starting"), ["--standby"]);
}

function startOnce({ files, clock, processes, environment }: System, marker: string, flags: readonly string[]): void {
  if (Math.abs(clock.now() - (files.stat(marker)?.modifiedAt ?? 0)) < STARTING_MS) return;
  files.replace(marker, "");
  processes.startSupervisor(withoutAgentsOwn(environment), flags);
}

export function startingMarker(environment: Environment): string {
  return statePath(environment, "starting");
}

function withoutAgentsOwn(environment: Environment): Environment {
  const { [CERTIFICATES_ASIDE]: certificates, ...rest } = environment;
  const isOwn = (name: string): boolean =>
    PANES_OWN.test(name) ||
    Object.values<string>(VARIABLE_NAMES).includes(name) ||
    KINDS.some(
      ({ variables: { prefixes, folders } }) =>
        prefixes.some((start) => name.startsWith(start)) && !folders.includes(name),
    );
  const kept = Object.entries(rest).filter(([name]) => !isOwn(name));
  return { ...Object.fromEntries(kept), ...(certificates && { NODE_EXTRA_CA_CERTS: certificates }) };
}
