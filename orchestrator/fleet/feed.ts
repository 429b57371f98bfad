import type { Hosts } from "../../pane-io/hosts.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { shownAgents } from "../engine/exits.ts";
import type { Runtime } from "../engine/runtime.ts";
import { type AgentRow, fleetRows, type Listing, listPanes } from "./rows.ts";

/** What a supervisor in this process keeps up to date. */
interface Supervised {
  agents: ReadonlyMap<string, Agent>;
  panes: { listings: readonly Listing[] };
}

/** The fleet as it is now, from this process's supervisor if it has one, else from the records and the hosts. */
export class FleetFeed {
  supervisor: Supervised | null = null;
  private listings: Listing[] = [];
  private listedAt = -Infinity;

  constructor(
    private readonly runtime: Runtime,
    private readonly hosts: Hosts,
  ) {}

  agents(): Agent[] {
    return this.supervisor ? [...this.supervisor.agents.values()] : shownAgents(this.runtime);
  }

  async rows(agents = this.agents()): Promise<AgentRow[]> {
    const { runtime, supervisor } = this;
    if (supervisor) return fleetRows(runtime, agents, supervisor.panes.listings);
    const now = runtime.system.clock.now();
    if (Math.abs(now - this.listedAt) >= Math.max(2000, agents.length * 20)) {
      this.listedAt = now;
      this.listings = await listPanes(this.hosts, agents);
    }
    return fleetRows(runtime, agents, this.listings);
  }
}
