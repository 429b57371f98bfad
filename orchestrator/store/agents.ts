import type { Agent, ProcessIdentity } from "../../policies/cycle/agent.ts";
import { afterDamage } from "../../policies/cycle/recovery.ts";
import { statePath } from "../system/folders.ts";
import { isAlive, type System } from "../system/system.ts";
import { type Entry, Journal } from "./journal.ts";

export function keyOf({ pid, started }: ProcessIdentity): string {
  return `${pid}-${started}`;
}

export function processOf(key: string): ProcessIdentity {
  const [pid, started = ""] = key.split("-");
  return { pid: Number(pid), started };
}

/** The record of each agent. Hooks, the supervisor and commands all change it through here. */
export class AgentStore {
  readonly folder: string;
  readonly damagedFolder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "agents");
    this.damagedFolder = statePath(system.environment, "damaged");
  }

  keys(): string[] {
    return this.system.files.list(this.folder).filter((name) => /^\d+-\w+$/.test(name));
  }

  isRunning(key: string): boolean {
    return isAlive(this.system.processes, processOf(key));
  }

  live(): Agent[] {
    return this.loadAll(this.keys().filter((key) => this.isRunning(key))).filter((agent) => agent.life === "running");
  }

  ended(): Agent[] {
    return this.loadAll(this.keys().filter((key) => !this.isRunning(key)));
  }

  latestRevision(key: string): number {
    return this.journal(key).latestRevision();
  }

  load(key: string): Entry<Agent> {
    const entry = this.journal(key).load();
    if (entry.damaged.length === 0 || !entry.value) return entry;
    return { ...entry, value: afterDamage(entry.value, this.damagedFolder, this.system.clock.now()) };
  }

  /** False if the record has changed since `entry` was loaded. */
  commit(entry: Entry<Agent>, agent: Agent): boolean {
    return this.journal(agent.key).commit(entry, agent);
  }

  /** `change` runs again whenever another writer came first. */
  update(key: string, change: (agent: Agent) => Agent): Agent | null {
    for (;;) {
      const entry = this.load(key);
      const agent = entry.value && change(entry.value);
      if (!agent || this.commit(entry, agent)) return agent;
    }
  }

  /** For a record of which no revision can be read. */
  setAside(key: string): void {
    this.system.files.move(`${this.folder}/${key}`, `${this.damagedFolder}/${key}-${this.system.clock.now()}`);
  }

  remove(key: string): void {
    this.system.files.remove(`${this.folder}/${key}`);
  }

  private loadAll(keys: readonly string[]): Agent[] {
    return keys.flatMap((key) => this.load(key).value ?? []);
  }

  private journal(key: string): Journal<Agent> {
    return new Journal(this.system.files, `${this.folder}/${key}`, this.damagedFolder);
  }
}
