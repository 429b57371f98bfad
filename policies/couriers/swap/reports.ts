import { ZERO_COUNTS } from "../../cycle/blindness.ts";
import type { Reset, Situation } from "../../cycle/courier.ts";
import type { Effect, EventOf } from "../../cycle/events.ts";
import {
  acceptResume,
  advanceFromFacts,
  closeAsk,
  giveUp,
  makeStale,
  setClearing,
  setMemo,
  takeMemoFile,
} from "../../cycle/moves.ts";
import { applyReset, dropDelivery, finishResume, takeReset } from "../../cycle/reset.ts";
import type { Proof } from "../../cycle/rotation.ts";
import { type Agent, attemptOf, memoOf, resumingOf } from "../../cycle/state.ts";
import { isCacheWarm } from "../../model/cache.ts";
import { isOurClear } from "../../model/keys.ts";
import type { Failure } from "../../model/mod-link.ts";
import type { ForkView, ModReport } from "../../model/mod-protocol.ts";
import {
  noteForkRead,
  remark,
  restoreSize,
  rewindContext,
  setStart,
  takeBaseline,
  takeReportedSize,
} from "../../session/context.ts";
import { hearMod, noteOfMod } from "../../session/mod.ts";
import { takeSetUp } from "../../session/process.ts";
import { nameSession, setOpening, takeWork } from "../../session/session.ts";
import { setTurn } from "../../session/turn.ts";
import { isEarly } from "../../triggers/cause.ts";
import { type Job, jobOf, setJob } from "./state.ts";

/** What a report says of the mod itself. False if the rest of it is about another session than the record's. */
export function takeLink(
  agent: Agent,
  { report, variables, compactsAt }: EventOf<"mod">,
  situation: Situation,
): boolean {
  const { sessionId } = report;
  hearMod(agent, report, compactsAt, situation.now);
  takeSetUp(agent, variables);
  remark(agent, { compactsAt: compactsAt ?? undefined });
  const { session } = agent;
  // A start hook says more about a new session. Only once that session has answered is the hook known to have failed.
  const isKnownNew = report.requests > 0 || report.job?.stage === "swapped";
  if (session.id !== sessionId && isKnownNew && !session.formerIds.includes(sessionId)) {
    if (session.id === null) nameSession(agent, sessionId);
    else takeReset(agent, { how: "clear", session: { id: sessionId, transcriptPath: null } }, situation);
  }
  return agent.session.id === sessionId;
}

/** Whichever courier is in charge: a memo may describe what was taken back, and the context may be an earlier one. */
export function takeRewind(agent: Agent, { report }: EventOf<"mod">, situation: Situation): Effect[] {
  if (report.rewinds <= (agent.mod?.rewinds ?? 0) || agent.session.id !== report.sessionId) return [];
  // Our /clear is past recall, and without this memo the new context would have nothing.
  if (isOurClear(agent.keys)) return [];
  const memo = memoOf(agent);
  finishResume(agent, "taken-over", situation.now);
  setMemo(agent, null);
  if (agent.keys.typing === null) giveUp(agent, situation);
  dropDelivery(agent);
  rewindContext(agent, report);
  return memo ? [{ type: "archive", memo }] : [];
}

/** What a report says of the turn, the context and the job, while this courier is in charge. */
export function takeProgress(agent: Agent, event: EventOf<"mod">, situation: Situation): void {
  const { report } = event;
  const { turn, tokens } = report;
  const turnAt = turn.state === "running" ? report.at : turn.at;
  // Reports and hooks overtake each other.
  if (turnAt >= agent.turn.at) setTurn(agent, turn.state, turnAt, turn.state === "failed" ? agent.turn.error : null);
  const ordered = jobOf(agent);
  if (report.job?.stage === "swapped" && ordered?.step === "swap" && ordered.id === report.job.id) {
    setJob(agent, { ...ordered, tokensAtPermit: report.job.tokensBefore ?? ordered.tokensAtPermit });
    const { id, transcriptPath } = agent.session;
    noteSwap(agent, { how: "compact", session: { id, transcriptPath } }, { ...situation, now: report.job.at });
  }
  takeBaseline(agent, report);
  takeWork(agent, { folder: report.place?.folder ?? undefined });
  nameSession(agent, agent.session.id, report.place?.transcriptPath);
  takeMemoFile(agent, event.memoFile);
  // A report from before a compaction gives the old size, and so does a mod that has stood down.
  const isOvertaken = agent.context.origin === "compaction" && report.at < agent.context.startedAt;
  if (tokens && !isOvertaken && !report.fault) {
    takeReportedSize(agent, tokens, report, event.measurement);
    // No hook may run between this compaction and the next, whose start hooks would be taken for late ones of this.
    if (report.requests > 0) setOpening(agent, null);
  }
  // Under a policy the mod hears of no compaction, and takes the size that is missing after one for a count of zero.
  const isJustCompacted = agent.context.origin === "compaction" && agent.context.requests === 0;
  if (tokens === 0 && !isJustCompacted)
    remark(agent, { uncounted: { requests: report.requests - agent.context.requests, reason: ZERO_COUNTS } });
  if (report.activityAt > (memoOf(agent)?.savedAt ?? Infinity)) makeStale(agent, null);
  if (resumingOf(agent) && agent.context.baseline !== null)
    finishResume(agent, "resumed", situation.now, Boolean(report.firstTokens));
  else if (resumingOf(agent) && agent.turn.state === "interrupted") finishResume(agent, "injected", situation.now);
  const job = jobOf(agent);
  if (job) followJob(agent, job, event, situation);
  advanceFromFacts(agent, situation);
}

