// Two checks that need no list of causes: the agent works and we have no count, or it compacts while we see room.

import { formatTokens } from "../format.ts";
import { COMPACTION_MARGIN, GROWTH_MIN, thresholdOf } from "../model/threshold.ts";
import { remark } from "../session/context.ts";
import type { Situation } from "./courier.ts";
import type { EventOf } from "./events.ts";
import { raise } from "./notices.ts";
import type { Agent } from "./state.ts";

export const UNCOUNTED_REQUESTS_MAX = 8;
export const ZERO_COUNTS = "its replies count no tokens, as behind some gateways";

/** Call this for each request that a hook reports. */
export function noteCount(agent: Agent, { measurement, uncountedReason: reason }: EventOf<"hook">): void {
  const { context } = agent;
  const isNew = measurement !== null && (measurement.at === null || measurement.at !== context.rowTime);
  // Where the mod gives the size, the transcript does not matter.
  if (context.sizeReportedAt === 0 || isNew)
    remark(agent, { uncounted: isNew ? null : { requests: (context.uncounted?.requests ?? 0) + 1, reason } });
}

export function noteOwnCompaction(agent: Agent, { settings, now, hold }: Situation): void {
  const { tokens, baseline } = agent.context;
  const threshold = thresholdOf(agent, settings);
  // An idle compaction has nothing to do with room.
  if (agent.cycle.phase === "clearing" || agent.turn.state !== "running" || !tokens || tokens >= threshold) return;
  // One huge result can fill a small context at a stroke, and says little of where the point is.
  const isUsable = tokens - COMPACTION_MARGIN >= (baseline ?? 0) + GROWTH_MIN;
  if (isUsable) remark(agent, { compactedEarlyAtTokens: tokens });
  const effect = isUsable
    ? `It is rotated at ${formatTokens(thresholdOf(agent, settings))} from now on`
    : "That leaves no room to rotate first";
  const cause = "A setting that we cannot see, a gateway's smaller window or one huge result is the likely cause";
  const what = `it compacted by itself at ${formatTokens(tokens)}, under its threshold of ${formatTokens(threshold)}`;
  if (!hold) raise(agent, "compacted-first", `${what}. ${cause}. ${effect}`, now);
}
