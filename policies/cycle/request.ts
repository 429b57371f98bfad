import type { Agent } from "./agent.ts";
import { copyOf } from "./agent.ts";

/** A person's `rotate`. It lifts what waits for a person's word, and no gate. */
export function requestRotation(before: Agent, now: number): Agent {
  const agent = copyOf(before);
  if (agent.resume) {
    // The context is new already, so all that is left to do is its resume prompt.
    if (agent.turn.state === "interrupted") agent.turn.state = "ended";
    return agent;
  }
  agent.requestedAt = Math.max(now, agent.turn.at + 1);
  agent.ask.unanswered = 0;
  if (!agent.ask.open) agent.ask.tokens = null;
  agent.alerted = agent.alerted.filter((code) => code !== "no-memo");
  return agent;
}
