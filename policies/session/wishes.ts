// The owner of `paused` and `requestedAt`: what a person has asked of us.

import type { Facts } from "../model/facts.ts";

export function setPaused(agent: Facts, isPaused: boolean): void {
  agent.paused = isPaused;
}

export function requestRotation(agent: Facts, now: number): void {
  agent.requestedAt = Math.max(now, agent.turn.at + 1);
}

export function dropRequest(agent: Facts): void {
  agent.requestedAt = null;
}
