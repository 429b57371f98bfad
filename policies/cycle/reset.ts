import { formatTokens } from "../format.ts";
import { type Delivery, isUndelivered, PARTS } from "../handoff/delivery.ts";
import { MEMO_AGE_MAX_MS, type Memo } from "../handoff/memo.ts";
import type { Context, SessionRef } from "../model/facts.ts";
import type { Typing } from "../model/keys.ts";
import { needsNoKeys } from "../model/methods.ts";
import { compactionPointOf, GROWTH_MIN, ROTATION_WINDOW_MS } from "../model/threshold.ts";
import { forgetStart, renewContext, setStart } from "../session/context.ts";
import { endTyping } from "../session/keys.ts";
import { noteOfMod } from "../session/mod.ts";
import { enterSession, takeWork } from "../session/session.ts";
import { setTurn } from "../session/turn.ts";
import { dropRequest } from "../session/wishes.ts";
import { isEarly } from "../triggers/cause.ts";
import { courierInCharge, type Reset, type Situation } from "./courier.ts";
import type { EventOf } from "./events.ts";
import { startOver } from "./moves.ts";
import { forgetAlerts, post, raise, raiseTextLeft } from "./notices.ts";
import type { Proof, Rotation } from "./rotation.ts";
import { type Agent, attemptOf, type CourierState, memoOf, resumingOf } from "./state.ts";
import { endWait, noteProgress } from "./waits.ts";

/** What a courier says of a reset of its own. */
export interface OurReset {
  origin: Context["origin"];
  /** The state in which the courier sees the work going on, or null if none is to follow. */
  resumes: CourierState | null;
  /** False if the new context holds the handoff already. */
  needsDelivery: boolean;
  checked: Proof[];
}

/** A second clear within this time raced with the first, and must not cost the memo. */
const DOUBLE_CLEAR_MS = 2000;

/** A clear or compaction was reported. It is a courier's own, or else a person's or the agent's. */
export function takeReset(agent: Agent, reset: Reset, situation: Situation): void {
  if (!situation.couriers.some((courier) => courier.claimReset(agent, reset, situation)))
    applyReset(agent, reset, null, situation);
}

/** The context has been emptied: the memo is claimed for the new one, and a new cycle begins. */
export function applyReset(agent: Agent, reset: Reset, ours: OurReset | null, situation: Situation): void {
  const { now } = situation;
  const { how, session } = reset;
  const isOnlyRotator = situation.rivals.length === 0;
  const memo = isOnlyRotator && !(how === "clear" && !ours && isUnknownToPerson(agent)) ? memoOf(agent) : null;
  const rotation =
    memo || ours?.checked.includes("own-summary") ? describeRotation(agent, memo, reset, ours, situation) : null;
  const addsToSummary = how === "compact" && isOnlyRotator && situation.settings.ledger;
  const delivery = memo
    ? claim(agent, memo, ours, now)
    : (carriedOver(agent, how, now) ?? (addsToSummary ? claim(agent, null, ours, now) : null));
  // A compaction in the new context does not excuse the resume prompt; a person's clear does.
  if (how === "clear") finishResume(agent, "taken-over", now);
  const outstanding = resumingOf(agent);
  const { id, transcriptPath, previous } = agent.session;
  if (ours && agent.requestedAt === null)
    agent.resets.automaticAt = [...agent.resets.automaticAt.filter((at) => now - at < ROTATION_WINDOW_MS), now];

  // A person's clear with no memo waiting means "forget", and so starts a new thread.
  const takenOver = how === "compact" ? previous : (ours ?? delivery) ? { id, transcriptPath } : null;
  beginContext(agent, ours?.origin ?? (how === "compact" ? "compaction" : "fresh"), session, takenOver, now);
  agent.delivery = delivery;
  Object.assign(agent.resets, { lastAt: now, count: (agent.resets.count ?? 0) + 1 });
  if (rotation) agent.resets.rotations += 1;
  if (rotation && ours?.resumes)
    startOver(agent, { phase: "resuming", rotation, courier: ours.resumes, acceptedAt: null });
  else if (rotation) post(agent, { type: "rotation", rotation });
  else startOver(agent, outstanding);
  if (how === "clear") {
    setTurn(agent, "ended", now);
    takeWork(agent, { answerPath: null });
  }
}

/** An early memo by a fork shows nowhere, so a person's clear means "forget" all the same. */
export function isUnknownToPerson(agent: Agent): boolean {
  const attempt = attemptOf(agent);
  return isEarly(attempt?.cause) && needsNoKeys(attempt?.courier.method) && attempt?.memo?.isForked !== false;
}

/** Forgets all that belonged to the previous context. */
export function beginContext(
  agent: Agent,
  origin: Context["origin"],
  next: SessionRef,
  previous: SessionRef | null,
  now: number,
): void {
  enterSession(agent, next, previous);
  renewContext(agent, origin, now);
  startOver(agent);
  endWait(agent);
  noteProgress(agent);
  dropRequest(agent);
  noteOfMod(agent, { failure: null, lostJobAt: null });
  endTyping(agent.keys);
  forgetAlerts(agent);
}

export function noteDelivered({ delivery, resets }: Agent, { reset, part, count }: EventOf<"delivered">): void {
  if (delivery && resets.count === reset)
    delivery.pending = delivery.pending.filter((one) => one !== part && one <= count);
}

export function dropDelivery(agent: Agent): void {
  agent.delivery = null;
}

