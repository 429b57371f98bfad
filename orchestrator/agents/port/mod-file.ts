import { join } from "node:path";
import { copyProgram, modText } from "../../platform/program.ts";
import type { System } from "../../platform/system.ts";
import { UserError } from "../../platform/text.ts";
import type { AgentKind } from "./kind.ts";
import type { Tooling } from "./tooling.ts";

const FIRST_LINE = "// Written by herd-resume install. `herd-resume uninstall` removes it.\n";

/** For an agent that loads every file of a folder in its home. `next` is what a person does after `install`. */
export function modFile(
  kind: AgentKind,
  folder: string,
  next: string,
): Pick<Tooling, "install" | "uninstall" | "standing"> {
  const pathIn = ({ environment }: System): string => join(kind.home(environment), folder, "herd-resume.js");
  const textIn = (system: System): string | undefined => system.files.read(pathIn(system))?.toString();
  const wantedIn = (system: System): string => FIRST_LINE + modText(system, kind.name);
  const standing: Tooling["standing"] = (system) => {
    const text = textIn(system);
    return !text?.startsWith(FIRST_LINE) ? "absent" : text === wantedIn(system) ? "current" : "outdated";
  };
  return {
    standing,

    async install(system, { dryRun }) {
      const [path, before] = [pathIn(system), standing(system)];
      if (before === "absent" && textIn(system) !== undefined)
        throw new UserError(`${path} is not ours. Move it, and run this again.`);
      if (!dryRun) copyProgram(system);
      if (before === "current") return [`The mod in ${path} is up to date.`];
      if (dryRun) return [`Would install the mod in ${path}.`];
      system.files.replace(path, wantedIn(system));
      return [`Installed the ${kind.title} mod in ${path}.`, next];
    },

    uninstall(system, isDryRun) {
      if (standing(system) === "absent") return [];
      if (!isDryRun) system.files.remove(pathIn(system));
      return [`${isDryRun ? "Would remove" : "Removed"} the mod from ${pathIn(system)}.`];
    },
  };
}
