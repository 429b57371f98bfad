// The owner of `turn` and `answeredAt`.

import type { Facts, Turn } from "../model/facts.ts";

export function setTurn(agent: Facts, state: Turn["state"], at: number, error: string | null = null): void {
  agent.turn = { ...agent.turn, state, at, error };
}

/** For what is inferred: the time stays that of the last report. */
export function correctTurn(agent: Facts, state: Turn["state"]): void {
  agent.turn.state = state;
}

/** A prompt or a tool call. */
export function noteWork(agent: Facts, now: number): void {
  setTurn(agent, "running", now);
  agent.turn.activityAt = Math.max(now, agent.resets.lastAt + 1);
}

export function notePrompt(agent: Facts, isAutomatic: boolean, now: number): void {
  // A prompt that is queued into a person's turn leaves it theirs.
  agent.turn.isAutomatic = isAutomatic && (agent.turn.state !== "running" || agent.turn.isAutomatic === true);
  noteWork(agent, now);
}

export function endTurn(agent: Facts, now: number): void {
  setTurn(agent, "ended", now);
  agent.turn.activityAt = Math.max(agent.turn.activityAt, agent.resets.lastAt + 1);
  if (!agent.turn.isAutomatic) agent.answeredAt = now;
}
