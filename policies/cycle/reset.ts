import { type Agent, abandonTyping, type Delivery, newAsk, newContext, type Rotation } from "./agent.ts";
import { MEMO_AGE_MAX_MS } from "./memo.ts";
import { finishResume, outlivesCycle, post, raise } from "./notices.ts";
import type { Situation } from "./settings.ts";
import { ROTATION_WINDOW_MS } from "./threshold.ts";

export interface NewSession {
  sessionId: string | null;
  transcriptPath: string | null;
}

const FORMER_IDS_KEPT = 4;

/** Whether a clear that happens now is the one that we typed. */
export function isOurClear({ typing }: Agent): boolean {
  return typing?.purpose === "clear" && typing.enters > 0 && (typing.halted ?? "enter-ignored") === "enter-ignored";
}

/** A clear or compaction has emptied the context: the memo is claimed for the new one, and a new cycle begins. */
export function applyReset(agent: Agent, how: "clear" | "compact", session: NewSession, situation: Situation): void {
  const { now } = situation;
  const { memo, typing } = agent;
  const ours = how === "clear" && isOurClear(agent);
  // A compaction in the new context does not excuse the resume prompt; a person's clear does.
  if (how === "clear") finishResume(agent, "taken-over", now);

  const claimed = memo && situation.rivals.length === 0 ? memo : null;
  const rotation = claimed && describeRotation(agent, claimed.archivePath, how, ours, session, now);
  const resumes = ours && claimed !== null && (claimed.next === "continue" || claimed.stale);
  if (claimed) agent.delivery = claim(agent, claimed, !ours && now - claimed.savedAt > MEMO_AGE_MAX_MS);
  else agent.delivery = carriedOver(agent);
  if (rotation) {
    agent.rotations += 1;
    if (resumes) agent.resume = { rotation, acceptedAt: null };
    else post(agent, { type: "rotation", rotation });
  }
  if (ours && agent.requestedAt === null) {
    agent.rotatedAt = [...agent.rotatedAt.filter((at) => now - at < ROTATION_WINDOW_MS), now];
  }

  // After a prompt in between, this may be a person's clear, with our Enter still on its way.
  if (ours && agent.activityAt <= (typing?.lastWriteAt ?? 0)) agent.typing = null;
  beginContext(agent, how === "compact" ? "compaction" : resumes ? "rotation" : "fresh", session, now);
  agent.resetAt = now;
  if (how === "clear") {
    agent.turn = { state: "ended", at: now, error: null };
    agent.answerPath = null;
  } else if (typing && (typing.purpose === "resume" || typing.enters > 0)) {
    // Keys already sent are not undone by a compaction.
    agent.typing = typing;
  } else if (typing && !typing.halted) {
    raise(agent, "text-left", `a compaction came before our Enter, so "${typing.text}" may be left in the box`, now);
  }
}

/** Forgets all that belonged to the previous context. */
export function beginContext(agent: Agent, origin: Agent["context"]["origin"], next: NewSession, now: number): void {
  const { id, formerIds } = agent.session;
  const former = id === null || id === next.sessionId ? formerIds : [...formerIds, id].slice(-FORMER_IDS_KEPT);
  agent.session = {
    id: next.sessionId,
    transcriptPath: next.transcriptPath,
    formerIds: former,
    cleared: false,
    opening: null,
  };
  agent.context = { ...agent.context, ...newContext(origin, now) };
  agent.ask = newAsk();
  agent.memo = null;
  abandonTyping(agent);
  agent.wait = null;
  agent.obstructedSince = null;
  agent.requestedAt = null;
  agent.alerted = agent.alerted.filter(outlivesCycle);
}

function claim(agent: Agent, memo: Delivery["memo"], pathOnly: boolean): Delivery {
  const { session, answerPath, tasks } = agent;
  return {
    memo,
    pending: [1, 2],
    pathOnly,
    sessionId: session.id,
    transcriptPath: session.transcriptPath,
    answerPath,
    tasks,
  };
}

/** A memo that was injected but never used would vanish with its context, so the next context gets it again. */
function carriedOver(agent: Agent): Delivery | null {
  const { delivery } = agent;
  if (!delivery || agent.activityAt > agent.resetAt) return null;
  return { ...delivery, pending: [1, 2] };
}

function describeRotation(
  agent: Agent,
  memoPath: string,
  how: "clear" | "compact",
  ours: boolean,
  session: NewSession,
  now: number,
): Rotation {
  const byUs = agent.requestedAt === null ? "threshold" : "command";
  return {
    id: `${agent.key}-${now}`,
    at: now,
    askedAt: agent.ask.firstAt,
    trigger: ours ? byUs : how === "clear" ? "person" : "compaction",
    outcome: "injected",
    tokensBefore: agent.context.tokens,
    tokensAfter: null,
    baselineBefore: agent.context.baseline,
    requestsBefore: agent.context.requests,
    compactsAt: agent.context.compactsAt,
    model: agent.context.model,
    durationMs: now - (agent.ask.firstAt ?? now),
    memoPath,
    answerPath: agent.answerPath,
    sessionBefore: agent.session.id,
    sessionAfter: session.sessionId,
  };
}

/** A resumed session in a new process, as after a herdr restart, takes over where the old process stood. */
export function adopt(fresh: Agent, former: Agent): Agent {
  const { session, context, activityAt, answerPath, ask, memo, requestedAt, paused, resetAt, rotatedAt, rotations } =
    former;
  const resume = former.resume?.acceptedAt === null ? former.resume : null;
  // Injected text that no request has used yet is not part of the saved session.
  const delivery = former.delivery && context.baseline === null ? { ...former.delivery, pending: [1, 2] } : null;
  const kept = { session, context, activityAt, answerPath, memo, requestedAt, paused, resetAt, rotatedAt, rotations };
  // The old process may have taken the resume prompt just before it ended; its transcript will tell.
  const typing = resume && former.typing?.enters ? former.typing : null;
  // The last report of the old turn shows whether the transcript has gone on since.
  const turn = { ...fresh.turn, at: former.turn.at };
  return {
    ...fresh,
    ...kept,
    ask: { ...ask, open: false },
    resume,
    delivery,
    typing,
    turn,
    disturbedAt: fresh.turn.at,
  };
}
