import { formatDuration } from "../format.ts";
import { noteDraftGone } from "../session/keys.ts";
import { isEarly } from "../triggers/cause.ts";
import type { Situation } from "./courier.ts";
import { raise } from "./notices.ts";
import type { Agent } from "./state.ts";
import { attemptOf } from "./state.ts";
import { WAITS, type WaitCode } from "./wait-reasons.ts";

const BRIEF_MS_MAX = 10 * 60_000;
export const OVERDUE_ADVICE = "That should be over by now. Look at the pane";

export interface Wait {
  code: WaitCode;
  detail: string;
  since: number;
}

export interface Waiting {
  type: "wait";
  code: WaitCode;
  detail: string;
  /** When it is worth looking again, where that is known. */
  until: number | null;
}

export function wait(code: WaitCode, detail = "", until: number | null = null): Waiting {
  return { type: "wait", code, detail, until };
}

export function describeWait({ code, detail }: Pick<Wait, "code" | "detail">): string {
  return detail ? `${WAITS[code].reason} (${detail})` : WAITS[code].reason;
}

/** Records why the agent waits and raises the alert that is due. Gives the time of the deadline, if one is ahead. */
export function noteWait(
  agent: Agent,
  code: WaitCode,
  detail: string,
  situation: Situation,
  until: number | null = null,
): number | null {
  const { now, settings } = situation;
  const { alert, advice } = WAITS[code];
  if (agent.wait?.code === "draft" && code !== "draft") noteDraftGone(agent.keys, now);
  agent.wait = { code, detail, since: agent.wait?.code === code ? agent.wait.since : now };
  if (alert === "chosen" || isOptional(agent) || (alert === "question" && !settings.standstillAlerts)) return null;

  // The error may be one that is mended with no person.
  if (code === "api-error" && (!agent.standstill || agent.standstill.goesOnAt !== undefined)) return null;

  // One obstacle giving way to another is still the same wait, with one deadline and one alert.
  if (alert === "obstacle") agent.stepBlockedSince ??= now;
  const sinces = { obstacle: agent.stepBlockedSince ?? now, silence: agent.turn.at };
  const since = alert === "obstacle" || alert === "silence" ? sinces[alert] : agent.wait.since;
  const patienceMs = alert === "brief" ? Math.max(2 * settings.waitTimeoutMs, BRIEF_MS_MAX) : settings.waitTimeoutMs;
  const deadline = alert === "now" ? now : Math.max(since, (alert === "brief" && until) || 0) + patienceMs;
  if (now < deadline) return deadline;
  if (alert === "obstacle" && agent.alerted.some(isObstacle)) return null;
  // The alert for what makes the agent stand still says more.
  const isToldElsewhere = agent.standstill && agent.standstill.code !== code && settings.standstillAlerts;
  if (isToldElsewhere && alert !== "now") return null;
  const waited = alert === "now" ? "" : `rotation has waited ${formatDuration(now - since)}: `;
  raise(agent, code, `${waited}${describeWait(agent.wait)}. ${alert === "brief" ? OVERDUE_ADVICE : advice}`, now);
  return null;
}

/** Nothing could end a wait while the machine slept, so its deadline runs from the waking. */
export function discountSleep(agent: Agent): void {
  const { wait, stepBlockedSince, clock } = agent;
  const wokeAt = clock?.wokeAt ?? 0;
  if (wait && WAITS[wait.code].alert === "brief") wait.since = Math.max(wait.since, wokeAt);
  if (stepBlockedSince !== null) agent.stepBlockedSince = Math.max(stepBlockedSince, wokeAt);
}

export function awaitKeys(agent: Agent, purpose: string, now: number): void {
  agent.wait = { code: "typing", detail: purpose, since: now };
}

export function endWait(agent: Agent): void {
  agent.wait = null;
}

/** The next obstacle has a deadline of its own. */
export function noteProgress(agent: Agent): void {
  agent.stepBlockedSince = null;
}

/** Nothing forces an early rotation, so its waits trouble nobody, unless text of ours is in the box. */
export function isOptional(agent: Agent): boolean {
  return isEarly(attemptOf(agent)?.cause) && agent.keys.typing === null;
}

function isObstacle(code: string): boolean {
  return code === "keys-mixed" || (code in WAITS && WAITS[code as WaitCode].alert === "obstacle");
}
