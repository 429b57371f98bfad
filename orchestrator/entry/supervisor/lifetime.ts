import type { Hosts } from "../../../pane-io/hosts.ts";
import { prospectOf } from "../../../policies/attention/recovery.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { letNoticesPass } from "../../alerts/pass-on.ts";
import { needsTyping, startingMarker } from "../../engine/autostart.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { sleep } from "../../platform/system.ts";
import { GIVE_WAY } from "../../store/inbox.ts";
import { BEAT_MS } from "../../store/presence.ts";
import { Supervisor } from "./supervisor.ts";

const CHECK_MS = 250;
/** herdr restarts its agents within this time. */
const LINGER_MS = 3000;
const ROLE_CHECK_MS = 2000;
const STANDBY_MS = 5000;

/**
 * Supervises for as long as any agent runs (`withHosts`: or any host), unless a `watch` takes over or another
 * supervisor came first.
 */
export async function superviseInBackground(
  runtime: Runtime,
  hosts: Hosts,
  isStopped: () => boolean,
  withHosts = false,
): Promise<void> {
  const { clock, files, environment } = runtime.system;
  while (runtime.supervisor.acquire("background", runtime.ownVariables())) {
    files.remove(startingMarker(environment));
    let lastAgentAt = clock.now();
    const supervisor = await supervise(runtime, hosts, undefined, ({ agents, panes, askedToGiveWay }) => {
      if ([...agents.values()].some((agent) => isWanted(runtime, agent)) || (withHosts && panes.listings.length > 0))
        lastAgentAt = clock.now();
      const isUnwanted = clock.now() - lastAgentAt > LINGER_MS && !runtime.unsent.areWaiting();
      return isStopped() || askedToGiveWay || isUnwanted;
    });
    // An agent that started just now saw us alive, and so started no other.
    if (isStopped() || supervisor.askedToGiveWay || runtime.agents.live().length === 0) return;
  }
}

/** An agent that has ended needs us until its alert is out, and for as long as we would start it again. */
function isWanted(runtime: Runtime, agent: Agent): boolean {
  if (agent.life === "running") return true;
  const situation = runtime.situationOf(agent, runtime.ownVariables());
  const isUntold = agent.standstill?.code === "agent-gone" && !agent.alerted.includes("agent-gone");
  return (isUntold && situation.settings.standstillAlerts) || prospectOf(agent, situation).by === "us";
}

/** Waits while any agent needs keys. True if the supervisor died or hung meanwhile, so that this process is needed. */
export async function standBy(runtime: Runtime): Promise<boolean> {
  if (!runtime.standby.acquire("background", {})) return false;
  const isNeeded = (): boolean =>
    runtime.agents.live().some((agent) => needsTyping(agent, runtime.situationOf(agent, runtime.supervision())));
  do await sleep(runtime.system.clock, STANDBY_MS);
  while (runtime.supervisor.holder() && isNeeded());
  runtime.standby.release();
  return !runtime.supervisor.holder() && !runtime.dryRun.holder() && isNeeded();
}

/** Supervises whenever no other `watch` does. `onRole` hears the supervisor, or null while another process has the role. */
export async function superviseInForeground(
  runtime: Runtime,
  hosts: Hosts,
  isStopped: () => boolean,
  onRole: (supervisor: Supervisor | null) => void,
): Promise<void> {
  const { clock } = runtime.system;
  while (!isStopped()) {
    if (runtime.supervisor.acquire("watch", runtime.ownVariables())) {
      await supervise(runtime, hosts, onRole, isStopped);
    } else if (runtime.supervisor.holder()?.mode === "watch") {
      onRole(null);
      await sleep(clock, CHECK_MS);
    } else {
      runtime.inbox.post(GIVE_WAY);
      await sleep(clock, CHECK_MS / 5);
    }
  }
}

async function supervise(
  runtime: Runtime,
  hosts: Hosts,
  onStart: ((supervisor: Supervisor) => void) | undefined,
  isDone: (supervisor: Supervisor) => boolean,
): Promise<Supervisor> {
  const { clock } = runtime.system;
  await letNoticesPass(runtime);
  const supervisor = new Supervisor(runtime, hosts);
  onStart?.(supervisor);
  supervisor.start();
  let beatAt = clock.now();
  for (let waitedMs = CHECK_MS; !isDone(supervisor); waitedMs += CHECK_MS) {
    // The wait comes first, or a role that is lost as soon as it is taken would spin the callers' loops.
    await sleep(clock, CHECK_MS);
    const isBeatDue = Math.abs(clock.now() - beatAt) >= BEAT_MS;
    // The role is lost if this process was stopped for long, or somebody deletes the state folder.
    if ((isBeatDue || waitedMs % ROLE_CHECK_MS === 0) && !runtime.supervisor.isOurs()) break;
    if (!isBeatDue) continue;
    beatAt = clock.now();
    supervisor.reporter.guard(() => runtime.supervisor.beat());
  }
  await supervisor.stop();
  runtime.supervisor.release();
  return supervisor;
}
