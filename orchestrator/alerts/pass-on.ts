import type { Hosts } from "../../pane-io/hosts.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { Runtime } from "../engine/runtime.ts";
import { sleep } from "../platform/system.ts";
import { Presence } from "../store/presence.ts";
import { Reporter } from "./reporter.ts";

/** Notices are written by then. A post may still be under way, and no rotation waits for that. */
const PASSING_MS_MAX = 2000;
const LOOK_MS = 20;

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

/** A new supervisor calls this before it reads what has been passed on, or both would send the same notices. */
export async function letNoticesPass({ system }: Runtime): Promise<void> {
  const role = new Presence(system, "notices");
  for (let waitedMs = 0; waitedMs < PASSING_MS_MAX && role.holder(); waitedMs += LOOK_MS)
    await sleep(system.clock, LOOK_MS);
}
