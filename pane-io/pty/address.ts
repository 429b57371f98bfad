import type { Environment, HostAddress, PaneLocation } from "../host.ts";

const SOCKET_VARIABLE = "HERD_RESUME_PANE_SOCKET";
const ID_VARIABLE = "HERD_RESUME_PANE_ID";

/** The `herd-resume run` terminal that a process with this environment was started in. */
export function locateInRun(environment: Environment): PaneLocation | null {
  const { [SOCKET_VARIABLE]: endpoint, [ID_VARIABLE]: id } = environment;
  return endpoint && id ? { id, host: addressOf(endpoint) } : null;
}

export function paneVariables(endpoint: string, id: string): Environment {
  return { [SOCKET_VARIABLE]: endpoint, [ID_VARIABLE]: id };
}

export function addressOf(endpoint: string): HostAddress {
  return { kind: "pty", name: "run", endpoint };
}
