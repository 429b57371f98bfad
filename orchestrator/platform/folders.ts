import { isAbsolute, join } from "node:path";
import type { Environment } from "../../pane-io/host.ts";

/** In the state folder. The hooks' launcher looks into it too. */
export const BARRIERS_FOLDER = "barriers";

export function homeOf(environment: Environment): string {
  return environment.HOME || process.getBuiltinModule("node:os").homedir();
}

export function xdgFolder(environment: Environment, variable: string, fallback: string): string {
  const chosen = environment[variable];
  return chosen && isAbsolute(chosen) ? chosen : join(homeOf(environment), fallback);
}

export function configPath(environment: Environment): string {
  return join(xdgFolder(environment, "XDG_CONFIG_HOME", ".config"), "herd-resume", "config.toml");
}

export function statePath(environment: Environment, ...names: string[]): string {
  return join(xdgFolder(environment, "XDG_STATE_HOME", ".local/state"), "herd-resume", ...names);
}

/** Where the installed hooks find their program, whatever becomes of the package. */
export function programPath(environment: Environment, ...names: string[]): string {
  return join(xdgFolder(environment, "XDG_DATA_HOME", ".local/share"), "herd-resume", ...names);
}
