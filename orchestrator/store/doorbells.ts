import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../platform/folders.ts";
import type { System } from "../platform/system.ts";

/**
 * One file for each agent that our mod is in charge of, named by its process id. While it is there, the mod runs no
 * tool hook. When it changes, the mod reports.
 */
export class Doorbells {
  readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "in-place");
  }

  pathOf({ process, servedSession, key }: Agent): string {
    return `${this.folder}/${servedSession ? key : process.pid}`;
  }

  /** The mod watches this too, whichever courier is in charge. */
  summonsPathOf(agent: Agent): string {
    return `${this.pathOf(agent)}-work`;
  }

  summon(agent: Agent): void {
    this.system.files.replace(this.summonsPathOf(agent), `${this.system.clock.now()}\n`);
  }

  has(agent: Agent): boolean {
    return this.system.files.stat(this.pathOf(agent)) !== null;
  }

  set(agent: Agent, state: "absent" | "present" | "rung"): void {
    const { files, clock } = this.system;
    const path = this.pathOf(agent);
    const exists = this.has(agent);
    if (state === "absent" && exists) files.remove(path);
    else if (state === "rung" || (state === "present" && !exists)) files.replace(path, `${clock.now()}\n`);
  }
}
