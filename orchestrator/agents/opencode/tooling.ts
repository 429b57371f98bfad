import { UserError } from "../../platform/text.ts";
import { isOlder, versionOf } from "../port/findings.ts";
import { modFile } from "../port/mod-file.ts";
import type { Tooling } from "../port/tooling.ts";
import { opencodeContext } from "./context.ts";
import { transcriptsFolder } from "./folders.ts";
import { opencode } from "./kind.ts";
import { opencodeRelaunch } from "./relaunch.ts";
import { opencodeUsage } from "./usage-scan.ts";

const OLDEST = "2.0.0";
const VERSION_MS_MAX = 20_000;
const plugin = modFile(
  opencode,
  "plugins",
  "A running OpenCode loads it at once. `herd-resume watch` shows the fleet.",
);

export const opencodeTooling: Tooling = {
  kind: opencode,
  oldestVersion: OLDEST,
  usage: opencodeUsage,
  context: opencodeContext,
  relaunch: opencodeRelaunch,
  standing: plugin.standing,

  async install(system, options) {
    const version = await versionOf(system, opencode.name, VERSION_MS_MAX);
    if (version && isOlder(version, OLDEST))
      throw new UserError(
        `OpenCode ${version} cannot load our plugin, so nothing was installed. herd-resume needs OpenCode 2 (the npm package @opencode/cli).`,
      );
    return plugin.install(system, options);
  },

  uninstall(system, isDryRun) {
    // They are copies of what its database has.
    if (!isDryRun) system.files.remove(transcriptsFolder(system.environment));
    return plugin.uninstall(system, isDryRun);
  },
};
