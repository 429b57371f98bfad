import { type Agent, abandonTyping, type Notice, type Rotation } from "./agent.ts";

/** The outbox fills only while no supervisor runs. */
const OUTBOX_MAX = 20;

/** Raises an alert, once per cycle for each code. */
export function raise(agent: Agent, code: string, text: string, now: number): void {
  if (agent.alerted.includes(code)) return;
  agent.alerted.push(code);
  post(agent, { type: "alert", code, text, at: now });
}

/** Closes the rotation whose resume was outstanding. */
export function finishResume(agent: Agent, outcome: Rotation["outcome"], now: number): void {
  if (!agent.resume) return;
  const { rotation, acceptedAt } = agent.resume;
  const durationMs = rotation.durationMs + (acceptedAt ?? now) - rotation.at;
  const after = { tokensAfter: agent.context.baseline, sessionAfter: agent.session.id };
  post(agent, { type: "rotation", rotation: { ...rotation, ...after, outcome, durationMs } });
  agent.resume = null;
  agent.obstructedSince = null;
  agent.alerted = agent.alerted.filter(outlivesCycle);
  if (agent.typing?.purpose === "resume") abandonTyping(agent);
}

/** A bad setting is the same fault in the next cycle. */
export function outlivesCycle(code: string): boolean {
  return code === "bad-setting";
}

export function post(agent: Agent, notice: Notice): void {
  agent.outbox = [...agent.outbox, notice].slice(-OUTBOX_MAX);
}
