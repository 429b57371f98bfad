import { thresholdOf } from "../model/threshold.ts";
import type { Trigger } from "./cause.ts";

export const size: Trigger = (agent, { settings }) =>
  (agent.context.tokens ?? 0) >= thresholdOf(agent, settings) ? "size" : null;
