import { needsNoKeys } from "../model/methods.ts";
import { type Agent, attemptOf } from "./state.ts";

/** What the types cannot say. A record that breaks one is a bug, and is never saved. */
const INVARIANTS: Readonly<Record<string, (agent: Agent) => boolean>> = {
  "an ask has its time": (agent) => agent.cycle.phase !== "asked" || agent.cycle.askedAt !== null,
  "only an agent in a pane is typed into": ({ keys, pane }) => keys.typing === null || pane !== null,
  "no key is sent in a cycle of another courier": (agent) =>
    agent.keys.typing === null || !needsNoKeys(attemptOf(agent)?.courier.method),
  "a resume follows a reset": ({ cycle, resets }) => cycle.phase !== "resuming" || resets.lastAt > 0,
};

export function assertInvariants(agent: Agent): void {
  for (const [rule, holds] of Object.entries(INVARIANTS))
    if (!holds(agent)) throw new Error(`A record broke the rule that ${rule}, in the phase ${agent.cycle.phase}`);
}
