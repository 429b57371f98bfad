import { clip } from "../format.ts";
import { PROMPTS } from "../handoff/prompts.ts";
import { maskProse } from "../handoff/secrets.ts";
import { isPassing } from "../model/api-errors.ts";
import { JOB_PROMPT_LENGTH_MAX } from "../model/facts.ts";
import { isOurClear } from "../model/keys.ts";
import type { ReportOf } from "../model/reports.ts";
import { noteUse, remark, takeMeasurement } from "../session/context.ts";
import { setLife, takeSetUp } from "../session/process.ts";
import { nameSession, noteCleared, setOpening, takeWork } from "../session/session.ts";
import { correctTurn, endTurn, notePrompt, noteWork, setTurn } from "../session/turn.ts";
import { noteCount, noteOwnCompaction } from "./blindness.ts";
import type { Situation } from "./courier.ts";
import type { Effect, EventOf } from "./events.ts";
import { makeStale, setMemo, takeMemoFile } from "./moves.ts";
import { countAsRaised, raise } from "./notices.ts";
import { beginContext, dropDelivery, finishResume, takeReset, warnIfUndelivered } from "./reset.ts";
import { type Agent, memoOf, resumingOf } from "./state.ts";

/** The hooks of one start run side by side, and a slow machine can hold one back for this long. */
const START_HOOKS_APART_MS_MAX = 15_000;
/** A hook that is registered twice runs twice. */
const DOUBLED_HOOK_MS_MAX = 500;

/** What a hook's report says of the session, the turn and the memo, whichever courier is in charge. */
export function takeReport(agent: Agent, event: EventOf<"hook">, situation: Situation): Effect[] {
  const { report } = event;
  const problems = situation.problems.join(" ");
  const isFirstHook = report.type === "start" && report.source === "startup" && agent.session.opening === null;
  takeSetUp(agent, event.variables, event.input);
  remark(agent, { compactsAt: agent.mod?.compactsAt ?? event.compactsAt ?? undefined });
  takeWork(agent, { answerPath: event.answerPath ?? undefined, goal: event.goal ?? undefined });
  takeMemoFile(agent, event.memoFile);
  followSession(agent, event, situation);
  if (report.type === "tools" || report.type === "stop") noteCount(agent, event);
  remark(agent, { rowTime: event.measurement?.at ?? undefined });
  takeMeasurement(agent, event.measurement);
  if (problems) raise(agent, "bad-setting", problems, situation.now);
  followTurn(agent, event, situation);
  return problems && isFirstHook ? [{ type: "answer", notice: `herd-resume: ${problems}` }] : [];
}

function followSession(agent: Agent, { report, part }: EventOf<"hook">, situation: Situation): void {
  const { session } = agent;
  const next = { id: report.sessionId, transcriptPath: report.transcriptPath };
  const changed = session.id !== null && session.id !== next.id;
  if (report.type === "end") return;
  setLife(agent, "running");
  if (report.type === "start") {
    const isUnderWay = isStartUnderWay(agent, report, part, situation.now);
    if (!isUnderWay) startSession(agent, report, changed, situation);
    setOpening(agent, report.opening, isUnderWay ? [...(session.openingParts ?? []), part] : [part]);
  } else if (changed && report.switchesSilently && !isOurClear(agent.keys)) {
    startSession(agent, { ...report, type: "start", source: "resume", opening: "" }, changed, situation);
  } else if (changed) {
    // The hook for the start of this session failed, so this report does its work.
    takeReset(agent, { how: "clear", session: next }, situation);
  }
  nameSession(agent, next.id, next.transcriptPath);
  if (report.type !== "start") setOpening(agent, null);
  takeWork(agent, { folder: report.folder ?? undefined });
}

/** Two compactions with no turn between them report alike. A hook that comes again, or very late, is the second's. */
function isStartUnderWay({ session, resets }: Agent, report: ReportOf<"start">, part: number, now: number): boolean {
  if (session.opening !== report.opening) return false;
  const apartMsMax = session.openingParts?.includes(part) ? DOUBLED_HOOK_MS_MAX : START_HOOKS_APART_MS_MAX;
  return report.source !== "compact" || now - resets.lastAt < apartMsMax;
}

