import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../system/folders.ts";
import type { System } from "../system/system.ts";

/**
 * One file for each agent that our mod is in charge of, named by its process id. While it is there, the mod runs no
 * tool hook. When it changes, the mod reports.
 */
export class Doorbells {
  readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "in-place");
  }

  pathOf({ process }: Agent): string {
    return `${this.folder}/${process.pid}`;
  }

  /** While this file is there, the launcher starts no hook for the later parts of a handoff, as a swap needs none. */
  setSwapping(agent: Agent, isSwapping: boolean): void {
    const path = `${this.pathOf(agent)}.swapping`;
    const { files } = this.system;
    // By the disk and not by the last record, as a process can be killed between the two.
    if (isSwapping === (files.stat(path) !== null)) return;
    if (isSwapping) files.replace(path, "");
    else files.remove(path);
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
