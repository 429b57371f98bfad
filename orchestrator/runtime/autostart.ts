import type { Environment } from "../../pane-io/host.ts";
import type { Situation } from "../../policies/cycle/courier.ts";
import { courierInCharge } from "../../policies/cycle/courier.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../system/folders.ts";
import type { System } from "../system/system.ts";
import type { Runtime } from "./runtime.ts";

/** Agents that start together would otherwise each start a supervisor, all but one in vain. */
const STARTING_MS = 3000;
const HOUSEKEEPING_MS = 6 * 3_600_000;
/** What belongs to one agent or pane, credentials included. */
const AGENTS_OWN =
  /^(CLAUDE|ANTHROPIC|CODEX|OPENAI|AUTO_RESUME_|HERD_RESUME_(PANE|METHOD)|HERDR_(PANE|TAB|WORKSPACE|PLUGIN)_)/;
const FOLDERS = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"];
/** Where the hooks' launcher keeps NODE_EXTRA_CA_CERTS. */
export const CERTIFICATES_ASIDE = "HERD_RESUME_CA_CERTS";

/** Makes sure that some process looks at an agent whose record has changed. */
export function announceChange(runtime: Runtime, agent: Agent, situation: Situation): void {
  const { settings, supervisor } = situation;
  runtime.inbox.post(agent.key);
  const isOutdated = supervisor === "running" && runtime.supervisor.isOutdated();
  if (supervisor === "running" && !isOutdated) {
    if (settings.autostart && needsTyping(agent, situation)) startStandby(runtime);
  } else if (supervisor === "dry-run") return;
  else if (isOutdated || (settings.autostart && (agent.pane || settings.standstillAlerts))) autostart(runtime);
  else if ((agent.mod && agent.outbox.length > 0) || claimHousekeeping(runtime.system)) startChores(runtime.system);
}

/** A short-lived process that sees to alerts, history and pruning. */
export function startChores({ processes, environment }: System): void {
  processes.startSupervisor(withoutAgentsOwn(environment), ["--notices"]);
}

/** Starts a background supervisor unless one runs, or a dry run has promised that nothing is typed. */
export function autostart(runtime: Runtime): void {
  const holder = runtime.supervisor.holder();
  if ((holder && !runtime.supervisor.isOutdated(holder)) || runtime.dryRun.holder()) return;
  startOnce(runtime.system, startingMarker(runtime.system.environment), []);
}

/** No further hook runs in such an agent until a supervisor has typed, so none would notice one that hangs. */
export function needsTyping(agent: Agent, situation: Situation): boolean {
  const { courier } = courierInCharge(agent, situation);
  return agent.cycle.phase !== "watching" && agent.pane !== null && !situation.hold && courier.method === "clear";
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

export function withoutAgentsOwn(environment: Environment): Environment {
  const { [CERTIFICATES_ASIDE]: certificates, ...rest } = environment;
  const kept = Object.entries(rest).filter(([name]) => FOLDERS.includes(name) || !AGENTS_OWN.test(name));
  return { ...Object.fromEntries(kept), ...(certificates && { NODE_EXTRA_CA_CERTS: certificates }) };
}