function startSession(agent: Agent, report: ReportOf<"start">, changed: boolean, situation: Situation): void {
  const { now } = situation;
  const { source } = report;
  const { session, resets } = agent;
  const next = { id: report.sessionId, transcriptPath: report.transcriptPath };
  // The supervisor may have seen a clear before its hook ran.
  const alreadyReset = !changed && resets.lastAt > 0 && agent.turn.activityAt <= resets.lastAt;
  if (source === "compact" || source === "clear") {
    // A compaction keeps its session, so our clear came first, and its hooks failed.
    if (source === "compact" && changed && isOurClear(agent.keys))
      takeReset(agent, { how: "clear", session: next }, situation);
    if (source === "compact" || !alreadyReset) takeReset(agent, { how: source, session: next }, situation);
  } else if (changed || session.id === null || session.cleared) {
    const leftBehind = session.id === null ? memoOf(agent) : null;
    finishResume(agent, "taken-over", now);
    // A branch has a copy of its session's transcript, and the same past.
    const previous = source === "fork" ? session.previous : null;
    beginContext(agent, source === "startup" ? "fresh" : "reopened", next, previous, now);
    // A memo from before this process started can be injected by a person's clear, but never permits ours.
    setMemo(agent, leftBehind && { ...leftBehind, stale: true });
    dropDelivery(agent);
    takeWork(agent, { answerPath: null });
    setTurn(agent, "ended", now);
  }
}

function followTurn(agent: Agent, event: EventOf<"hook">, situation: Situation): void {
  const { now, settings } = situation;
  const { report, memoFile } = event;
  const { turn } = agent;
  const isResumed = resumingOf(agent)?.acceptedAt != null;
  if (report.type === "prompt" || report.type === "tools") noteUse(agent);
  switch (report.type) {
    case "prompt": {
      const text = report.text.trim();
      const { typedAsk, checkpointFirst } = PROMPTS[settings.language];
      makeStale(agent, text === typedAsk ? null : text);
      const isOurs = text === typedAsk || text.includes(checkpointFirst("").trim());
      const isAutomatic = report.automatic || isScheduled(agent, text);
      notePrompt(agent, isAutomatic, now);
      if (!isOurs && !isAutomatic) remark(agent, { earlyMemoAtTokens: null });
      break;
    }
    case "tools":
      noteWork(agent, now);
      // The tool call that writes a memo file does not make it stale.
      if (!(memoFile && turn.state === "running" && memoFile.savedAt > turn.at)) makeStale(agent, null);
      // The first tool hook can run before the new context's size is on disk, and the history wants that size.
      if (isResumed && agent.context.baseline !== null) finishResume(agent, "resumed", now);
      break;
    case "stop": {
      // A turn that no hook saw begin, or one that somebody else's hook kept going.
      const wasUnreported = turn.state !== "running" && turn.activityAt > 0;
      if (wasUnreported && (memoOf(agent)?.savedAt ?? 0) <= turn.at) makeStale(agent, null);
      // A hook can be killed between its report and its answer, and no further one runs until somebody speaks.
      if (agent.context.origin === "rotation") warnIfUndelivered(agent, now);
      if (isResumed) finishResume(agent, "resumed", now);
      endTurn(agent, now);
      remark(agent, { settled: event.settled });
      takeWork(agent, { background: report.background, jobs: report.jobs });
      break;
    }
    case "failure":
      setTurn(agent, "failed", now, report.error);
      // The rotation stays open, so that the history says how it really ended.
      if (!isResumed || report.isLimit || (isPassing(report.error) && settings.recover.includes("api-error"))) break;
      raise(agent, "resume-failed", resumeFailure(report.error), now);
      countAsRaised(agent, "api-error");
      break;
    case "compacting":
      noteOwnCompaction(agent, situation);
      break;
    case "end":
      if (report.sessionId !== agent.session.id) break;
      if (report.cleared) noteCleared(agent);
      else setLife(agent, "exited");
      if (isPersonsEnd(agent, report) && turn.state === "running") correctTurn(agent, "interrupted");
  }
}

/** The agent reports our own reset just as it does a person's. */
export function isPersonsEnd({ session, cycle }: Agent, report: ReportOf<"end">): boolean {
  return report.byPerson && report.sessionId === session.id && !(report.cleared && cycle.phase === "clearing");
}

/** No hook says that a prompt is a job's, but the last Stop listed the jobs, with their prompts clipped. */
export function isScheduled({ work }: Agent, text: string): boolean {
  return work.jobs.some(
    ({ prompt }) => prompt !== "" && maskProse(clip(text, JOB_PROMPT_LENGTH_MAX)) === prompt.trim(),
  );
}

function resumeFailure(error: string): string {
  return `the first request after the rotation failed (${error}). The memo is in the context; send any prompt to go on`;
}
