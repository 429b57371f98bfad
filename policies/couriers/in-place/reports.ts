import { cacheAfter, cacheEndOf, isCacheWarm } from "../../agent/cache.ts";
import { setTurn } from "../../agent/facts.ts";
import type { ModReport } from "../../agent/mod-protocol.ts";
import { takeMeasurement } from "../../agent/threshold.ts";
import { ZERO_COUNTS } from "../../cycle/blindness.ts";
import type { Situation } from "../../cycle/courier.ts";
import type { EventOf } from "../../cycle/events.ts";
import { closeAsk, giveUp, makeStale, setClearing, settle, takeMemoFile } from "../../cycle/moves.ts";
import { applyReset, finishResume, takeReset } from "../../cycle/reset.ts";
import { type Agent, attemptOf, memoOf, resumingOf } from "../../cycle/state.ts";
import { isEarly } from "../../triggers/cause.ts";
import { type Job, jobOf, setJob } from "./state.ts";

/** A fork has reached the API this long after its start. */
const FORK_START_MS = 1000;

/** What a report says of the mod itself. False if the rest of it is about another session than the record's. */
export function takeLink(agent: Agent, { report, variables }: EventOf<"mod">, situation: Situation): boolean {
  const { fault, midTurnObstacle, canFork, compactsAt, sessionId } = report;
  const past = { failure: agent.mod?.failure ?? null, lostJobAt: agent.mod?.lostJobAt ?? null };
  agent.mod = { ...past, reportedAt: situation.now, calledAt: null, fault, midTurnObstacle, canFork, compactsAt };
  agent.variables = variables;
  agent.context.compactsAt = compactsAt ?? agent.context.compactsAt;
  const { session } = agent;
  // A start hook says more about a new session. Only once that session has answered is the hook known to have failed.
  if (session.id !== sessionId && report.requests > 0 && !session.formerIds.includes(sessionId)) {
    if (session.id === null) session.id = sessionId;
    else takeReset(agent, { how: "clear", session: { id: sessionId, transcriptPath: null } }, situation);
  }
  return agent.session.id === sessionId;
}

/** What a report says of the turn, the context and the job, while this courier is in charge. */
export function takeProgress(agent: Agent, event: EventOf<"mod">, situation: Situation): void {
  const { report } = event;
  const { turn, tokens } = report;
  const turnAt = turn.state === "running" ? report.at : turn.at;
  // Reports and hooks overtake each other.
  if (turnAt >= agent.turn.at) setTurn(agent, turn.state, turnAt, turn.state === "failed" ? agent.turn.error : null);
  if (agent.cycle.phase === "clearing" && report.job?.stage === "swapped") noteSwap(agent, report.job.at, situation);
  agent.work.folder = report.place?.folder ?? agent.work.folder;
  agent.session.transcriptPath = report.place?.transcriptPath ?? agent.session.transcriptPath;
  takeMemoFile(agent, event.memoFile);
  // A report from before a compaction gives the old size, and so does a mod that has stood down.
  const isOvertaken = agent.context.origin === "compaction" && report.at < agent.context.startedAt;
  if (tokens && !isOvertaken && !report.fault) takeSize(agent, tokens, event);
  if (tokens === 0)
    agent.context.uncounted = { requests: report.requests - agent.context.requests, reason: ZERO_COUNTS };
  if (report.activityAt > (memoOf(agent)?.savedAt ?? Infinity)) makeStale(agent, null);
  if (resumingOf(agent) && agent.context.baseline !== null) finishResume(agent, "resumed", situation.now);
  else if (resumingOf(agent) && agent.turn.state === "interrupted") finishResume(agent, "injected", situation.now);
  const job = jobOf(agent);
  if (job) followJob(agent, job, event, situation);
  settle(agent, situation);
}

/** While another courier is in charge: the mod sees a turn that somebody else's hook keeps going after our Stop. */
export function takeWorkAfterStop(agent: Agent, { turn }: ModReport): void {
  const isAfterMemo = turn.at >= Math.max(agent.turn.at, memoOf(agent)?.savedAt ?? Infinity);
  if (turn.state === "running" && agent.turn.state !== "running" && isAfterMemo) makeStale(agent, null);
}

