import type { EventOf } from "../../policies/cycle/events.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { evidenceOf } from "./evidence.ts";
import type { Runtime } from "./runtime.ts";

/** The event for an agent whose process has ended. */
export function exitOf(runtime: Runtime, agent: Agent, isPaneGone = false): EventOf<"exited"> {
  // A served session goes on without the process that showed it.
  if (agent.turn.state !== "running" || isPaneGone || agent.servedSession) return { type: "exited", isAttended: true };
  const isSamePane = ({ pane }: Agent): boolean =>
    pane !== null && pane.host.endpoint === agent.pane?.host.endpoint && pane.currentId === agent.pane.currentId;
  const isSuccessor = (other: Agent): boolean => other.session.id === agent.session.id || isSamePane(other);
  const wasIdle = evidenceOf(runtime.system, agent).busy === false;
  return { type: "exited", isAttended: wasIdle || runtime.agents.live().some(isSuccessor) };
}

/** The running agents, and those that ended in mid-turn and that nobody has seen to. */
export function shownAgents(runtime: Runtime): Agent[] {
  const ended = runtime.agents
    .ended()
    .filter(({ turn, life, standstill }) => turn.state === "running" && (life !== "gone" || standstill));
  const stranded = ended
    .map((agent) => runtime.decide(agent, exitOf(runtime, agent)).agent)
    .filter(({ standstill }) => standstill);
  return [...runtime.agents.live(), ...stranded];
}
