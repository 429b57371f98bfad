import { HostError, type PaneDetails, type PaneHost } from "../../../pane-io/host.ts";
import type { Hosts } from "../../../pane-io/hosts.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import type { Processes } from "../../platform/system.ts";
import { ancestors } from "../../platform/system.ts";

/** Programs that give the agent a terminal of their own, and pass every key on to it. */
const WRAPPERS = /^(?:script|asciinema|ttyrec|sudo|su|doas|expect|unbuffer)$/;
const SHELLS_AND_LAUNCHERS = /^(?:(?:ba|da|z|k|a|fi)?sh|node|env)$/;

/** A pane, with the agent counted among those that have its keyboard where it has that through a wrapper. */
export async function inspectFor(processes: Processes, host: PaneHost, agent: Agent): Promise<PaneDetails> {
  const pane = await host.inspect(agent.pane?.currentId ?? "");
  const { pid } = agent.process;
  if (pane.foregroundPids.includes(pid) || !processes.describe(pid)?.hasKeyboard) return pane;
  for (const { name, pid: above } of ancestors(processes, pid)) {
    if (WRAPPERS.test(name) && pane.foregroundPids.includes(above))
      return { ...pane, foregroundPids: [...pane.foregroundPids, pid] };
    if (!WRAPPERS.test(name) && !SHELLS_AND_LAUNCHERS.test(name)) break;
  }
  return pane;
}

/** True in doubt: a pane that was moved answers to its old id, but a host can fail to answer at all. */
export async function holdsOwnPane(processes: Processes, hosts: Hosts, agent: Agent): Promise<boolean> {
  if (!agent.pane) return false;
  const { host } = agent.pane;
  try {
    return (await inspectFor(processes, hosts.open(host), agent)).foregroundPids.includes(agent.process.pid);
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return error.code !== "pane-gone" && hosts.discover().some(({ endpoint }) => endpoint === host.endpoint);
  }
}
