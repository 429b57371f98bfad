import { locateInHerdr } from "./herdr/address.ts";
import type { Environment, PaneLocation } from "./host.ts";
import { locateInRun } from "./pty/address.ts";

/** The pane of a process, by the variables that its host gave it. Kept apart from the clients, as hooks load it. */
export function locatePane(environment: Environment): PaneLocation | null {
  // Inside a herdr pane, our own terminal is the nearer one.
  return locateInRun(environment) ?? locateInHerdr(environment);
}
