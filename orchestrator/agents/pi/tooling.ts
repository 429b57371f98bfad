import { modFile } from "../port/mod-file.ts";
import type { Tooling } from "../port/tooling.ts";
import { piContext } from "./context.ts";
import { pi } from "./kind.ts";
import { piRelaunch } from "./relaunch.ts";
import { piUsage } from "./usage-scan.ts";

export const piTooling: Tooling = {
  kind: pi,
  oldestVersion: "0.87.0",
  usage: piUsage,
  context: piContext,
  relaunch: piRelaunch,
  ...modFile(pi, "extensions", "Run /reload in each pi that is already running. `herd-resume watch` shows the fleet."),
};
