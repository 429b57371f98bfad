import { assertInvariants } from "../../policies/cycle/invariants.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { ProcessIdentity } from "../../policies/model/facts.ts";
import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import { isAlive, type System } from "../platform/system.ts";
import { shortHash } from "../platform/text.ts";
import { fromRecordV1, type RecordV1 } from "./formats/record-v1.ts";
import { type Entry, type Format, Journal } from "./journal.ts";

const FORMAT: Format<Agent> = { version: VERSIONS.record, upgrade: (record) => fromRecordV1(record as RecordV1) };

export function keyOf({ pid, started }: ProcessIdentity, servedSession?: string): string {
  return `${pid}-${started}${servedSession ? `-${shortHash(servedSession)}` : ""}`;
}

function processOf(key: string): ProcessIdentity {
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
    return this.system.files.list(this.folder).filter((name) => /^\d+-\w+(?:-\w+)?$/.test(name));
  }

  folderOf(key: string): string {
    return `${this.folder}/${key}`;
  }

  /** The records that a served session has had, under any process. */
  ofServedSession(sessionId: string): Agent[] {
    return this.loadAll(this.keys().filter((key) => key === keyOf(processOf(key), sessionId)));
  }

  isRunning(key: string): boolean {
    return isAlive(this.system.processes, processOf(key));
  }

  all(): Agent[] {
    return this.loadAll(this.keys());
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
