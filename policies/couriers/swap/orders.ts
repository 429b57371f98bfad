import { UNCOUNTED_REQUESTS_MAX } from "../../cycle/blindness.ts";
import type { Situation } from "../../cycle/courier.ts";
import { firstClosed } from "../../cycle/gates.ts";
import { moveToAsked, setClearing } from "../../cycle/moves.ts";
import { type Agent, attemptOf } from "../../cycle/state.ts";
import { noteProgress } from "../../cycle/waits.ts";
import { formatTokens } from "../../format.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import type { ModOrders, ModReport, ModTask } from "../../model/mod-protocol.ts";
import { hasGrownSince, thresholdOf } from "../../model/threshold.ts";
import { CACHE_TOKENS_MIN } from "../../triggers/cache.ts";
import { isEarly } from "../../triggers/cause.ts";
import { isWayFree } from "./gates.ts";
import { type Job, jobOf, setJob } from "./state.ts";

/** A checkpoint in a turn that goes on has no end of its own. */
const CHECKPOINT_REQUESTS = 5;
/** A fork may take `wait_timeout`, and at least this. */
const FORK_MS_MIN = 5 * 60_000;
const LATE_ROW_MS = 1500;

/** What the mod should be doing now. It records each new order. */
export function taskFor(agent: Agent, report: ModReport, situation: Situation): ModTask | null {
  const isFree = isWayFree(firstClosed(agent, situation));
  // An agent that is held gets a memo at a turn's end, which a person's own clear hands over.
  const wantsMemo =
    isFree ||
    (!agent.servedSession &&
      agent.turn.state === "ended" &&
      isWayFree(firstClosed(agent, { ...situation, hold: null })));
  const wantsCheckpoint = isFree && situation.settings.checkpoint !== null;
  const job = jobOf(agent);
  const held = report.job?.id === job?.id ? report.job : null;

  if (!job || (wantsMemo && isOutgrown(agent, job, wantsCheckpoint))) {
    if (!wantsMemo) return null;
    return order(agent, report, wantsCheckpoint ? "checkpoint" : "fork", null, situation);
  }
  if (job.step !== "swap") {
    const isCheckpointOver =
      held?.stage === "checkpoint-given" &&
      report.requests >= held.atRequest + (report.turn.state === "running" ? CHECKPOINT_REQUESTS : 1);
    if (isCheckpointOver && isFree) return order(agent, report, "fork", job, situation);
    return job.step === "checkpoint" && !isFree ? null : repeat(job, situation);
  }
  if (!isFree) {
    setJob(agent, { ...job, wasKept: true, isPermitted: false });
    setClearing(agent, false);
    return { job: job.id, type: "keep" };
  }
  const move = held?.stage === "swapping" && held.move ? { goesOn: held.move.isMidTurn } : undefined;
  const isAsked = held?.stage === "swapping";
  // Only an agent at work would wait for the permit. An early rotation has grounds that no watched file shows.
  const isPermitted =
    !isAsked && report.way === "same-session" && report.turn.state === "running" && !isEarly(attemptOf(agent)?.cause);
  setJob(agent, { ...job, wasKept: false, tokensAtPermit: agent.context.tokens ?? 0, move, isPermitted });
  setClearing(agent, isAsked);
  return isAsked ? { job: job.id, type: "swap-now" } : { job: job.id, type: "swap", isPermitted };
}

/** Node is started for a report only where one could change something. */
export function nextReportAt(agent: Agent, report: ModReport, situation: Situation): ModOrders["reportAt"] {
  const closed = firstClosed(agent, situation);
  const job = jobOf(agent);
  const mayIdle = agent.context.cache !== null && situation.settings.early !== false;
  const countsRequests =
    report.requests === 0 ||
    job?.step === "checkpoint" ||
    // The next turn moves the end of its cache.
    (mayIdle && agent.turn.state !== "running" && (agent.context.tokens ?? 0) >= CACHE_TOKENS_MIN) ||
    ["just-replaced", "memo-retry", "first-request", "reopened", "interrupted", "api-error"].includes(
      closed?.code ?? "",
    );
  const { tokens } = agent.context;
  const isBlind = report.tokens === 0 && closed?.code !== "no-count";
  const threshold = thresholdOf(agent, situation.settings);
  // Past the threshold, growth still ends some waits.
  const sizes = [threshold, (tokens ?? 0) + threshold / 10, ...(mayIdle ? [CACHE_TOKENS_MIN] : [])];
  return {
    tokens: Math.ceil(Math.min(...sizes.filter((size) => size > (tokens ?? 0)))),
    requests: countsRequests ? report.requests + 1 : isBlind ? report.requests + UNCOUNTED_REQUESTS_MAX : null,
    time: job?.step === "fork" ? forkDeadline(job, situation) : (closed?.until ?? lateRowTimeOf(agent, situation)),
  };
}

/** The usage that gives a cache's lifetime reaches the transcript just after the turn's end. */
function lateRowTimeOf({ context, turn }: Agent, { now }: Situation): number | null {
  const mayMatter = turn.state === "ended" && !context.cache && (context.tokens ?? 0) >= CACHE_TOKENS_MIN;
  return mayMatter && now < turn.at + LATE_ROW_MS ? turn.at + LATE_ROW_MS : null;
}

export function forkDeadline(job: Job, { settings }: Situation): number {
  return job.at + Math.max(settings.waitTimeoutMs, FORK_MS_MIN);
}

/** A memo that has waited would bring a long tail with it, or come before the checkpoint. */
function isOutgrown(agent: Agent, job: Job, wantsCheckpoint: boolean): boolean {
  if (job.step !== "swap") return false;
  return (job.wasKept && hasGrownSince(agent, job.tokens)) || (wantsCheckpoint && !job.hadCheckpoint);
}

function order(
  agent: Agent,
  { requests }: ModReport,
  step: "checkpoint" | "fork",
  earlier: Job | null,
  situation: Situation,
): ModTask {
  const { now } = situation;
  const sizes = { at: now, tokens: agent.context.tokens ?? 0, requests };
  const job = { id: earlier?.id ?? String(now), step, hadCheckpoint: earlier !== null, ...sizes };
  moveToAsked(agent, "in-place", situation);
  setJob(agent, job);
  noteProgress(agent);
  return repeat(job, situation);
}

function repeat({ id, step, tokens }: Job, { settings }: Situation): ModTask {
  const prompts = PROMPTS[settings.language];
  if (step === "checkpoint") return { job: id, type: step, text: prompts.checkpointFirst(settings.checkpoint ?? "") };
  const prompt = [prompts.situation(formatTokens(tokens)), prompts.forked, prompts.ask(settings.ledger)].join("\n");
  return { job: id, type: "fork", prompt };
}
