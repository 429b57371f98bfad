// The owner of `attention`: what has stopped the work, and what ends that.

import type { Situation } from "../cycle/courier.ts";
import type { ErrandNews, Event, EventOf } from "../cycle/events.ts";
import { allowAgain, post } from "../cycle/notices.ts";
import { respondedAfter } from "../cycle/on-pass.ts";
import { isPersonsEnd, isScheduled } from "../cycle/on-report.ts";
import { type Agent, resumingOf } from "../cycle/state.ts";
import { formatDuration } from "../format.ts";
import { isOurPrompt } from "../handoff/requests.ts";
import { type Attention, isStopped, newAttention, type Stoppage, type Way } from "../model/attention.ts";
import type { Evidence } from "../model/reports.ts";

const RECOVERIES_KEPT = 50;
const BUDGET_MARKS_KEPT = 8;
const REOPENINGS_WINDOW_MS = 3_600_000;

const CAUSES: Readonly<Record<Stoppage["cause"], string>> = {
  "api-error": "an API error",
  restart: "a restart",
  crash: "a crash",
  signal: "its end",
  stop: "a stop",
  budget: "a stop for the budget",
};

export function attentionOf(agent: Agent): Attention {
  agent.attention ??= newAttention();
  return agent.attention;
}

export function stoppageOf({ attention }: Agent): Stoppage | null {
  return attention?.stoppage ?? null;
}

export function isAtWork({ turn, attention }: Agent): boolean {
  return turn.state === "running" || attention?.isDelegating === true;
}

/** Between our typed reset and its resume prompt it is idle, and its work is not done. A person who quits then knows. */
export function hasWorkInHand(agent: Agent): boolean {
  return isAtWork(agent) || (agent.life === "running" && resumingOf(agent)?.acceptedAt === null);
}

export function followStoppage(agent: Agent, event: Event, situation: Situation): void {
  const { now } = situation;
  const attention = attentionOf(agent);
  switch (event.type) {
    case "hook":
      takeReport(agent, event, now);
      break;
    case "mod":
      takeModReport(agent, event, now);
      break;
    case "steer":
      if (event.command === "continue") askToContinue(agent, now);
      // With no process left to stop, this is a person's word that it needs nobody.
      else attention.stoppage = agent.life === "running" ? newStoppage(agent, "stop", "", now) : null;
      break;
    case "over-budget":
      if (attention.budgetMarks.includes(event.mark)) break;
      attention.budgetMarks = [...attention.budgetMarks, event.mark].slice(-BUDGET_MARKS_KEPT);
      if (!isStopped(agent)) attention.stoppage = newStoppage(agent, "budget", event.detail, now);
      break;
    case "launch-seen":
      attention.launch = event.launch;
      break;
    case "errand":
      takeNews(agent, event, now);
      break;
    case "enrolled":
      inherit(agent, event.former);
      break;
    case "left":
      attention.stoppage = null;
      break;
    case "exited":
      takeExit(agent, event, now);
      return;
  }
  followTurn(agent);
  if ((event.type === "pass" || event.type === "glance") && event.evidence) takeEvidence(agent, event.evidence, now);
}

/** Begins a try at starting the work. */
export function beginErrand(agent: Agent, way: Way, now: number): void {
  const attention = attentionOf(agent);
  const { stoppage, tries } = attention;
  if (!stoppage) return;
  Object.assign(stoppage, { errand: { id: `${now}`, way, at: now, isGiven: way === "server" }, obstacle: null });
  attention.tries = { count: (tries?.count ?? 0) + 1, firstAt: tries?.firstAt ?? stoppage.since, lastAt: now };
  if (way === "program") attention.reopenedAt = [...recentReopenings(agent, now), now];
}

export function recentReopenings({ attention }: Agent, now: number): number[] {
  return attention?.reopenedAt.filter((at) => now - at < REOPENINGS_WINDOW_MS) ?? [];
}

