import type { Hosts } from "../../../pane-io/hosts.ts";
import type { AgentPane } from "../../../policies/model/facts.ts";
import type { Reporter } from "../../alerts/reporter.ts";
import type { Runtime } from "../../engine/runtime.ts";
import type { Timing } from "./decide.ts";

/** Stopped work is started at most this often, so that a fleet does not return at once. */
const START_APART_MS = 1000;

/** What the passes of one supervisor share. */
export interface PassContext extends Timing {
  runtime: Runtime;
  hosts: Hosts;
  reporter: Reporter;
  /** While stopping, a rotation under way is finished and no other is begun. */
  stopping: boolean;
  /** The panes that were typed into and not yet released, by agent. */
  typedInto: Map<string, AgentPane>;
}

export function noteStart(context: PassContext): void {
  context.nextStartAt = context.runtime.system.clock.now() + START_APART_MS;
}
