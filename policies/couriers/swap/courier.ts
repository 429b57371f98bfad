import {
  type Courier,
  courierInCharge,
  holdWithoutKeys,
  preferredCourier,
  type Situation,
} from "../../cycle/courier.ts";
import { dueCauseOf, triggerContextOf } from "../../cycle/due.ts";
import type { Effect, Event, EventOf } from "../../cycle/events.ts";
import { firstClosed } from "../../cycle/gates.ts";
import { advanceFromFacts, giveUp } from "../../cycle/moves.ts";
import { rest, sleepOn } from "../../cycle/on-pass.ts";
import { type Agent, attemptOf } from "../../cycle/state.ts";
import { endWait, noteWait, type Waiting, wait } from "../../cycle/waits.ts";
import { formatDuration } from "../../format.ts";
import type { ModOrders } from "../../model/mod-protocol.ts";
import { isOverdue } from "../../model/threshold.ts";
import { takeBaseline } from "../../session/context.ts";
import { noteOfMod } from "../../session/mod.ts";
import { idleMemoTimeOf } from "../../triggers/cache.ts";
import { isEarly } from "../../triggers/cause.ts";
import { isWayFree, SWAP_GATES } from "./gates.ts";
import { callMod, noteSilence } from "./liveness.ts";
import { forkDeadline, nextReportAt, taskFor } from "./orders.ts";
import { fail, noteSwap, takeLink, takeProgress, takeRewind, takeWorkAfterStop } from "./reports.ts";
import {
  canHaveMemo,
  faultOf,
  isMoving,
  isPermittedAhead,
  isSwapping,
  isWorthAnotherMemo,
  jobOf,
  type SwapState,
} from "./state.ts";

/** Has our mod fork the conversation for a memo, and swap the context between two requests. It types nothing. */
export const swap: Courier = {
  method: "in-place",
  way: "mod",
  keepsTail: true,
  canAsk: (agent) => canHaveMemo(agent) && !agent.mod?.fault && !agent.mod?.failure,
  gates: SWAP_GATES,
  objection,
  manner,
  isEngaged: () => false,
  holdOn: holdWithoutKeys,
  begin: (why): SwapState => ({ method: "in-place", why, job: null }),

  canUse({ stamp }, state) {
    const { job } = state as SwapState;
    return job?.step === "swap" && job.memoStamp === stamp;
  },

  claimReset(agent, reset, situation) {
    if (!isSwapping(agent)) return false;
    // Start hooks run in the middle of a swap, which Esc can still undo. Only the mod's word proves it.
    if (!isMoving(agent)) return reset.how === "compact";
    if (reset.how === "clear") noteSwap(agent, reset, situation);
    return reset.how === "clear";
  },

  onEvent(agent, event, situation) {
    if (event.type === "mod")
      return [...takeRewind(agent, event, situation), { type: "orders", orders: answer(agent, event, situation) }];
    if (event.type === "glance") return [];
    if (event.type === "command" && event.command === "rotate") noteOfMod(agent, { failure: null });
    noteSilence(agent, event, situation);
    // Only the mod can say that it has not used its permit, so it is rung, which takes that back.
    if (isPermittedAhead(agent) && !faultOf(agent.mod)) {
      const mayGoOn = hasGrounds(agent, situation) && isWayFree(firstClosed(agent, situation));
      return [...(mayGoOn ? [] : callMod(agent, situation, "now")), ...respond(agent, event, situation)];
    }
    review(agent, situation);
    return isInCharge(agent, situation) ? respond(agent, event, situation) : [];
  },

  shownWait: (agent, closed) => (closed && !isWayFree(closed) ? closed : ownWait(agent)),
};

/** Outside a pane no other courier can rotate, so there only a mod that is out of action is passed over. */
function objection(agent: Agent, { settings }: Situation): string | null {
  const { mod, pane, turn, requestedAt } = agent;
  if (!mod || mod.fault || !pane) return faultOf(mod);
  if (mod.failure && !isWorthAnotherMemo(mod.failure)) return `in place failed: ${mod.failure.reason}`;
  // The report of a turn's end follows its Stop hook.
  const isKnownIdle = turn.state !== "running" && mod.reportedAt >= turn.at;
  if (!canHaveMemo(agent) && requestedAt !== null && isKnownIdle) return "there is no request to fork yet";
  if (requestedAt !== null && turn.state === "interrupted") return "no swap after Esc, until the next prompt";
  // A memo that is already paid for waits for the turn's end, but not for ever.
  const cannotWait = jobOf(agent) === null || isOverdue(agent, settings);
  const obstacle = turn.state === "running" && cannotWait && mod.midTurnObstacle;
  return obstacle ? `no swap in mid-turn, as ${obstacle}` : null;
}

