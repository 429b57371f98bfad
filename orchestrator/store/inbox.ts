import { statePath } from "../platform/folders.ts";
import type { Cancel, System } from "../platform/system.ts";

export const EVERY_AGENT = "@all";
export const GIVE_WAY = "@hand-over";
export const TEST_ALERT = "@test-alert";

/** Empty files that tell the supervisor where to look. They carry no facts, so a lost one only costs time. */
export class Inbox {
  private readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "inbox");
  }

  post(name: string): void {
    this.system.files.append(`${this.folder}/${name}`, "");
  }

  take(): string[] {
    const names = this.system.files.list(this.folder);
    for (const name of names) this.system.files.remove(`${this.folder}/${name}`);
    return names;
  }

  watch(onPost: () => void): Cancel {
    return this.system.files.watch(this.folder, onPost);
  }
}
