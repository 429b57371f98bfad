import type { ProcessIdentity } from "../../policies/agent/facts.ts";
import type { Variables } from "../../policies/agent/settings.ts";
import { statePath } from "../system/folders.ts";
import { VERSIONS } from "../system/format-versions.ts";
import { isAlive, ownIdentity, type System } from "../system/system.ts";
import { Journal } from "./journal.ts";

export interface Holder {
  process: ProcessIdentity;
  /** A background supervisor gives way to a `watch`. */
  mode: "watch" | "background";
  variables: Variables;
  /** The newest format of agents' records that it reads. Release 0.1 did not say. */
  reads?: number;
}

/** A role that one live process holds at a time. The holder's death frees it, so there is nothing to time out. */
export class Presence {
  private readonly journal: Journal<{ holder: Holder | null }>;

  constructor(
    private readonly system: System,
    role: "supervisor" | "dry-run" | "notices",
  ) {
    const { files, environment } = system;
    this.journal = new Journal(files, statePath(environment, role), statePath(environment, "damaged"), {
      version: VERSIONS.role,
    });
  }

  holder(): Holder | null {
    return this.ifAlive(this.journal.load().value?.holder);
  }

  /** A holder from an earlier release can do nothing with our records, and has to make way. */
  isOutdated(holder = this.holder()): boolean {
    return holder !== null && (holder.reads ?? 1) < VERSIONS.record;
  }

  isOurs(): boolean {
    return this.holder()?.process.pid === this.system.processes.pid;
  }

  acquire(mode: Holder["mode"], variables: Variables): boolean {
    const entry = this.journal.load();
    const holder = this.ifAlive(entry.value?.holder);
    if (holder && !this.isOutdated(holder)) return false;
    return this.journal.commit(entry, {
      holder: { process: ownIdentity(this.system.processes), mode, variables, reads: VERSIONS.record },
    });
  }

  release(): void {
    if (this.isOurs()) this.journal.commit(this.journal.load(), { holder: null });
  }

  private ifAlive(holder: Holder | null | undefined): Holder | null {
    return holder && isAlive(this.system.processes, holder.process) ? holder : null;
  }
}
