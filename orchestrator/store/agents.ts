import type { ProcessIdentity } from "../../policies/agent/facts.ts";
import { assertInvariants } from "../../policies/cycle/invariants.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../system/folders.ts";
import { VERSIONS } from "../system/format-versions.ts";
import { isAlive, type System } from "../system/system.ts";
import { fromRecordV1, type RecordV1 } from "./formats/record-v1.ts";
import { type Entry, type Format, Journal } from "./journal.ts";

const FORMAT: Format<Agent> = { version: VERSIONS.record, upgrade: (record) => fromRecordV1(record as RecordV1) };

export function keyOf({ pid, started }: ProcessIdentity): string {
  return `${pid}-${started}`;
}

export function processOf(key: string): ProcessIdentity {
  const [pid, started = ""] = key.split("-");
  return { pid: Number(pid), started };
}

/** The record of each agent. */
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

  folderOf(process: ProcessIdentity): string {
    return `${this.folder}/${keyOf(process)}`;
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
    return this.journal(key).load();
  }

  /** False if the record has changed since `entry` was loaded. */
  commit(entry: Entry<Agent>, agent: Agent): boolean {
    assertInvariants(agent);
    return this.journal(agent.key).commit(entry, agent);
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
    return new Journal(this.system.files, `${this.folder}/${key}`, this.damagedFolder, FORMAT);
  }
}
