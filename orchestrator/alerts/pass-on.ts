import type { Hosts } from "../../pane-io/hosts.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Presence } from "../store/presence.ts";
import { Reporter } from "./reporter.ts";

/** An agent rotates in place with no supervisor. Its history and alerts then go out through this short-lived process. */
export async function passOnNotices(runtime: Runtime, hosts: Hosts): Promise<void> {
  const { agents, supervisor } = runtime;
  const role = new Presence(runtime.system, "notices");
  const waiting = (): Agent[] =>
    supervisor.holder() ? [] : [...agents.live(), ...agents.ended()].filter(({ outbox }) => outbox.length > 0);
  // Another process that found the role taken counts on this one to look again after giving it up.
  while (waiting().length > 0 && role.acquire("background", {})) {
    const reporter = new Reporter(runtime, hosts);
    for (const agent of waiting()) reporter.passOn(agent);
    await reporter.urlSender.sendDue(true);
    role.release();
  }
}
