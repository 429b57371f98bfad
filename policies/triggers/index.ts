import type { Trigger } from "./cause.ts";
import { request } from "./request.ts";
import { size } from "./size.ts";

/** The first that fires names the cause. */
const TRIGGERS: readonly Trigger[] = [request, size];

export const causeOf: Trigger = (agent, settings, now) => {
  for (const trigger of TRIGGERS) {
    const cause = trigger(agent, settings, now);
    if (cause) return cause;
  }
  return null;
};
