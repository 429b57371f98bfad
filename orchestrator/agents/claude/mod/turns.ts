import type { TurnCompleteReason, TurnStartInput } from "claude-code";
import { endOverride, setOverride } from "./compaction-override.ts";
import { stopIfOrdered } from "./errands.ts";
import { noteTurnBegun, takeCheckpoint } from "./jobs.ts";
import { readWay } from "./limits.ts";
import { isReportDue, readSize, reportNewLimits, reportSoon } from "./link.ts";
import { moveInTurn } from "./move.ts";
import { endOf, lastRowOf, noticeRewind } from "./rows.ts";
import { type Engine, FIRST_ROW, type Mod } from "./state.ts";

// Follows the main conversation from one gap between requests to the next. A hook on the requests themselves carries
// every streamed chunk to the mod's thread and back, at some 35 ms a request, so it serves only where no other is heard.

const TURN_STATES = { answer: "ended", refusal: "ended", aborted: "interrupted", error: "failed" } as const;
const REQUESTS_KEPT = 64;

export async function beforeTurn($: Engine, mod: Mod, { turnId, text }: TurnStartInput): Promise<void> {
  noteTurnBegun($, mod, text);
  const wasStopped = mod.work.isStopped;
  Object.assign(mod.work, { turnId, isStopped: false });
  const [request] = await Promise.all([nextRequest($), noticeRewind($, mod), readWay($, mod)]);
  mod.context.request = request;
  mod.turn = { state: "running", at: request.at };
  // The answer tells whether this turn is to be stopped too.
  if (wasStopped) reportSoon($, mod);
  reportNewLimits($, mod);
}

/** The turn goes on to another request. Gives what the model is to be told first, if anything. */
export async function inGap($: Engine, mod: Mod): Promise<string | null> {
  const { context } = mod;
  await endOverride($, mod);
  if (mod.isSwapExpected) context.missedOverrides += 1;
  mod.isSwapExpected = false;
  context.isSizeKnown = true;
  const [request] = await Promise.all([nextRequest($), readSize($, mod)]);
  context.activityAt = context.request?.at ?? request.at;
  noteAnswered(mod, request.lastRow);
  context.request = request;
  mod.turn = { state: "running", at: request.at };
  if (await stopIfOrdered($, mod)) return null;
  if (isReportDue(mod) || context.missedOverrides > 0) reportSoon($, mod);
  await setOverride($, mod);
  return takeCheckpoint($, mod);
}

export async function afterTurn($: Engine, mod: Mod, reason: TurnCompleteReason): Promise<void> {
  const { context } = mod;
  // To all else the turn that we ended goes on.
  if (mod.movingFor) return void moveInTurn($, mod, mod.movingFor);
  await endOverride($, mod);
  mod.isSwapExpected = false;
  mod.turn = { state: TURN_STATES[reason], at: await $.clock.now() };
  context.isSizeKnown ||= mod.turn.state === "ended";
  const [{ lastRow, isAnswer }] = await Promise.all([endOf($), readSize($, mod)]);
  if (mod.turn.state === "ended") noteAnswered(mod, lastRow);
  // A fork would repeat the last turn that ran to its end, and report success. The next reply mends that.
  if (reason !== "answer" || !isAnswer || context.wasHalted) context.forkable = [];
  // From here on the hooks know the place better.
  Object.assign(context, { request: null, place: null, wasHalted: false });
  reportSoon($, mod);
}

/** The person has gone back, perhaps to before a swap. Nothing that we knew of the context holds. */
export async function afterRewind($: Engine, mod: Mod): Promise<void> {
  Object.assign(mod, { job: null, cut: null });
  Object.assign(mod.context, { forkable: [], isSizeKnown: true });
  const [at, row] = await Promise.all([$.clock.now(), lastRowOf($).catch(() => null)]);
  Object.assign(mod, {
    rewinds: mod.rewinds + 1,
    lastRewind: row ? { row: row === FIRST_ROW ? null : row, at } : null,
  });
  reportSoon($, mod);
}

async function nextRequest($: Engine): Promise<NonNullable<Mod["context"]["request"]>> {
  const [at, lastRow] = await Promise.all([$.clock.now(), lastRowOf($)]);
  return { at, lastRow };
}

/** A fork that is begun from here on sees that request. It may not see the reply. */
function noteAnswered({ context }: Mod, answerRow: string): void {
  const { request, tokens, forkable } = context;
  if (context.requests === 0) context.firstTokens = tokens;
  context.requests += 1;
  if (!request) return;
  context.answerRow = answerRow;
  context.requestAt = request.at;
  context.forkable = [...forkable.slice(1 - REQUESTS_KEPT), { ...request, tokens: tokens ?? 0 }];
}
