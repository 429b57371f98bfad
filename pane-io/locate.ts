import { locateInHerdr } from "./herdr/address.ts";
import type { Environment, PaneLocation } from "./host.ts";

/** The pane of a process, by the variables that its host gave it. Kept apart from the clients, as hooks load it. */
export function locatePane(environment: Environment): PaneLocation | null {
  return locateInHerdr(environment);
}
