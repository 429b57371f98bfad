import type { PaneDetails, PaneHost, PaneSummary } from "../../../pane-io/host.ts";
import type { Hosts } from "../../../pane-io/hosts.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { kindNamed } from "../../agents/registry.ts";
import type { Reporter } from "../../alerts/reporter.ts";
import { hostsOf, orNull } from "../../engine/hosts.ts";
import { launchOf } from "../../engine/launch.ts";
import type { Runtime } from "../../engine/runtime.ts";
import type { Listing } from "../../fleet/rows.ts";
import { holdsOwnPane, inspectFor } from "./foreground.ts";
import { UnhookedWatch } from "./unhooked-watch.ts";

/** Lists each host's panes, to follow moves and names and to see agents that no hook has reported. */
export class PaneWatcher {
  count = 0;
  /** What each reachable host listed last. */
  listings: Listing[] = [];
  private readonly unhooked: UnhookedWatch;
  /** The pane ids that each reachable host listed last. */
  private listed = new Map<string, string>();
  private anyHost: boolean | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly hosts: Hosts,
    private readonly reporter: Reporter,
    private readonly agents: ReadonlyMap<string, Agent>,
  ) {
    this.unhooked = new UnhookedWatch(runtime, reporter);
  }

  async poll(): Promise<void> {
    const listed = new Map<string, string>();
    const listings = await Promise.all(
      hostsOf(this.hosts, this.agents.values()).map(async (host) => {
        const panes = await orNull(host.list());
        if (!panes) return [];
        const ids = panes.map((pane) => pane.id).join(" ");
        listed.set(host.address.endpoint, ids);
        await this.follow(host, panes, ids !== this.listed.get(host.address.endpoint));
        return { host, panes };
      }),
    );
    this.listed = listed;
    this.listings = listings.flat();
    this.count = this.listings.reduce((sum, { panes }) => sum + panes.length, 0);
    this.unhooked.forgetAllBut(listed);
    if (this.anyHost !== listed.size > 0) {
      this.anyHost = listed.size > 0;
      const message = this.anyHost
        ? `Connected, with ${this.count} agent pane${this.count === 1 ? "" : "s"}.`
        : "herdr is not running; waiting for it, or for `herd-resume run`.";
      this.reporter.record({ type: "info", message });
    }
  }

  private async follow(host: PaneHost, panes: readonly PaneSummary[], idsChanged: boolean): Promise<void> {
    const unclaimed = new Map(panes.map((pane) => [pane.id, pane]));
    const byId = new Map(unclaimed);
    for (const agent of [...this.agents.values()]) {
      const { key, pane, process, life } = agent;
      if (pane?.host.endpoint !== host.address.endpoint) continue;
      if (life !== "running") {
        // What runs there now may be its session, opened again. The record of its end tells of that pane.
        unclaimed.delete(pane.currentId);
        continue;
      }
      const lacksLaunch = !agent.attention?.launch && pane.isInForeground !== false;
      const unsure = pane.isInForeground === null || lacksLaunch || (idsChanged && !byId.has(pane.currentId));
      const details = unsure ? await orNull(inspectFor(this.runtime.system.processes, host, agent)) : null;
      const currentId = details?.id ?? pane.currentId;
      const isInForeground = details?.foregroundPids.includes(process.pid) ?? pane.isInForeground;
      const change = { currentId, isInForeground, name: byId.get(currentId)?.name ?? null };
      unclaimed.delete(currentId);
      if (lacksLaunch && details?.foregroundPids.includes(process.pid)) this.noteLaunch(key, details);
      if (JSON.stringify({ ...pane, ...change }) === JSON.stringify(pane)) continue;
      this.runtime.apply(key, { type: "pane-seen", pane: change });
      this.runtime.inbox.post(key);
    }
    for (const pane of unclaimed.values()) if (await this.claim(host, pane)) unclaimed.delete(pane.id);
    await this.unhooked.look(host, [...unclaimed.values()]);
  }

  private noteLaunch(key: string, pane: PaneDetails): void {
    const { runtime } = this;
    const agent = runtime.load(key).value;
    // Only its mod knows the arguments of an agent that has no hooks.
    if (!agent || (!agent.mod && !kindNamed(agent.kind).hooks)) return;
    runtime.apply(key, { type: "launch-seen", launch: launchOf(runtime.system, agent, pane) });
    runtime.inbox.post(key);
  }

  /** Whether an agent of ours runs in this pane, though its environment names another or none. */
  private async claim(host: PaneHost, { id, agent: kind }: PaneSummary): Promise<boolean> {
    const { endpoint } = host.address;
    const { processes } = this.runtime.system;
    const unplaced = [...this.agents.values()].filter(
      (agent) => agent.life === "running" && agent.kind === kind && !agent.pane?.isInForeground && !agent.servedSession,
    );
    if (unplaced.some(({ foundIn }) => foundIn?.endpoint === endpoint && foundIn.id === id)) return true;
    const details = unplaced.length > 0 ? await orNull(host.inspect(id)) : null;
    const agent = unplaced.find(({ process }) => details?.foregroundPids.includes(process.pid));
    if (!agent || (agent.pane && (await holdsOwnPane(processes, this.hosts, agent)))) return agent !== undefined;
    this.runtime.apply(agent.key, { type: "found-elsewhere", endpoint, id });
    this.runtime.inbox.post(agent.key);
    return true;
  }
}
