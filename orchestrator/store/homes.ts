import type { Identity } from "../../policies/model/facts.ts";
import { statePath } from "../platform/folders.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { parseObject, shortHash } from "../platform/text.ts";

type Home = Pick<Identity, "kind" | "home">;

/** Every configuration folder that an agent with our hooks has run under. Records are pruned, and these stay. */
export class Homes {
  private readonly folder: string;

  constructor(private readonly system: System) {
    this.folder = statePath(system.environment, "homes");
  }

  note({ kind, home }: Home): void {
    const path = `${this.folder}/${shortHash(`${kind} ${home}`)}.json`;
    if (!this.system.files.stat(path))
      this.system.files.replace(path, `${JSON.stringify({ version: VERSIONS.home, kind, home })}\n`);
  }

  all(): Home[] {
    const { files } = this.system;
    return files.list(this.folder).flatMap((name) => {
      const { kind, home } = parseObject(files.read(`${this.folder}/${name}`)?.toString());
      return typeof kind === "string" && typeof home === "string" ? { kind, home } : [];
    });
  }
}
