// Whether stopped work goes on with no person, and when.

import type { Situation } from "../cycle/courier.ts";
import type { Agent } from "../cycle/state.ts";
import { counted, formatDuration } from "../format.ts";
import { PROMPTS } from "../handoff/prompts.ts";
import { isPassing } from "../model/api-errors.ts";
import { isStopped, type Stoppage } from "../model/attention.ts";
import type { LaunchCommand } from "../model/launch.ts";
import { recentReopenings, stoppageOf } from "./stoppage.ts";

/** The pause doubles with each try that gets no answer, so these last about five hours. */
const TRIES_MAX = 16;
const FIRST_PAUSE_MS = 15_000;
const PAUSE_MS_MAX = 30 * 60_000;
/** Within an hour. */
const REOPENINGS_MAX = 3;
const REOPEN_PAUSE_MS = 5000;
/** Older work may have been done otherwise by now. */
const EXIT_AGE_MAX_MS = 86_400_000;
/** An agent that waits for a reset by itself goes on up to two minutes after it. */
const OWN_START_MS_MAX = 3 * 60_000;
/** The API's clock may be behind ours. */
const AFTER_RESET_MS = 5000;
/** A hook names the error a moment after the mod has told of it. */
const UNNAMED_ERROR_MS = 5000;

/** `never`: we would have started it, and cannot. With no reason, that was not ours to do. */
export type Prospect = { by: "us" | "itself"; at: number } | { by: "nobody"; never: string | null };

const NOT_OURS: Prospect = { by: "nobody", never: null };

export function prospectOf(agent: Agent, situation: Situation): Prospect {
  const { now } = situation;
  const stoppage = stoppageOf(agent);
  if (!stoppage || isStopped(agent)) return NOT_OURS;
  const { cause, since, limit, exit, continuedAt, errand, fault, detail } = stoppage;
  if (fault) return { by: "nobody", never: fault };
  if (continuedAt === null) {
    if (limit?.goesOnByItself && now < limit.resetAt + OWN_START_MS_MAX) return { by: "itself", at: limit.resetAt };
    // One that is out of our hands cannot be held back.
    if (!errand?.isGiven && !mayRecover(cause, situation)) return NOT_OURS;
  }
  if (errand) return { by: "us", at: errand.at };
  const command = exit && commandOf(stoppage);
  // A person may want a session to go on that is open again, however it was opened.
  const isWaived = continuedAt !== null && agent.life === "running";
  if (command && "obstacle" in command && !isWaived) return { by: "nobody", never: command.obstacle };
  const reopenings = recentReopenings(agent, now).length;
  if (agent.life !== "running" && reopenings >= REOPENINGS_MAX)
    return {
      by: "nobody",
      never: `it has been started ${counted(reopenings, "time")} within an hour, and is given up`,
    };
  if (continuedAt !== null) return { by: "us", at: continuedAt };

  const resetAt = limit ? limit.resetAt + AFTER_RESET_MS : 0;
  if (exit && now - Math.max(since, resetAt) > EXIT_AGE_MAX_MS)
    return { by: "nobody", never: "that was over a day ago" };
  if (exit) return { by: "us", at: Math.max(resetAt, since + REOPEN_PAUSE_MS * 2 ** reopenings) };
  const isUnnamed = detail === "" && now - since < UNNAMED_ERROR_MS;
  if (!limit && !isUnnamed && !isPassing(detail)) return NOT_OURS;
  const { count = 0, firstAt = since } = agent.attention?.tries ?? {};
  if (count >= TRIES_MAX)
    return { by: "nobody", never: `${count} tries in ${formatDuration(since - firstAt)} got no answer` };
  return { by: "us", at: Math.max(resetAt, since + Math.min(PAUSE_MS_MAX, FIRST_PAUSE_MS * 2 ** count)) };
}

/** A skip holds only a rotation. */
export function mayRecover(cause: Stoppage["cause"], { settings, hold, rivals, supervisor }: Situation): boolean {
  const isHeld = (hold !== null && hold !== "skipped") || rivals.length > 0;
  const isSupervised = supervisor === "running" || supervisor === "on-demand";
  return !isHeld && isSupervised && settings.recover.some((one) => one === cause);
}

/** How the process that has ended was started. */
export function commandOf({ exit }: Stoppage): LaunchCommand | { obstacle: string } {
  return exit?.launch?.command ?? { obstacle: "how it was started is not known" };
}

export function goOnText({ cause, exit }: Stoppage, { settings }: Situation): string {
  const { goOn } = PROMPTS[settings.language];
  return exit ? goOn.afterExit : cause === "api-error" ? goOn.afterError : goOn.afterStop;
}
