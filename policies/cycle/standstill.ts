// An agent that needs a person, whatever its size. One that has simply finished does not.

import { formatDuration } from "../format.ts";
import type { Standstill } from "../model/facts.ts";
import type { Evidence } from "../model/reports.ts";
import type { Verdict } from "../screens/verdict.ts";
import type { Situation } from "./courier.ts";
import type { EventOf, Observation } from "./events.ts";
import { allowAgain, raise } from "./notices.ts";
import { SILENT_TURN_MS } from "./on-pass.ts";
import type { Agent } from "./state.ts";
import { WAITS } from "./wait-reasons.ts";

const PAST_KEPT = 100;
const LOOK_MS_MAX = 30_000;
/** Most retries are over by then. */
const LONG_RETRY_MS = 30_000;

export const STANDSTILLS: Readonly<Record<Standstill["code"], { reason: string; advice: string }>> = {
  blocked: WAITS.blocked,
  "api-error": { reason: WAITS["api-error"].reason, advice: "Send a prompt once that is over" },
  retrying: { reason: "its request keeps failing", advice: "Look at the pane" },
  "agent-gone": { reason: "it ended in the middle of a turn", advice: "Start it again, and resume its session" },
};

/** A turn that has gone silent may be at work, at a dialog or in a retry. Some agents show that only on screen. */
export function needsLook(agent: Agent, { evidence, look }: Observation, now: number): boolean {
  const isUntold = evidence.waitingFor === null && evidence.busy !== false;
  return look === null && agent.pane !== null && isUntold && (silenceOf(agent, evidence, now) ?? 0) >= SILENT_TURN_MS;
}

export function followStandstill(agent: Agent, evidence: Evidence, screen: Verdict | null, situation: Situation): void {
  const { turn, standstill } = agent;
  const { now } = situation;
  const silentMs = silenceOf(agent, evidence, now);
  // Work since its start shows that this is another dialog.
  if (standstill && silentMs !== null && now - silentMs > standstill.since + SILENT_TURN_MS) endStandstill(agent, now);
  const isDialog = silentMs !== null && screen?.state === "blocked";
  if (evidence.waitingFor !== null || isDialog) begin(agent, "blocked", evidence.waitingFor ?? "", now);
  else if (turn.state === "failed") begin(agent, "api-error", turn.error ?? "", turn.at);
  else if (silentMs !== null && screen?.retry) begin(agent, "retrying", screen.retry, now);
  else {
    // Between two tries the screen shows work, and a read can fail.
    const isUnseen = standstill?.code === "retrying" || (standstill?.detail === "" && screen === null);
    if (!isUnseen || silentMs === null) endStandstill(agent, now);
  }
}

export function noteExit(agent: Agent, { isAttended }: EventOf<"exited">, now: number): void {
  if (isAttended || agent.turn.state !== "running") endStandstill(agent, now);
  else if (agent.life !== "gone") begin(agent, "agent-gone", "", now);
}

/** Raises the alert once it is due. */
export function alertOfStandstill(agent: Agent, situation: Situation): void {
  const { standstill } = agent;
  const { now } = situation;
  if (!standstill || now < (standstillDeadline(agent, situation) ?? Infinity)) return;
  const text = `has stood still for ${formatDuration(now - standstill.since)}: ${describeStandstill(standstill)}`;
  raise(agent, standstill.code, `${text}. ${STANDSTILLS[standstill.code].advice}`, now);
}

/** Null where no alert is to come. */
function standstillDeadline({ standstill, alerted }: Agent, { settings }: Situation): number | null {
  const isAhead = standstill && settings.standstillAlerts && !alerted.includes(standstill.code);
  return isAhead ? standstill.since + settings.waitTimeoutMs : null;
}

/** How long the next pass can wait. */
export function nextLookMs(agent: Agent, { evidence }: Observation, situation: Situation): number {
  const { now } = situation;
  const silentMs = silenceOf(agent, evidence, now);
  const lookMs = silentMs === null ? Infinity : Math.min(LOOK_MS_MAX, Math.max(SILENT_TURN_MS, silentMs / 2));
  return Math.max(0, Math.min(lookMs, (standstillDeadline(agent, situation) ?? Infinity) - now));
}

/** The one that `status` shows. */
export function shownStandstill({ standstill }: Agent, { now, settings }: Situation): Standstill | null {
  const isBrief =
    standstill?.code === "retrying" && now - standstill.since < Math.min(LONG_RETRY_MS, settings.waitTimeoutMs);
  return isBrief ? null : standstill;
}

export function describeStandstill({ code, detail }: Standstill): string {
  return detail ? `${STANDSTILLS[code].reason} (${detail})` : STANDSTILLS[code].reason;
}

/** The next one gets an alert of its own, unless it holds up the same rotation. */
export function endStandstill(agent: Agent, now: number): void {
  if (!agent.standstill) return;
  const { code, since } = agent.standstill;
  agent.pastStandstills = [...agent.pastStandstills, { since, endedAt: now }].slice(-PAST_KEPT);
  const isRotationWaiting = agent.cycle.phase !== "watching" && WAITS[agent.wait?.code ?? "typing"].alert !== "chosen";
  if (!isRotationWaiting) allowAgain(agent, code);
  agent.standstill = null;
}

function begin(agent: Agent, code: Standstill["code"], detail: string, since: number): void {
  if (agent.standstill?.code !== code) endStandstill(agent, since);
  agent.standstill = { code, detail, since: agent.standstill?.since ?? since };
}

/** Null outside a turn. */
function silenceOf({ turn }: Agent, { measurement }: Evidence, now: number): number | null {
  return turn.state === "running" ? now - Math.max(turn.at, measurement?.at ?? 0) : null;
}
