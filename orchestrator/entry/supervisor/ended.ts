// The pass over an agent whose process has ended: whether it has left work undone, and whether it is started again.

import { HostError, type PaneDetails } from "../../../pane-io/host.ts";
import { EFFECT_MS } from "../../../policies/attention/errands.ts";
import { prospectOf } from "../../../policies/attention/recovery.ts";
import { stoppageOf } from "../../../policies/attention/stoppage.ts";
import type { ErrandNews } from "../../../policies/cycle/events.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { exitOf, isHostGone, mayBeStranded } from "../../engine/exits.ts";
import { isAlive, sleep } from "../../platform/system.ts";
import { noteStart, type PassContext } from "./context.ts";
import { clearBareAgent, reopen } from "./reopen.ts";

const LOOK_MS = 1000;
/** A host that is stopping closes its panes first. */
const HOST_END_MS = 1500;
/** A host that has just started may open the session itself. */
const RESTORE_MS = 6000;
/** A shell has run our line by then, or never will. */
const SHELL_MS = 20_000;

type Place = PaneDetails | "pane-gone" | "unreachable";

/** Gives the time until the next pass. */
export async function passOverEnded(context: PassContext, stored: Agent): Promise<number | null> {
  const { runtime } = context;
  const { clock, processes } = runtime.system;
  const place = mayBeStranded(stored) ? await placeOf(context, stored) : "unreachable";
  if (place === "pane-gone" && stored.life !== "gone") await sleep(clock, HOST_END_MS);
  // A host that has lost its panes in a restart has closed none.
  const isPaneClosed =
    place === "pane-gone" && (!isHostGone(runtime, stored) || stoppageOf(stored)?.exit?.paneBackAt != null);
  const agent = runtime.apply(stored.key, exitOf(runtime, stored, { isPaneClosed }));
  const stoppage = agent && stoppageOf(agent);
  if (!agent || !stoppage?.exit || runtime.agents.isRunning(agent.key)) return null;
  const { errand, exit, cause, continuedAt } = stoppage;
  const note = (news: ErrandNews): number => {
    runtime.apply(agent.key, { type: "errand", ...news });
    return LOOK_MS;
  };
  if (typeof place === "object" && exit.paneBackAt === null) return note({ stage: "pane-back" });
  const prospect = prospectOf(agent, runtime.situationOf(agent, runtime.supervision()));
  if (prospect.by !== "us" || context.stopping) return null;

  const now = clock.now();
  if (errand) {
    const waitedMs = now - Math.max(errand.at, context.lastOutageAt());
    if (errand.process && isAlive(processes, errand.process))
      return waitedMs < EFFECT_MS
        ? LOOK_MS
        : note({ stage: "failed", reason: "it was started, and has not taken up its work" });
    return errand.process || waitedMs >= SHELL_MS ? note({ stage: "lapsed" }) : LOOK_MS;
  }
  if (place === "unreachable") return note({ stage: "waiting", reason: "its pane's host is not running" });
  if (place === "pane-gone" && continuedAt === null) return note({ stage: "failed", reason: "its pane is gone" });
  const restoredAt = cause === "restart" && continuedAt === null ? (exit.paneBackAt ?? 0) + RESTORE_MS : 0;
  const waitMs = Math.max(prospect.at, restoredAt, context.nextStartAt) - now;
  if (waitMs > 0) return Math.min(waitMs, 10 * LOOK_MS);

  const pane = place === "pane-gone" ? null : place;
  const obstacle = pane && (await clearBareAgent(context, agent, pane));
  if (obstacle) return note({ stage: "waiting", reason: obstacle });
  if (clock.now() < context.nextStartAt || !runtime.supervisor.isOurs()) return LOOK_MS;
  noteStart(context);
  note({ stage: "begun" });
  await reopen(context, agent, pane);
  return LOOK_MS;
}

async function placeOf({ hosts }: PassContext, { pane }: Agent): Promise<Place> {
  try {
    return pane ? await hosts.open(pane.host).inspect(pane.currentId) : "unreachable";
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return error.code === "pane-gone" ? "pane-gone" : "unreachable";
  }
}