export function takeNews(agent: Agent, news: ErrandNews, now: number): void {
  const stoppage = stoppageOf(agent);
  if (!stoppage) return;
  const { errand, exit } = stoppage;
  if (news.stage === "pane-back" && exit) exit.paneBackAt ??= now;
  else if (news.stage === "begun") beginErrand(agent, "program", now);
  else if (news.stage === "lapsed") stoppage.errand = null;
  else if (news.stage === "given" && errand && !errand.isGiven)
    Object.assign(errand, { isGiven: true, process: news.process });
  else if (news.stage === "waiting") stoppage.obstacle = news.reason;
  else if (news.stage === "failed") Object.assign(stoppage, { errand: null, fault: news.reason });
  else if (news.stage === "refused" && errand)
    Object.assign(stoppage, { errand: null, obstacle: news.reason, failedWays: [...stoppage.failedWays, errand.way] });
}

function newStoppage({ session }: Agent, cause: Stoppage["cause"], detail: string, since: number): Stoppage {
  const blank = { limit: null, exit: null, continuedAt: null, errand: null, obstacle: null, fault: null };
  return { cause, since, detail, sessionId: session.id, failedWays: [], ...blank };
}

function takeReport(agent: Agent, { report }: EventOf<"hook">, now: number): void {
  const attention = attentionOf(agent);
  const text = report.type === "prompt" ? report.text.trim() : "";
  const isPersons = report.type === "prompt" && !report.automatic && !isScheduled(agent, text) && !isOurPrompt(text);
  if (isPersons || (report.type === "end" && isPersonsEnd(agent, report)))
    Object.assign(attention, { stoppage: null, tries: null, loop: null, isDelegating: false });
  else if (report.type === "prompt" || report.type === "tools" || report.type === "stop") noteWork(agent, now);
  if (report.type === "stop") attention.isDelegating = report.background.some(({ type }) => type === "subagent");
}

function takeModReport(agent: Agent, { report }: EventOf<"mod">, now: number): void {
  const stoppage = stoppageOf(agent);
  if (!stoppage || report.sessionId !== agent.session.id) return;
  const { errand, since } = stoppage;
  if (errand && report.refusedErrand === errand.id)
    takeNews(agent, { stage: "refused", reason: "it takes no prompt from our mod" }, now);
  else if (report.turn.state === "running" && report.turn.at > since) noteWork(agent, now);
  else if ((report.lastRewind?.at ?? 0) > since && stoppage.continuedAt === null)
    stoppage.fault ??= "a person has rewound it since";
}

/** A turn that the agent starts by itself does not end a stop. */
function noteWork(agent: Agent, now: number): void {
  const attention = attentionOf(agent);
  const { stoppage, recoveries } = attention;
  if (!stoppage || isStopped(agent) || (agent.life !== "running" && stoppage.exit)) return;
  attention.stoppage = null;
  const { cause, errand, since } = stoppage;
  if (!errand) return;
  attention.recoveries = [...recoveries, { cause, at: now }].slice(-RECOVERIES_KEPT);
  post(agent, {
    type: "recovery",
    text: `started again ${formatDuration(now - since)} after ${CAUSES[cause]}`,
    at: now,
  });
}

export function followTurn(agent: Agent): void {
  const attention = attentionOf(agent);
  const { turn, context, session } = agent;
  const { stoppage, tries } = attention;
  if (tries && (context.rowTime ?? 0) > tries.lastAt) attention.tries = null;
  if (stoppage && agent.life === "running") {
    const isOtherSession = context.origin === "reopened" && session.id !== stoppage.sessionId;
    const wasLeft = context.startedAt > stoppage.since && (context.origin === "fresh" || isOtherSession);
    // No hook has told of the turn that we started.
    const hasEndedAgain = turn.state !== "running" && turn.at > (stoppage.errand?.at ?? Infinity) && !isStopped(agent);
    if (wasLeft || hasEndedAgain) attention.stoppage = null;
  }
  if (turn.state !== "failed" || agent.life !== "running") return;
  attention.stoppage ??= newStoppage(agent, "api-error", "", turn.at);
  if (attention.stoppage.cause === "api-error") attention.stoppage.detail = turn.error ?? attention.stoppage.detail;
}

