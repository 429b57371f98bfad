import { hasWorkInHand, isAtWork, stoppageOf } from "../../policies/attention/stoppage.ts";
import type { EventOf } from "../../policies/cycle/events.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { isAlive } from "../platform/system.ts";
import { evidenceOf } from "./evidence.ts";
import type { Runtime } from "./runtime.ts";

/** Whether the end of its process may have left work undone that nobody has seen to. */
export function mayBeStranded(agent: Agent): boolean {
  return stoppageOf(agent) !== null || (agent.life !== "gone" && hasWorkInHand(agent));
}

/** The pane's shell outlives a host that only hands over to a newer one. */
export function isHostGone({ system }: Runtime, { attention }: Agent): boolean {
  const { host, shell } = attention?.launch ?? {};
  return Boolean(host) && ![host, shell].some((one) => one && isAlive(system.processes, one));
}

/** The event for an agent whose process has ended. `successors`: the records that may have taken its place. */
export function exitOf(
  runtime: Runtime,
  agent: Agent,
  { isPaneClosed = false, successors }: { isPaneClosed?: boolean; successors?: readonly Agent[] } = {},
): EventOf<"exited"> {
  if (!mayBeStranded(agent) || isPaneClosed) return { type: "exited", isAttended: true };
  const { pane, session, servedSession, server } = agent;
  const stoppage = stoppageOf(agent);
  const hostGone = isHostGone(runtime, agent);
  // A served session goes on without the process that showed it.
  const goesOn = !stoppage && servedSession !== undefined && (!server || isAlive(runtime.system.processes, server));
  const isSuccessor = (other: Agent): boolean =>
    other.attention?.formerKey === agent.key ||
    (other.life === "running" &&
      runtime.agents.isRunning(other.key) &&
      (other.session.id === session.id ||
        (pane !== null &&
          other.pane?.host.endpoint === pane.host.endpoint &&
          other.pane.currentId === pane.currentId)));
  // A hang-up can make an agent end its turn, and say goodbye, as if a person had.
  const wasLeft =
    !hostGone &&
    agent.life !== "gone" &&
    (session.cleared || (!stoppage && isAtWork(agent) && evidenceOf(runtime.system, agent).busy === false));
  const isAttended = goesOn || wasLeft || (successors ?? runtime.agents.all()).some(isSuccessor);
  return { type: "exited", isAttended, isHostGone: hostGone };
}

/** The running agents, and those that ended with work undone that nobody has seen to. */
export function shownAgents(runtime: Runtime): Agent[] {
  const all = runtime.agents.all();
  const isLive = ({ key, life }: Agent): boolean => life === "running" && runtime.agents.isRunning(key);
  const stranded = all
    .filter((agent) => !runtime.agents.isRunning(agent.key) && mayBeStranded(agent))
    .map((agent) => runtime.decide(agent, exitOf(runtime, agent, { successors: all })).agent)
    .filter(({ standstill }) => standstill);
  return [...all.filter(isLive), ...stranded];
}
