import { HostError, type PaneHost } from "../../pane-io/host.ts";
import type { Hosts } from "../../pane-io/hosts.ts";
import type { Agent } from "../../policies/cycle/state.ts";

/** The hosts that this process can find, and those that only an agent's environment named. */
export function hostsOf(hosts: Hosts, agents: Iterable<Agent>): PaneHost[] {
  const addresses = [...hosts.discover(), ...[...agents].flatMap((agent) => agent.pane?.host ?? [])];
  return [...new Set(addresses.map((address) => hosts.open(address)))];
}

/** A host that is down, or a pane that has closed, is an everyday answer. */
export async function orNull<T>(request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof HostError) return null;
    throw error;
  }
}
