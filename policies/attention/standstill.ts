// The owner of `standstill`: why an agent's work stands still, whatever its size. One that has simply finished has none.

import type { Situation } from "../cycle/courier.ts";
import type { Event, Observation } from "../cycle/events.ts";
import { allowAgain, countAsRaised, post, raise } from "../cycle/notices.ts";
import { SILENT_TURN_MS } from "../cycle/on-pass.ts";
import type { Agent } from "../cycle/state.ts";
import { WAITS } from "../cycle/wait-reasons.ts";
import { formatDuration, formatTime } from "../format.ts";
import { isStopped, type Stoppage } from "../model/attention.ts";
import { agentLabel, type Standstill } from "../model/facts.ts";
import type { Evidence } from "../model/reports.ts";
import { prospectOf } from "./recovery.ts";
import { stoppageOf } from "./stoppage.ts";

const PAST_KEPT = 100;
const LOOK_MS_MAX = 30_000;
/** Most retries are over by then. */
const LONG_RETRY_MS = 30_000;
/** A build can be silent for long: six times `wait_timeout`, and at least this. */
const SILENT_CALL_MS_MIN = 30 * 60_000;
/** A start that is this late, and later than `wait_timeout`, needs a person after all. */
const LATE_START_MS_MIN = 2 * 60_000;

const CONTINUE = "Run `herd-resume continue PANE`";

export const STANDSTILLS: Readonly<Record<Standstill["code"], { reason: string; advice: string }>> = {
  blocked: WAITS.blocked,
  "api-error": { reason: WAITS["api-error"].reason, advice: `${CONTINUE} or send a prompt once that is over` },
  retrying: { reason: "its request keeps failing", advice: "Look at the pane" },
  "no-progress": { reason: "nothing moves", advice: "Look at the pane" },
  "agent-gone": { reason: "it ended in the middle of a turn", advice: `${CONTINUE}, or resume its session` },
  "cut-off": { reason: "its turn was cut off, and its session is open again", advice: `${CONTINUE}, or send a prompt` },
  stopped: WAITS.stopped,
  "over-budget": { reason: "stopped, as a budget is used up", advice: `${CONTINUE}, or raise the budget first` },
};

/** These are seen in the pane or the agent's files. The others follow from its stoppage. */
const SEEN: readonly unknown[] = ["blocked", "retrying", "no-progress"];

/** A turn that has gone silent may be at work, at a dialog or in a retry. Some agents show that only on screen. */
export function needsLook(agent: Agent, { evidence, look }: Observation, now: number): boolean {
  const isUntold = evidence.waitingFor === null && evidence.busy !== false;
  return look === null && agent.pane !== null && isUntold && (silenceOf(agent, evidence, now) ?? 0) >= SILENT_TURN_MS;
}

export function followStandstill(agent: Agent, event: Event | null, situation: Situation): void {
  const { now } = situation;
  const isWork = event?.type === "hook" && (event.report.type === "prompt" || event.report.type === "tools");
  if ((isWork || event?.type === "exited") && SEEN.includes(agent.standstill?.code)) endStandstill(agent, now);
  const evidence = (event?.type === "pass" || event?.type === "glance") && event.evidence;
  const kept = SEEN.includes(agent.standstill?.code) ? agent.standstill : null;
  const seen = evidence ? seenStandstill(agent, evidence, event.type === "pass" ? event : null, situation) : kept;
  const stoppage = stoppageOf(agent);
  const next = seen ?? (stoppage && standstillOf(agent, stoppage, situation));
  if (next?.code !== agent.standstill?.code) endStandstill(agent, now);
  agent.standstill = next && { ...next, since: agent.standstill?.since ?? next.since };
}

function seenStandstill(
  agent: Agent,
  evidence: Evidence,
  pass: Observation | null,
  situation: Situation,
): Standstill | null {
  const { now, settings } = situation;
  const silentMs = silenceOf(agent, evidence, now);
  const screen = pass?.look && "screen" in pass.look ? pass.look.screen : null;
  // Work since its start shows that this is another dialog.
  const isOutdated = silentMs !== null && now - silentMs > (agent.standstill?.since ?? now) + SILENT_TURN_MS;
  if (isOutdated && SEEN.includes(agent.standstill?.code)) endStandstill(agent, now);
  const { standstill } = agent;
  const call = pass ? (pass.activity?.openCall ?? undefined) : standstill?.call;
  if (evidence.waitingFor !== null || (silentMs !== null && screen?.state === "blocked"))
    return { code: "blocked", detail: evidence.waitingFor ?? "", since: now, call };
  if (silentMs === null) return null;
  if (screen?.retry) return { code: "retrying", detail: screen.retry, since: now };
  // Between two tries the screen shows work, and a read can fail.
  const isUnseen = standstill?.code === "blocked" && standstill.detail === "" && screen === null;
  if (standstill?.code === "retrying" || isUnseen) return standstill;
  if (!pass) return standstill?.code === "no-progress" ? standstill : null;
  const since = Math.max(now - silentMs, pass.activity?.movedAt ?? 0, pass.lastOutageAt);
  const patienceMs = pass.isStalled ? settings.waitTimeoutMs : Math.max(6 * settings.waitTimeoutMs, SILENT_CALL_MS_MIN);
  const detail = pass.isStalled ? WAITS.stalled.reason : "";
  return now - since >= patienceMs ? { code: "no-progress", detail, since, call } : null;
}