function manner({ mod }: Agent): string | null {
  if (!mod || mod.fault) return null;
  const policy = "an organisation's policy (Team, Enterprise or managed settings) lets no mod answer a compaction";
  const ways = [
    mod.way === "new-session" ? `in a new session, as ${policy}` : [],
    mod.midTurnObstacle ? `between turns only, as ${mod.midTurnObstacle}` : [],
  ];
  return ways.flat().join("; ") || null;
}

function isInCharge(agent: Agent, situation: Situation): boolean {
  return courierInCharge(agent, situation).courier === swap;
}

/** Up to the permit to swap, a cycle in place has changed nothing in the agent, and ends when its grounds do. */
function review(agent: Agent, situation: Situation): void {
  const job = jobOf(agent);
  const { now } = situation;
  if (attemptOf(agent)?.courier.method !== "in-place" || attemptOf(agent)?.askedAt === null) return;
  if (faultOf(agent.mod)) giveUp(agent, situation);
  else if (agent.cycle.phase === "clearing") return;
  else if (job?.step === "fork" && now >= forkDeadline(job, situation))
    fail(agent, `the fork gave no memo in ${formatDuration(now - job.at)}`, situation);
  else if (!hasGrounds(agent, situation)) giveUp(agent, situation);
}

function hasGrounds(agent: Agent, situation: Situation): boolean {
  const job = jobOf(agent);
  const hasMemo = job !== null && (job.step !== "swap" || agent.cycle.phase === "ready");
  return hasMemo && dueCauseOf(agent, situation) !== null && preferredCourier(agent, situation).courier === swap;
}

function answer(agent: Agent, event: EventOf<"mod">, situation: Situation): ModOrders {
  const { report } = event;
  const failuresBefore = agent.mod?.failure?.count ?? 0;
  const stepBefore = jobOf(agent)?.step;
  const isCurrent = takeLink(agent, event, situation);
  advanceFromFacts(agent, situation);
  if (isCurrent && isInCharge(agent, situation)) takeProgress(agent, event, situation);
  else if (isCurrent) {
    takeBaseline(agent, report);
    takeWorkAfterStop(agent, report);
  }
  review(agent, situation);

  const failure = agent.mod?.failure;
  const isNewFailure = failure && failure.count > failuresBefore && !isWorthAnotherMemo(failure);
  const notice = isNewFailure ? `not rotated in place: ${failure.reason}.` : undefined;
  if (!isCurrent || !isInCharge(agent, situation)) {
    // By its next request, the record knows of the session that the mod is in.
    const requests = report.requests === 0 || !isCurrent ? report.requests + 1 : null;
    const reportAt = { tokens: null, requests, time: null };
    return { task: null, reportAt, notice };
  }

  const task = taskFor(agent, report, situation);
  const waiting = waitOf(agent, situation);
  if (waiting.code === "not-due") endWait(agent);
  else noteWait(agent, waiting.code, waiting.detail, situation, waiting.until);
  const isKept = stepBefore === "fork" && task?.type === "keep" && swap.holdOn(agent, situation) !== null;
  return {
    task,
    reportAt: nextReportAt(agent, report, situation),
    claimsIdle: isEarly(attemptOf(agent)?.cause) || idleMemoTimeOf(agent, triggerContextOf(agent, situation)) !== null,
    notice: isKept ? "memo saved. Type /clear when you are ready; the memo is handed over." : notice,
  };
}

function respond(agent: Agent, event: Event, situation: Situation): Effect[] {
  if (event.type === "command") return callMod(agent, situation, "now");
  if (event.type !== "pass" && event.type !== "hook") return [];
  const waiting = waitOf(agent, situation);
  const needsMod = ["first-request", "memo-wanted", "checkpoint", "forking", "next-gap"].includes(waiting.code);
  const calls = needsMod ? callMod(agent, situation, "if-quiet") : [];
  if (event.type === "hook") return calls;
  return [...calls, waiting.code === "not-due" ? rest(agent, event, situation) : sleepOn(agent, waiting, situation)];
}

function waitOf(agent: Agent, situation: Situation): Waiting {
  const closed = firstClosed(agent, situation);
  return closed && !isWayFree(closed) ? closed : ownWait(agent);
}

function ownWait(agent: Agent): Waiting {
  const step = jobOf(agent)?.step;
  return wait(step ? ({ checkpoint: "checkpoint", fork: "forking", swap: "next-gap" } as const)[step] : "memo-wanted");
}