/** Closes the rotation whose resume was outstanding. `isFirstSize`: the baseline is that of the very first request. */
export function finishResume(agent: Agent, outcome: Rotation["outcome"], now: number, isFirstSize = false): void {
  const resuming = resumingOf(agent);
  if (!resuming) return;
  const { rotation, acceptedAt } = resuming;
  const { baseline, carriedTokens } = agent.context;
  const durationMs = rotation.durationMs + (acceptedAt ?? now) - rotation.at;
  const after = { tokensAfter: baseline && baseline + carriedTokens, sessionAfter: agent.session.id };
  const isMeasured = outcome === "resumed" && after.tokensAfter !== null;
  const isSmall = isMeasured && !isNoSmaller(after.tokensAfter ?? 0, rotation);
  const startsLarge = isMeasured && hasMuchToLose(baseline ?? 0, rotation);
  // A person can ask at any size, and then the one result that no request had counted can outweigh all that went.
  const isResultsDoing = startsLarge && rotation.cause === "request" && agent.context.origin === "swap";
  if (isResultsDoing) {
    const start = rotation.baselineBefore ?? GROWTH_MIN;
    setStart(agent, (after.tokensAfter ?? 0) - start, start);
  }
  // A large tail is no failure.
  const isLarge = startsLarge && !isSmall && !isResultsDoing;
  // A hook or a pass may have seen a later request, grown by a large result. The mod will tell.
  if (isLarge && !isFirstSize && agent.context.origin === "swap" && agent.mod?.fault === null) return;
  // A rotation that release 0.2 began has no list.
  const checked: Proof[] = [...(rotation.checked ?? []), ...(isSmall ? ["next-request-small" as const] : [])];
  const ending = { outcome: isLarge ? "failed" : outcome, checked, durationMs };
  post(agent, { type: "rotation", rotation: { ...rotation, ...after, ...ending } });
  startOver(agent);
  forgetAlerts(agent);
  noteProgress(agent);
  if (isLarge && agent.context.origin === "swap") doubtSwap(agent, after.tokensAfter ?? 0, now);
  if (agent.keys.typing?.purpose === "resume") dropResumeText(agent, agent.keys.typing, now);
}

/** Another turn can begin between our paste and our Enter. */
function dropResumeText(agent: Agent, { text, enters, halted }: Typing, now: number): void {
  endTyping(agent.keys);
  if (enters > 0 || halted) return;
  raiseTextLeft(
    agent,
    text,
    `a turn began before our Enter, so "${text}" may be left in its box. Delete that text`,
    now,
  );
}

/** With the old messages still there, it would have grown. Less than that can be a large result in the tail. */
function isNoSmaller(tokens: number, rotation: Rotation): boolean {
  return tokens >= (rotation.tokensBefore ?? Infinity) && hasMuchToLose(tokens, rotation);
}

/** A context that was rotated soon after its start has not. */
function hasMuchToLose(tokens: number, { baselineBefore }: Rotation): boolean {
  return tokens >= (baselineBefore ?? GROWTH_MIN) + GROWTH_MIN;
}

/** The old messages are most likely still there, so this size is not where a context starts, and the next way is tried. */
function doubtSwap(agent: Agent, tokens: number, now: number): void {
  if (!agent.mod) return;
  const reason = `the request after the swap still had ${formatTokens(tokens)}`;
  noteOfMod(agent, { failure: { reason, at: now, tokens, count: 1 } });
  forgetStart(agent);
}

export function warnIfUndelivered(agent: Agent, now: number): void {
  if (!isUndelivered(agent.delivery)) return;
  const { archivePath } = agent.delivery.memo;
  raise(agent, "memo-undelivered", `no hook handed its memo over. Tell it to read ${archivePath}`, now);
}

function claim({ session, work }: Agent, memo: Memo | null, ours: OurReset | null, now: number): Delivery {
  return {
    memo,
    pending: ours?.needsDelivery === false ? [] : PARTS,
    pathOnly: !ours && memo !== null && now - memo.savedAt > MEMO_AGE_MAX_MS,
    session: { id: session.id, transcriptPath: session.transcriptPath },
    work: { ...work },
  };
}

/** A memo that was injected but never used would vanish with its context. It goes on unless a person meant that. */
function carriedOver(agent: Agent, how: Reset["how"], now: number): Delivery | null {
  const { delivery, turn, resets, context } = agent;
  if (!delivery?.memo || turn.activityAt > resets.lastAt || context.origin === "swap") return null;
  const isWaiting = how === "compact" || resumingOf(agent) !== null || now - resets.lastAt < DOUBLE_CLEAR_MS;
  return isWaiting ? { ...delivery, pending: PARTS } : null;
}

function describeRotation(
  agent: Agent,
  memo: Memo | null,
  reset: Reset,
  ours: OurReset | null,
  situation: Situation,
): Rotation {
  const { now } = situation;
  const { context } = agent;
  const askedAt = attemptOf(agent)?.askedAt ?? null;
  const choice = ours ? courierInCharge(agent, situation) : null;
  const byUs = agent.requestedAt === null ? "threshold" : "command";
  return {
    id: `${agent.key}-${now}`,
    at: now,
    askedAt,
    trigger: ours ? byUs : reset.how === "clear" ? "person" : "compaction",
    cause: ours ? (attemptOf(agent)?.cause ?? "size") : null,
    method: choice?.courier.method ?? null,
    methodReason: choice?.why ?? null,
    outcome: "injected",
    checked: ours?.checked ?? [],
    tokensBefore: context.tokens,
    tokensAfter: null,
    baselineBefore: context.baseline,
    requestsBefore: context.requests,
    compactsAt: compactionPointOf(agent),
    model: context.model,
    durationMs: now - (askedAt ?? now),
    memoPath: memo?.archivePath ?? null,
    answerPath: agent.work.answerPath,
    sessionBefore: agent.session.id,
    sessionAfter: reset.session.id,
  };
}
