// Every deadline is a time of day, since several processes have to agree on it. When the clock is set back, all times
// in a record move with it, so that each wait keeps its length.

import type { Facts } from "./facts.ts";

/** Less is drift, or the moment between two readings. */
const STEP_MS_MIN = 2000;
/** Any smaller number in a record is a count, or stands for "never". */
const TIME_MIN = 1e11;

export function followClock(agent: Facts, offsetMs: number, now: number): void {
  const stepMs = offsetMs - (agent.clock?.offsetMs ?? -Infinity);
  if (Math.abs(stepMs) < STEP_MS_MIN) return;
  // Forward, it cannot be told from a sleep.
  const setBack = stepMs < 0 ? { ms: -stepMs, rowTime: agent.context.rowTime } : (agent.clock?.setBack ?? null);
  if (stepMs < 0) shiftTimes(agent, stepMs);
  agent.clock = { offsetMs, setBack, wokeAt: stepMs > 0 && agent.clock ? now : agent.clock?.wokeAt };
}

/** The last sleep that another record knows of, or would if it were looked at now. */
export function wokeSince({ clock: theirs }: Facts, ours: Facts["clock"], now: number): number {
  return theirs && ours && ours.offsetMs - theirs.offsetMs >= STEP_MS_MIN ? now : (theirs?.wokeAt ?? 0);
}

/** Brings the times that an event has from the agent's transcript or mod onto the clock as it is now. */
export function onThisClock({ clock }: Facts, event: object, now: number): void {
  const setBack = clock?.setBack;
  if (setBack) shiftTimes(event, -setBack.ms, (time) => time > now + STEP_MS_MIN || time === setBack.rowTime);
}

/** A notice is known by its time, so the outbox stays as it is. */
function shiftTimes(value: object, stepMs: number, isShifted: (time: number) => boolean = () => true): void {
  const fields = value as Record<string, unknown>;
  for (const [name, field] of Object.entries(fields)) {
    const isTime = Array.isArray(value) || /^at$|At$|^since$|Since$/.test(name);
    if (isTime && typeof field === "number" && field > TIME_MIN && isShifted(field)) fields[name] = field + stepMs;
    else if (typeof field === "object" && field !== null && name !== "outbox") shiftTimes(field, stepMs, isShifted);
  }
}
