import type { TurnCompleteReason, TurnStepResult } from "claude-code";
import { takeCheckpoint } from "./jobs.ts";
import { isReportDue, reportSoon } from "./link.ts";
import type { Engine, Mod } from "./state.ts";
import { endTrip, midTurnObstacleOf, setTrip } from "./trip.ts";

// Follows the main conversation from request to request. Nothing here waits for another process.

export interface Step {
  at: number;
  lastRow: string;
}

const TURN_STATES = { answer: "ended", refusal: "ended", aborted: "interrupted", error: "failed" } as const;

export async function beforeRequest($: Engine, mod: Mod): Promise<Step> {
  if (mod.trip) {
    mod.context.missedTrips += 1;
    await endTrip($, mod);
    if (midTurnObstacleOf(mod)) reportSoon($, mod);
  }
  const [at, rows] = await Promise.all([$.clock.now(), $.session.messages({ last: 1 })]);
  const lastRow = Array.isArray(rows) ? rows.at(-1)?.uuid : undefined;
  if (!lastRow) throw new Error("its messages have no ids");
  if (mod.turn.state !== "running") mod.turn = { state: "running", at };
  afterRound($, mod);
  return { at, lastRow };
}

export async function afterResponse($: Engine, mod: Mod, step: Step, result: TurnStepResult): Promise<void> {
  if (!result.usage) return;
  const { context } = mod;
  const [at, usage] = await Promise.all([$.clock.now(), $.session.usage()]);
  const { tokens } = usage.context;
  if (result.usage.model !== context.response?.model) mod.compaction = null;
  context.requests += 1;
  context.answeredRow = step.lastRow;
  if (tokens) context.response = { tokens, at, model: result.usage.model };
  if (result.toolUses.length > 0) context.activityAt = step.at;
}

/** The turn goes on to another request. Gives what the model is to be told first, if anything. */
export async function inGap($: Engine, mod: Mod): Promise<string | null> {
  afterRound($, mod);
  await setTrip($, mod);
  return takeCheckpoint($, mod);
}

export async function afterTurn($: Engine, mod: Mod, reason: TurnCompleteReason): Promise<void> {
  await endTrip($, mod);
  mod.turn = { state: TURN_STATES[reason], at: await $.clock.now() };
  mod.context.forkableRow = mod.context.answeredRow;
  // From here on the hooks know better.
  mod.context.place = null;
  // The person's settings may have changed.
  mod.compaction = null;
  reportSoon($, mod);
}

/** A fork that is begun as a response ends does not see its request yet. One that is begun from here on does. */
function afterRound($: Engine, mod: Mod): void {
  const { context } = mod;
  if (context.forkableRow === context.answeredRow) return;
  context.forkableRow = context.answeredRow;
  if (isReportDue(mod)) reportSoon($, mod);
}
