import type { ProcessIdentity } from "../../policies/model/facts.ts";
import type { Variables } from "../../policies/model/settings.ts";
import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import { version } from "../platform/release.ts";
import { isAlive, ownIdentity, type System } from "../platform/system.ts";
import { Journal } from "./journal.ts";

export interface Holder {
  process: ProcessIdentity;
  /** A background supervisor gives way to a `watch`. */
  mode: "watch" | "background";
  variables: Variables;
  /** Missing before 0.3. */
  release?: string;
}

export const BEAT_MS = 10_000;
const BEATS_MISSED_MS = 35_000;

/** A role that one live process holds at a time. Its death frees the role, and so does a supervisor's silence. */
export class Presence {
  private readonly journal: Journal<{ holder: Holder | null }>;
  private readonly beatPath: string;

  constructor(
    private readonly system: System,
    private readonly role: "supervisor" | "standby" | "dry-run" | "notices",
  ) {
    const { files, environment } = system;
    this.beatPath = statePath(environment, `${role}.heartbeat`);
    this.journal = new Journal(files, statePath(environment, role), statePath(environment, "damaged"), {
      version: VERSIONS.role,
    });
  }

  holder(): Holder | null {
    return this.ifAlive(this.journal.load().value?.holder);
  }

  isOurs(): boolean {
    return this.journal.load().value?.holder?.process.pid === this.system.processes.pid;
  }

  beat(): void {
    this.system.files.replace(this.beatPath, "");
  }

  acquire(mode: Holder["mode"], variables: Variables): boolean {
    const entry = this.journal.load();
    if (this.ifAlive(entry.value?.holder)) return false;
    if (this.role === "supervisor") this.beat();
    return this.journal.commit(entry, {
      holder: { process: ownIdentity(this.system.processes), mode, variables, release: version },
    });
  }

  release(): void {
    if (this.isOurs()) this.journal.commit(this.journal.load(), { holder: null });
  }

  private ifAlive(holder: Holder | null | undefined): Holder | null {
    const { files, clock, processes } = this.system;
    if (!holder || !isAlive(processes, holder.process)) return null;
    const isSilent =
      this.role === "supervisor" &&
      Math.abs(clock.now() - (files.stat(this.beatPath)?.modifiedAt ?? 0)) > BEATS_MISSED_MS;
    return isSilent && holder.process.pid !== processes.pid ? null : holder;
  }
}
