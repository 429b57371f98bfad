import type { SessionRef } from "../model/facts.ts";
import type { Evidence } from "../model/reports.ts";
import { noteUse, remark, takeMeasurement } from "../session/context.ts";
import { takeTitle, takeWork } from "../session/session.ts";
import { correctTurn, setTurn } from "../session/turn.ts";
import type { Situation } from "./courier.ts";
import { nextCauseAt } from "./due.ts";
import type { Action, Observation } from "./events.ts";
import { makeStale, takeMemoFile } from "./moves.ts";
import { finishResume } from "./reset.ts";
import { type Agent, memoOf, resumingOf } from "./state.ts";
import { WAITS } from "./wait-reasons.ts";
import { endWait, noteProgress, noteWait, type Waiting, wait } from "./waits.ts";

const POLL_MIN_MS = 10;
const POLL_MAX_MS = 2000;
/** A turn with no hook for this long is worth a look: it may be in a dialog, or interrupted. */
export const SILENT_TURN_MS = 2000;
/** The transcript's last row is on disk by then. */
const SETTLE_MS = 1000;

/** What the agent's own files add to what its hooks have reported. */
export function takeEvidence(agent: Agent, { evidence, memoFile }: Observation, { now }: Situation): void {
  if (evidence.failure && agent.turn.state === "running" && evidence.failure.at >= agent.turn.at)
    setTurn(agent, "failed", now, evidence.failure.error);
  takeTitle(agent, evidence.title);
  const isRunning = agent.turn.state === "running";
  if (!isRunning) remark(agent, { rowTime: evidence.measurement?.at ?? undefined });
  const resuming = resumingOf(agent);
  // During a turn the hooks follow the memo file: they know which tool call wrote it.
  if (!isRunning) takeMemoFile(agent, memoFile);
  if (!isRunning || resuming || isSilent(agent, now)) takeMeasurement(agent, evidence.measurement);
  if (!isRunning && respondedAfter(evidence, agent.turn.at, memoOf(agent)?.savedAt)) makeStale(agent, null);
  if (evidence.mayHaveMovedOn) makeStale(agent, null);
  // A compaction that no hook reported has replaced what the memo describes.
  const compactedAt = evidence.measurement?.estimate ? (evidence.measurement.at ?? 0) : 0;
  if (compactedAt > (memoOf(agent)?.savedAt ?? Infinity) && !memoOf(agent)?.isForked) makeStale(agent, null);
  if (now - agent.turn.at >= SETTLE_MS) remark(agent, { settled: true });
  if (respondedAfter(evidence, agent.context.startedAt)) noteUse(agent);
  takeWork(agent, { goal: evidence.goal });
  if (resuming?.acceptedAt && (evidence.measurement?.at ?? 0) >= resuming.acceptedAt && agent.context.baseline !== null)
    finishResume(agent, "resumed", now);
}

/** The pass over an agent that is not due. */
export function rest(agent: Agent, { evidence }: Observation, situation: Situation): Action {
  // Our count is of a session that has ended, so the agent may be due after all.
  if (unreportedSession(agent, evidence)) return sleepOn(agent, wait("unreported", "a new session"), situation);
  endWait(agent);
  noteProgress(agent);
  if (agent.turn.state !== "running") {
    const dueAt = nextCauseAt(agent, situation);
    return { type: "sleep", ms: agent.context.settled ? dueAt && dueAt - situation.now : SETTLE_MS };
  }
  // A turn whose end no hook reports, as after Esc, is looked at once more when it has gone silent.
  if (!isSilent(agent, situation.now)) return { type: "sleep", ms: SILENT_TURN_MS };
  if (evidence.busy === false) correctTurn(agent, "interrupted");
  return { type: "sleep", ms: null };
}

export function sleepOn(agent: Agent, { code, detail, until }: Waiting, situation: Situation): Action {
  const { now } = situation;
  const deadline = noteWait(agent, code, detail, situation, until);
  // A screen that has just changed is about to change again; one that has stood for long is polled slowly.
  const watchesScreen = code === "typing" || WAITS[code].alert === "obstacle";
  const waitedMs = now - (agent.wait?.since ?? now);
  const pollMs = watchesScreen ? Math.min(POLL_MAX_MS, Math.max(POLL_MIN_MS, waitedMs / 4)) : POLL_MAX_MS;
  if (code === "cache-warm" && until) return { type: "sleep", ms: until - now };
  if (["measuring-only", "no-pane", "reopened", "no-count"].includes(code)) return { type: "sleep", ms: null };
  return { type: "sleep", ms: Math.max(0, Math.min(pollMs, (until ?? Infinity) - now, (deadline ?? Infinity) - now)) };
}

export function isSilent({ turn }: Agent, now: number): boolean {
  return Math.abs(now - turn.at) >= SILENT_TURN_MS;
}

export function respondedAfter({ measurement }: Evidence, ...times: (number | null | undefined)[]): boolean {
  return measurement?.estimate === false && times.every((time) => (measurement.at ?? 0) > (time ?? 0));
}

export function unreportedSession({ session }: Agent, evidence: Evidence): SessionRef | null {
  const id = evidence.session?.id;
  // The agent's file can trail its hooks, and still name a session that has ended.
  return id && session.id !== null && id !== session.id && !session.formerIds.includes(id) ? evidence.session : null;
}
