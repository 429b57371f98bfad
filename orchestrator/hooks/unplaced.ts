import type { AgentKind, HookCall } from "../kinds/kind.ts";
import type { Runtime } from "../runtime.ts";
import { keyOf } from "../store/agents.ts";
import { autostart } from "../supervisor/autostart.ts";
import { enrol } from "./enrol.ts";

/**
 * A process that serves the sessions of many panes gets one record, with no pane, which waits and alerts. Its events
 * are dropped: a memo could otherwise reach the wrong session.
 */
export function noteUnplaced(runtime: Runtime, kind: AgentKind, call: HookCall, reason: string): void {
  const key = keyOf(call.process);
  const entry = runtime.agents.load(key);
  if (entry.value) return;
  const agent = {
    ...enrol(runtime, kind, call, false),
    pane: null,
    unplaced: reason,
    variables: runtime.ownVariables(),
  };
  if (!runtime.agents.commit(entry, agent)) return;
  runtime.inbox.post(key);
  if (runtime.situationOf(agent, null).settings.autostart) autostart(runtime);
}
