import type { TurnCompleteReason } from "claude-code";
import { takeCheckpoint } from "./jobs.ts";
import { isReportDue, readSize, reportSoon } from "./link.ts";
import { lastRowOf, noticeRewind } from "./rows.ts";
import type { Engine, Mod } from "./state.ts";
import { endTrip, setTrip } from "./trip.ts";

// Follows the main conversation from one gap between requests to the next. A hook on the requests themselves would
// carry every streamed chunk to the mod's thread and back, at some 35 ms a request.

const TURN_STATES = { answer: "ended", refusal: "ended", aborted: "interrupted", error: "failed" } as const;

export async function beforeTurn($: Engine, mod: Mod): Promise<void> {
  const [request] = await Promise.all([nextRequest($), noticeRewind($, mod)]);
  mod.context.request = request;
  mod.turn = { state: "running", at: request.at };
}

/** The turn goes on to another request. Gives what the model is to be told first, if anything. */
export async function inGap($: Engine, mod: Mod): Promise<string | null> {
  const { context } = mod;
  await endTrip($, mod);
  if (mod.isSwapExpected) context.missedTrips += 1;
  mod.isSwapExpected = false;
  context.isSizeKnown = true;
  const [request] = await Promise.all([nextRequest($), readSize($, mod)]);
  context.activityAt = context.request?.at ?? request.at;
  noteAnswered(mod, request.lastRow);
  context.request = request;
  mod.turn = { state: "running", at: request.at };
  if (isReportDue(mod) || context.missedTrips > 0) reportSoon($, mod);
  await setTrip($, mod);
  return takeCheckpoint($, mod);
}

export async function afterTurn($: Engine, mod: Mod, reason: TurnCompleteReason): Promise<void> {
  await endTrip($, mod);
  mod.isSwapExpected = false;
  mod.turn = { state: TURN_STATES[reason], at: await $.clock.now() };
  const lastRow = await lastRowOf($);
  if (mod.turn.state === "ended") noteAnswered(mod, lastRow);
  else mod.context.answerRow = lastRow;
  // From here on the hooks know the place better, and the person's settings may have changed.
  mod.context.request = mod.context.place = mod.compaction = null;
  reportSoon($, mod);
}

async function nextRequest($: Engine): Promise<NonNullable<Mod["context"]["request"]>> {
  const [at, lastRow] = await Promise.all([$.clock.now(), lastRowOf($)]);
  return { at, lastRow };
}

/** A fork that is begun from here on sees that request. It may not see the reply. */
function noteAnswered({ context }: Mod, answerRow: string): void {
  if (context.request) context.answerRow = answerRow;
  context.requests += 1;
  context.requestAt = context.request?.at ?? context.requestAt;
  context.isSizeKnown = true;
  context.forkableRow = context.request?.lastRow ?? context.forkableRow;
}