function standstillOf(agent: Agent, stoppage: Stoppage, situation: Situation): Standstill {
  const { now, settings, supervisor } = situation;
  const { cause, since, exit, obstacle } = stoppage;
  const isGone = agent.life !== "running";
  const prospect = prospectOf(agent, situation);
  const lateAt = prospect.by === "nobody" ? 0 : prospect.at + Math.max(settings.waitTimeoutMs, LATE_START_MS_MIN);
  // No hook would start a supervisor for an agent that has gone.
  const isAhead = prospect.by === "itself" || (now < lateAt && (!isGone || supervisor === "running"));
  const goesOnAt = prospect.by !== "nobody" && isAhead ? prospect.at : undefined;
  const never = prospect.by === "nobody" && prospect.never && `not started again: ${prospect.never}`;
  const how = { restart: "as herdr or the machine was restarted", signal: "at a signal" }[cause as string];
  const detail = [how, stoppage.detail, never || obstacle].filter(Boolean).join("; ");
  if (cause === "stop" || cause === "budget")
    return { code: cause === "stop" ? "stopped" : "over-budget", detail, since, goesOnAt };
  return { code: !exit ? "api-error" : isGone ? "agent-gone" : "cut-off", detail, since, goesOnAt };
}

/** With a command in it that can be copied. */
export function adviceFor(agent: Agent, advice: string): string {
  return advice.replace("PANE", () => agentLabel(agent));
}

export function needsPerson(agent: Agent, { code, goesOnAt }: Standstill): boolean {
  return goesOnAt === undefined && !(code === "stopped" && isStopped(agent) && !stoppageOf(agent)?.obstacle);
}

/** Raises the alert once it is due. */
export function alertOfStandstill(agent: Agent, situation: Situation): void {
  const { standstill } = agent;
  const { now } = situation;
  if (!standstill) return;
  if (standstill.goesOnAt !== undefined) alertOfWait(agent, standstill, situation);
  if (now < (standstillDeadline(agent, situation) ?? Infinity)) return;
  const text = `has stood still for ${formatDuration(now - standstill.since)}: ${describeStandstill(standstill, now)}`;
  raise(agent, standstill.code, `${text}. ${adviceFor(agent, STANDSTILLS[standstill.code].advice)}`, now);
}

/** A limit or an outage stops many agents at once and needs nobody, so they share one message. */
function alertOfWait(agent: Agent, { goesOnAt = 0, code }: Standstill, { now, settings }: Situation): void {
  const { limit, detail, errand } = stoppageOf(agent) ?? {};
  const firstAt = agent.attention?.tries?.firstAt ?? Infinity;
  const kind = limit ? "usage-limit" : "outage";
  const isWorthIt = limit ? limit.resetAt > now : !errand && now - firstAt >= settings.waitTimeoutMs;
  const id = limit
    ? `${kind}-${agent.kind}-${Math.round(limit.resetAt / 60_000)}`
    : `${kind}-${Math.floor(firstAt / 3_600_000)}`;
  if (code !== "api-error" || !isWorthIt || !settings.standstillAlerts || agent.alerted.includes(id)) return;
  allowAgain(agent, ...agent.alerted.filter((one) => one.startsWith(`${kind}-`)));
  countAsRaised(agent, id);
  const text = limit
    ? `a usage limit has stopped it, and any other agent on that plan. Goes on at ${formatTime(goesOnAt, now)}, with no need for you`
    : `its API has not answered for ${formatDuration(now - firstAt)} (${detail}). It is tried again, as is any other agent that this has stopped`;
  post(agent, { type: "alert", code: kind, text, at: now, id });
}

/** Null where no alert is to come. A budget has an alert of its own, for all agents. */
function standstillDeadline(agent: Agent, situation: Situation): number | null {
  const { standstill, alerted } = agent;
  const { settings } = situation;
  if (!standstill || !settings.standstillAlerts || alerted.includes(standstill.code)) return null;
  if (!needsPerson(agent, standstill) || (standstill.code === "over-budget" && !stoppageOf(agent)?.obstacle))
    return null;
  const prospect = prospectOf(agent, situation);
  // A host that is stopping ends its agents first, so an end that is not ours to mend may yet prove to be a restart.
  const isFinal = prospect.by === "nobody" && (prospect.never !== null || !stoppageOf(agent)?.exit);
  const isGivenUp = !SEEN.includes(standstill.code) && isFinal && agent.attention?.tries;
  return standstill.since + (isGivenUp ? 0 : settings.waitTimeoutMs);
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

export function describeStandstill({ code, detail, call, goesOnAt }: Standstill, now: number): string {
  const why = `${STANDSTILLS[code].reason}${detail ? ` (${detail})` : ""}${call ? `, at \`${call}\`` : ""}`;
  if (goesOnAt === undefined) return why;
  return `goes on ${goesOnAt - now < 60_000 ? "shortly" : `at ${formatTime(goesOnAt, now)}`}: ${why}`;
}

/** The next one gets an alert of its own, unless it holds up the same rotation. */
function endStandstill(agent: Agent, now: number): void {
  if (!agent.standstill) return;
  const { code, since } = agent.standstill;
  agent.pastStandstills = [...agent.pastStandstills, { since, endedAt: now }].slice(-PAST_KEPT);
  const isRotationWaiting = agent.cycle.phase !== "watching" && WAITS[agent.wait?.code ?? "typing"].alert !== "chosen";
  if (!isRotationWaiting) allowAgain(agent, code);
  agent.standstill = null;
}

/** Null outside a turn. */
function silenceOf({ turn }: Agent, { measurement }: Evidence, now: number): number | null {
  return turn.state === "running" ? now - Math.max(turn.at, measurement?.at ?? 0) : null;
}
