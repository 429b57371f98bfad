import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { shortHash } from "../platform/text.ts";
import type { LogEvent } from "./logs.ts";
import { entryIn } from "./logs.ts";

const UNSENT_ALERTS_MAX = 500;

export interface UnsentAlert {
  name: string;
  event: LogEvent;
  /** The hash of an address that has refused it for good. It waits for another. */
  refusedBy: string | null;
}

/** The alerts that `notify_url` has not taken yet, one file each. The address is not in them. */
export class UnsentAlerts {
  private readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "unsent");
  }

  add(event: LogEvent): void {
    const text = JSON.stringify({ version: VERSIONS.unsent, ...event });
    this.system.files.replace(`${this.folder}/${event.at}-${shortHash(text)}.json`, `${text}\n`);
    for (const name of this.names().slice(0, -UNSENT_ALERTS_MAX)) this.remove(name);
  }

  markRefused({ name }: UnsentAlert, addressHash: string): void {
    this.system.files.move(`${this.folder}/${name}`, `${this.folder}/${name.replace(/\..*/, "")}.${addressHash}.json`);
  }

  /** Whether any is still being tried. */
  areWaiting(): boolean {
    return this.names().some((name) => refuserIn(name) === null);
  }

  /** Oldest first. */
  names(): string[] {
    return this.system.files
      .list(this.folder)
      .filter((name) => name.endsWith(".json"))
      .sort();
  }

  all(): UnsentAlert[] {
    return this.names().flatMap((name) => {
      const event = entryIn<LogEvent>(
        this.system.files.read(`${this.folder}/${name}`)?.toString() ?? "",
        VERSIONS.unsent,
      );
      if (!event) this.remove(name);
      return event ? { name, event, refusedBy: refuserIn(name) } : [];
    });
  }

  remove(name: string): void {
    this.system.files.remove(`${this.folder}/${name}`);
  }
}

function refuserIn(name: string): string | null {
  return /\.(\w+)\.json$/.exec(name)?.[1] ?? null;
}