function takeEvidence(agent: Agent, evidence: Evidence, now: number): void {
  const attention = attentionOf(agent);
  if (evidence.busy === false && agent.turn.state !== "running") attention.isDelegating = false;
  const { stoppage } = attention;
  // A swap writes its tail again, and ends a wait in a session that it leaves.
  if (!stoppage || agent.cycle.phase === "clearing") return;
  const { failure, ownWait } = evidence;
  const hasResponded = respondedAfter(evidence, stoppage.since, stoppage.continuedAt, agent.context.startedAt);
  // A response that lies ahead is from before the clock was set back.
  if (agent.turn.state !== "failed" && hasResponded && (evidence.measurement?.at ?? 0) <= now) noteWork(agent, now);
  if (stoppage.cause !== "api-error") return;
  stoppage.detail ||= failure?.error ?? "";
  if (failure?.resetAt) stoppage.limit ??= { resetAt: failure.resetAt, goesOnByItself: false };
  if (stoppage.limit) stoppage.limit.goesOnByItself = ownWait === "waiting";
  if (ownWait === "called-off" && stoppage.continuedAt === null) stoppage.fault ??= "a person has called its wait off";
}

function askToContinue(agent: Agent, now: number): void {
  const attention = attentionOf(agent);
  if (agent.turn.state === "interrupted") attention.stoppage ??= newStoppage(agent, "stop", "", now);
  const { stoppage } = attention;
  if (!stoppage) return;
  // One that is under way is left to it, or the work would start twice.
  const errand = isStopped(agent) ? null : stoppage.errand;
  Object.assign(stoppage, { continuedAt: now, errand, failedWays: [], obstacle: null, fault: null });
  Object.assign(attention, { tries: null, reopenedAt: [] });
  allowAgain(agent, "api-error", "agent-gone", "cut-off");
}

function takeExit(agent: Agent, { isAttended, isHostGone }: EventOf<"exited">, now: number): void {
  const attention = attentionOf(agent);
  const { stoppage: before, launch } = attention;
  if (isAttended) attention.stoppage = null;
  else if (agent.life !== "gone" && (before || hasWorkInHand(agent))) {
    // It came back and has ended again before any work, or we have ended it to give it its flags.
    const exit = { launch: before?.exit ? before.exit.launch : launch, paneBackAt: null };
    const isSameCause = before && (isStopped(agent) || before.exit !== null);
    const cause = isSameCause ? before.cause : agent.life === "exited" ? "signal" : "crash";
    const { detail, since, continuedAt, fault } = isSameCause ? before : newStoppage(agent, cause, "", now);
    const limit = before?.limit ? { ...before.limit, goesOnByItself: false } : null;
    // What a person had called off stays so.
    const kept = { limit, exit, continuedAt, fault: fault ?? before?.fault ?? null };
    attention.stoppage = { ...newStoppage(agent, cause, detail, since), ...kept };
  }
  const { stoppage } = attention;
  if (isHostGone && (stoppage?.cause === "crash" || stoppage?.cause === "signal")) stoppage.cause = "restart";
  attention.isDelegating = false;
}

/**
 * After a crash, a person who opens the session again has dealt with it. After a restart, the host may have. The two
 * look alike where its pane had not been looked at.
 */
function inherit(agent: Agent, former: Agent | null): void {
  if (!former?.attention) return;
  const { stoppage, tries, reopenedAt, recoveries, budgetMarks } = structuredClone(former.attention);
  const mayBeRestart = former.pane !== null && stoppage?.exit != null && former.attention.launch === null;
  const isDealtWith = !mayBeRestart && ["crash", "signal", "api-error"].some((cause) => cause === stoppage?.cause);
  const isOpen = stoppage && (stoppage.errand?.isGiven || !isDealtWith);
  const errand = stoppage?.errand?.isGiven ? stoppage.errand : null;
  const kept = { tries, reopenedAt, recoveries, budgetMarks, formerKey: former.key };
  agent.attention = { ...newAttention(), ...kept, stoppage: isOpen ? { ...stoppage, errand } : null };
}
