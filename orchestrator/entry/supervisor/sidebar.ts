import type { Hosts } from "../../../pane-io/hosts.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { contextOf } from "../../../policies/format.ts";
import type { AgentPane } from "../../../policies/model/facts.ts";
import { orNull } from "../../engine/hosts.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { rowOf } from "../../fleet/rows.ts";

interface Shown {
  pane: AgentPane;
  context: string;
  phase: string;
}

/** Context and phase beside each pane. herdr turns every report into an event, so only changes are sent. */
export class Sidebar {
  private readonly shown = new Map<string, Shown>();
  private readonly touched = new Set<string>();
  /** herdr answers connections in any order, so one round ends before the next begins. */
  private round: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly runtime: Runtime,
    private readonly hosts: Hosts,
    private readonly agents: ReadonlyMap<string, Agent>,
  ) {}

  touch(key: string): void {
    this.touched.add(key);
  }

  async flush(): Promise<void> {
    const keys = [...this.touched];
    this.touched.clear();
    // A pane's next agent must not have its labels removed for the previous one.
    const removed = Promise.all(keys.filter((key) => !this.agents.has(key)).map((key) => this.remove(key)));
    this.round = removed.then(() => Promise.all(keys.map((key) => this.update(key))));
    await this.round;
  }

  /** Labels that nobody keeps up would mislead. */
  async clear(): Promise<void> {
    await Promise.allSettled([this.round]);
    await Promise.all([...this.shown.keys()].map((key) => this.remove(key)));
  }

  private async update(key: string): Promise<void> {
    const agent = this.agents.get(key);
    if (!agent?.pane?.isInForeground) return;
    const row = rowOf(this.runtime, agent, this.runtime.ownVariables());
    const next = { pane: agent.pane, context: contextOf(row), phase: row.needsPerson ? `${row.phase}!` : row.phase };
    const last = this.shown.get(key);
    if (last?.context === next.context && last.phase === next.phase) return;
    this.shown.set(key, next);
    if (!(await this.send(next.pane, next.context, next.phase))) this.shown.delete(key);
  }

  private async remove(key: string): Promise<void> {
    const last = this.shown.get(key);
    this.shown.delete(key);
    if (!last) return;
    for (const [other, { pane }] of this.shown) {
      if (pane.currentId !== last.pane.currentId || pane.host.endpoint !== last.pane.host.endpoint) continue;
      this.shown.delete(other);
      this.touch(other);
    }
    await this.send(last.pane, null, null);
  }

  private async send({ host, currentId }: AgentPane, context: string | null, phase: string | null): Promise<boolean> {
    return (await orNull(this.hosts.open(host).label(currentId, { hr_context: context, hr_phase: phase }))) !== null;
  }
}
