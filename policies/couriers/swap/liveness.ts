import type { Situation } from "../../cycle/courier.ts";
import type { Effect, Event } from "../../cycle/events.ts";
import type { Agent } from "../../cycle/state.ts";
import { noteOfMod } from "../../session/mod.ts";

// A mod that was unloaded or hangs cannot say so. While a rotation needs it, it is called from time to time.

const CALL_AFTER_MS = 20_000;
const ANSWER_MS = 15_000;

export function callMod(agent: Agent, { now }: Situation, when: "now" | "if-quiet"): Effect[] {
  const { mod } = agent;
  if (!mod || (when === "if-quiet" && (mod.calledAt !== null || Math.abs(now - mod.reportedAt) < CALL_AFTER_MS)))
    return [];
  noteOfMod(agent, { calledAt: mod.calledAt ?? now });
  return [{ type: "ring" }];
}

/** Its next report, however late, undoes this. */
export function noteSilence(agent: Agent, event: Event, { now, supervisor }: Situation): void {
  const { mod } = agent;
  if (!mod || mod.calledAt === null) return;
  // Only a pass knows whether the machine slept meanwhile, so hooks judge only where no supervisor runs.
  const mayJudge = event.type === "pass" || (event.type === "hook" && supervisor !== "running");
  const since = Math.max(mod.calledAt, event.type === "pass" ? event.lastOutageAt : 0);
  if (mayJudge && now - since >= ANSWER_MS) noteOfMod(agent, { fault: mod.fault ?? "our mod has stopped answering" });
}
