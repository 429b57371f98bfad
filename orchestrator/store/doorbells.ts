import type { Agent } from "../../policies/cycle/state.ts";
import { statePath } from "../system/folders.ts";
import type { System } from "../system/system.ts";

export const DOORBELLS = "in-place";

/**
 * One file for each agent that our mod is in charge of, named by its process id. While it is there, the launcher ends
 * a tool hook without starting Node. When it changes, the mod reports.
 */
export class Doorbells {
  readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, DOORBELLS);
  }

  pathOf({ process }: Agent): string {
    return `${this.folder}/${process.pid}`;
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
