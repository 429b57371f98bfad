import type { Hosts } from "../../pane-io/hosts.ts";
import { startingMarker } from "../runtime/autostart.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { GIVE_WAY } from "../store/inbox.ts";
import { sleep } from "../system/system.ts";
import { Supervisor } from "./supervisor.ts";

const CHECK_MS = 250;
/** herdr restarts its agents within this time. */
const LINGER_MS = 3000;
const ROLE_CHECK_MS = 2000;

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
      if (agents.size > 0 || (withHosts && panes.listings.length > 0)) lastAgentAt = clock.now();
      return isStopped() || askedToGiveWay || clock.now() - lastAgentAt > LINGER_MS;
    });
    // An agent that started just now saw us alive, and so started no other.
    if (isStopped() || supervisor.askedToGiveWay || runtime.agents.live().length === 0) return;
  }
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
  const supervisor = new Supervisor(runtime, hosts);
  onStart?.(supervisor);
  supervisor.start();
  for (let waitedMs = CHECK_MS; !isDone(supervisor); waitedMs += CHECK_MS) {
    // The wait comes first, or a role that is lost as soon as it is taken would spin the callers' loops.
    await sleep(clock, CHECK_MS);
    // The role is lost if somebody deletes the state folder.
    if (waitedMs % ROLE_CHECK_MS === 0 && !runtime.supervisor.isOurs()) break;
  }
  await supervisor.stop();
  runtime.supervisor.release();
  return supervisor;
}