/** While another courier is in charge: the mod sees a turn that somebody else's hook keeps going after our Stop. */
export function takeWorkAfterStop(agent: Agent, { turn }: ModReport): void {
  const isAfterMemo = turn.at >= Math.max(agent.turn.at, memoOf(agent)?.savedAt ?? Infinity);
  if (turn.state === "running" && agent.turn.state !== "running" && isAfterMemo) makeStale(agent, null);
}

/** The context has been replaced, and the turn goes on if there was one. */
export function noteSwap(agent: Agent, reset: Reset, situation: Situation): void {
  const job = jobOf(agent);
  const {
    tokensAtPermit: tokens = 0,
    isProved = false,
    seenTokens = 0,
    move = undefined,
  } = job?.step === "swap" ? job : {};
  restoreSize(agent, tokens);
  const why = attemptOf(agent)?.courier.why ?? "";
  const goesOn = move ? move.goesOn : agent.turn.state === "running";
  const resumes = goesOn ? ({ method: "in-place", why } as const) : null;
  const checked: Proof[] = ["can-swap", ...(isProved ? ["memo-read-context" as const] : []), "memo-on-disk"];
  if (reset.how === "clear") checked.push("new-session");
  applyReset(agent, reset, { origin: "swap", resumes, needsDelivery: false, checked }, situation);
  if (move?.goesOn) setTurn(agent, "running", situation.now);
  setStart(agent, Math.max(0, tokens - (seenTokens || (job?.tokens ?? 0))));
  // No prompt has to be accepted: the turn goes on by itself.
  acceptResume(agent, situation.now);
}

/** Ends the cycle with the agent as it was. Under `auto` the next one is the other courier's, unless this was early. */
export function fail(agent: Agent, reason: string, situation: Situation, retry?: Failure["retry"]): void {
  if (agent.mod && !isEarly(attemptOf(agent)?.cause)) {
    const count = (agent.mod.failure?.count ?? 0) + 1;
    noteOfMod(agent, { failure: { reason, at: situation.now, tokens: agent.context.tokens ?? 0, count, retry } });
  }
  giveUp(agent, situation);
}

function followJob(agent: Agent, job: Job, { report, savedMemo }: EventOf<"mod">, situation: Situation): void {
  const held = report.job?.id === job.id ? report.job : null;
  if (held?.stage !== "swapping") setClearing(agent, false);
  if (held?.stage === "dropped" && held.reason !== null)
    fail(agent, held.reason, situation, held.isPassing ? { afterRequests: agent.context.requests } : undefined);
  // Without the mod's place in the conversation, a memo would leave a gap. An order that it never got is repeated.
  else if (held?.stage === "dropped" || (!held && job.step === "swap")) loseJob(agent, report, situation);
  else if (!held && isTooLate(agent, situation)) giveUp(agent, situation);
  // The memo of a repeated order is this idleness's one, even if a person has spoken since the first.
  else if (!held && isEarly(attemptOf(agent)?.cause))
    remark(agent, { earlyMemoAtTokens: agent.context.earlyMemoAtTokens ?? agent.context.tokens });
  else if (held?.stage === "written" && job.step === "fork") {
    noteForkRead(agent, held.startedAt);
    takeForkedMemo(agent, job, held, savedMemo, situation);
  }

  const isBehind = report.requests > job.requests || report.turn.state === "running";
  if (isBehind && jobOf(agent)?.step === "swap") makeStale(agent, null);
}

/** An early memo is worth it only from a warm cache, and the machine may have slept since the order. */
function isTooLate(agent: Agent, { now }: Situation): boolean {
  const { cache } = agent.context;
  return isEarly(attemptOf(agent)?.cause) && cache !== null && !isCacheWarm(cache, now);
}

function takeForkedMemo(
  agent: Agent,
  job: Job,
  { isProved, seenTokens }: ForkView,
  saved: EventOf<"mod">["savedMemo"],
  situation: Situation,
): void {
  const memo = memoOf(agent);
  if (saved && "error" in saved) fail(agent, `the memo could not be saved: ${saved.error}`, situation);
  else if (!saved || !memo) fail(agent, "the fork's reply held no memo", situation, "now");
  else {
    setJob(agent, { ...job, step: "swap", memoStamp: memo.stamp, wasKept: false, isProved, seenTokens });
    closeAsk(agent, situation);
  }
}

/** Each job costs a fork, so one that is lost again with no request in between counts as a failure. */
function loseJob(agent: Agent, { requests, canFork }: ModReport, situation: Situation): void {
  const isRepeat = canFork && agent.mod?.lostJobAt === requests;
  noteOfMod(agent, { lostJobAt: requests });
  if (isRepeat) fail(agent, "two memos in a row could not be used", situation);
  else giveUp(agent, situation);
}
