import { formatDuration } from "../format.ts";
import { isEarly } from "../triggers/cause.ts";
import type { Situation } from "./courier.ts";
import { raise } from "./notices.ts";
import type { Agent } from "./state.ts";
import { attemptOf } from "./state.ts";
import { WAITS, type WaitCode } from "./wait-reasons.ts";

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
export function noteWait(agent: Agent, code: WaitCode, detail: string, { now, settings }: Situation): number | null {
  const { alert, advice } = WAITS[code];
  if (agent.wait?.code === "draft" && code !== "draft") agent.keys.draftClearedAt = now;
  agent.wait = { code, detail, since: agent.wait?.code === code ? agent.wait.since : now };
  if (alert === "never" || isOptional(agent)) return null;

  // One obstacle giving way to another is still the same wait, with one deadline and one alert.
  if (alert === "obstacle") agent.stepBlockedSince ??= now;
  const since = alert === "obstacle" ? (agent.stepBlockedSince ?? now) : agent.turn.at;
  const deadline = alert === "now" ? now : since + settings.waitTimeoutMs;
  if (now < deadline) return deadline;
  if (alert === "obstacle" && agent.alerted.some(isObstacle)) return null;
  const waited = alert === "now" ? "" : `rotation has waited ${formatDuration(now - since)}: `;
  raise(agent, code, `${waited}${describeWait(agent.wait)}. ${advice}`, now);
  return null;
}

/** Nothing forces an early rotation, so its waits trouble nobody, unless text of ours is in the box. */
export function isOptional(agent: Agent): boolean {
  return isEarly(attemptOf(agent)?.cause) && agent.keys.typing === null;
}

function isObstacle(code: string): boolean {
  return code === "keys-mixed" || (code in WAITS && WAITS[code as WaitCode].alert === "obstacle");
}
