import { cache } from "./cache.ts";
import type { Trigger } from "./cause.ts";
import { request } from "./request.ts";
import { size } from "./size.ts";
import { turnEnd } from "./turn-end.ts";

/** The first that fires names the cause. */
const TRIGGERS: readonly Trigger[] = [request, size, turnEnd, cache];

export const causeOf: Trigger = (agent, triggerContext) => {
  for (const trigger of TRIGGERS) {
    const cause = trigger(agent, triggerContext);
    if (cause) return cause;
  }
  return null;
};