/** The context has been replaced, in the same session and perhaps in the same turn. */
function noteSwap(agent: Agent, at: number, situation: Situation): void {
  const job = jobOf(agent);
  // If this report is late, a hook has measured the new context already.
  const tokens = (job?.step === "swap" && job.tokensAtLeave) || 0;
  agent.context.tokens = tokens;
  const why = agent.cycle.phase === "clearing" ? agent.cycle.courier.why : "";
  const resumes = agent.turn.state === "running" ? ({ method: "in-place", why } as const) : null;
  const { id, transcriptPath } = agent.session;
  const reset = { how: "compact", session: { id, transcriptPath } } as const;
  applyReset(agent, reset, { origin: "swap", resumes, needsDelivery: false }, { ...situation, now: at });
  agent.context.carriedTokens = Math.max(0, tokens - (job?.tokens ?? 0));
  // No prompt has to be accepted: the turn goes on by itself.
  if (agent.cycle.phase === "resuming") agent.cycle.acceptedAt = at;
}

/** Ends the cycle with the agent as it was. Under `auto` the next one is the other courier's, unless this was early. */
export function fail(agent: Agent, reason: string, situation: Situation): void {
  if (agent.mod && !isEarly(attemptOf(agent)?.cause)) {
    const count = (agent.mod.failure?.count ?? 0) + 1;
    agent.mod.failure = { reason, at: situation.now, tokens: agent.context.tokens ?? 0, count };
  }
  giveUp(agent, situation);
}

function takeSize(agent: Agent, tokens: number, { report, measurement }: EventOf<"mod">): void {
  const model = measurement?.model ?? null;
  if (measurement?.cacheUse !== undefined && report.requestAt > 0)
    agent.context.cache = cacheAfter(agent.context.cache, measurement.cacheUse, report.requestAt);
  agent.context.sizeReportedAt = report.at;
  takeMeasurement(agent, { tokens, model, at: Math.max(report.at, agent.context.startedAt), estimate: false });
  // No hook counts the requests between two reports.
  agent.context.requests = Math.max(agent.context.requests, report.requests);
  agent.context.settled = true;
  agent.context.uncounted = null;
  // No hook may run between this compaction and the next, whose start hooks would be taken for late ones of this.
  if (report.requests > 0) agent.session.opening = null;
  if (agent.context.origin === "reopened" && report.requests > 0) agent.context.origin = "joined";
}

function followJob(agent: Agent, job: Job, { report, savedMemo }: EventOf<"mod">, situation: Situation): void {
  const held = report.job?.id === job.id ? report.job : null;
  if (held?.stage !== "swapping") setClearing(agent, false);
  if (held?.stage === "dropped" && held.reason !== null) fail(agent, held.reason, situation);
  // Without the mod's place in the conversation, a memo would leave a gap. An order that it never got is repeated.
  else if (held?.stage === "dropped" || (!held && job.step === "swap")) loseJob(agent, report, situation);
  else if (!held && isTooLate(agent, situation)) giveUp(agent, situation);
  // The memo of a repeated order is this idleness's one, even if a person has spoken since the first.
  else if (!held && isEarly(attemptOf(agent)?.cause)) agent.context.earlyMemoAtTokens ??= agent.context.tokens;
  else if (held?.stage === "written" && job.step === "fork") {
    const { cache } = agent.context;
    if (cache && held.startedAt < cacheEndOf(cache))
      agent.context.cache = cacheAfter(cache, "read", held.startedAt + FORK_START_MS);
    takeForkedMemo(agent, job, savedMemo, situation);
  }

  const isBehind = report.requests > job.requests || report.turn.state === "running";
  if (isBehind && jobOf(agent)?.step === "swap") makeStale(agent, null);
}

/** An early memo is worth it only from a warm cache, and the machine may have slept since the order. */
function isTooLate(agent: Agent, { now }: Situation): boolean {
  const { cache } = agent.context;
  return isEarly(attemptOf(agent)?.cause) && cache !== null && !isCacheWarm(cache, now);
}

function takeForkedMemo(agent: Agent, job: Job, saved: EventOf<"mod">["savedMemo"], situation: Situation): void {
  const memo = memoOf(agent);
  if (saved && "error" in saved) fail(agent, `the memo could not be saved: ${saved.error}`, situation);
  else if (!saved || !memo) fail(agent, "the fork's reply held no memo", situation);
  else {
    setJob(agent, { ...job, step: "swap", memoStamp: memo.stamp, wasKept: false });
    closeAsk(agent, situation);
  }
}

/** Each job costs a fork, so one that is lost again with no request in between counts as a failure. */
function loseJob(agent: Agent, { requests, canFork }: ModReport, situation: Situation): void {
  const isRepeat = canFork && agent.mod?.lostJobAt === requests;
  if (agent.mod) agent.mod.lostJobAt = requests;
  if (isRepeat) fail(agent, "two memos in a row could not be used", situation);
  else giveUp(agent, situation);
}
