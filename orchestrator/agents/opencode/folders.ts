import { join } from "node:path";
import type { Environment } from "../../../pane-io/host.ts";
import { xdgFolder } from "../../platform/folders.ts";

export function dataFolder(environment: Environment): string {
  return join(xdgFolder(environment, "XDG_DATA_HOME", ".local/share"), "opencode");
}

/** OpenCode keeps its sessions in a database that Node 20 cannot read, so our mod writes them out as transcripts. */
export function transcriptsFolder(environment: Environment): string {
  return join(dataFolder(environment), "herd-resume");
}
