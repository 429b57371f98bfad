import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";
import type { Environment, HostAddress, PaneLocation } from "../host.ts";

/** The herdr pane that a process with this environment was started in. */
export function locateInHerdr(environment: Environment): PaneLocation | null {
  const id = environment.HERDR_PANE_ID;
  return id ? { id, host: addressOf(ownSocket(environment)) } : null;
}

/** The default session, every named one, and the one that this process runs in. */
export function discoverSessions(environment: Environment): HostAddress[] {
  const sessions = join(configFolder(environment), "sessions");
  const names = existsSync(sessions) ? readdirSync(sessions) : [];
  const sockets = ["default", ...names].map((name) => sessionSocket(environment, name));
  return [...new Set([ownSocket(environment), ...sockets])].filter(existsSync).map(addressOf);
}

export function herdrConfigPath(environment: Environment): string {
  return environment.HERDR_CONFIG_PATH || join(configFolder(environment), "config.toml");
}

function ownSocket(environment: Environment): string {
  return normalize(environment.HERDR_SOCKET_PATH || sessionSocket(environment, environment.HERDR_SESSION || "default"));
}

function sessionSocket(environment: Environment, name: string): string {
  return join(configFolder(environment), name === "default" ? "" : join("sessions", name), "herdr.sock");
}

function configFolder(environment: Environment): string {
  return join(environment.XDG_CONFIG_HOME || join(environment.HOME ?? "", ".config"), "herdr");
}

function addressOf(endpoint: string): HostAddress {
  const folder = dirname(endpoint);
  const file = basename(endpoint, ".sock");
  const name = basename(dirname(folder)) === "sessions" ? basename(folder) : file === "herdr" ? "default" : file;
  return { kind: "herdr", name, endpoint };
}
