import type { Situation } from "../../cycle/courier.ts";
import { dueCauseOf } from "../../cycle/due.ts";
import { moveToAsked } from "../../cycle/moves.ts";
import { finishResume } from "../../cycle/reset.ts";
import { type Agent, attemptOf, memoOf } from "../../cycle/state.ts";
import { formatDuration, formatTokens } from "../../format.ts";
import { coversAll } from "../../handoff/memo.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import { agentLabel } from "../../model/facts.ts";
import { hasGrownSince, isOverdue, rateLimitedUntil, startsTooLarge, thresholdOf } from "../../model/threshold.ts";
import { remark } from "../../session/context.ts";
import { isEarly } from "../../triggers/cause.ts";
import { isProvedFit, lastingUnfitness } from "./fitness.ts";
import { ASKS_MAX, hasUntypableGoal, MEMOS_IN_TURN_MAX, typedStateOf, typingHold } from "./state.ts";

export function asksAtStop(agent: Agent, situation: Situation): boolean {
  const { askedAtTokens, unanswered, unattended, memosInTurn } = typedStateOf(agent);
  const isOpen = agent.cycle.phase === "asked";
  if (!needsMemo(agent, situation)) return false;
  // A person who goes on talking would pay for a memo at every turn, so an early ask waits for quiet and is typed.
  if (isEarly(attemptOf(agent)?.cause) && !isOpen) return false;
  if (isHeld(agent, situation) || unanswered >= ASKS_MAX) return !isOpen && hasGrownSince(agent, askedAtTokens);
  // Unless we may end the turn at the memo, the goal would make that memo stale at once.
  if (agent.work.goal?.open && !isOpen && !mayStopWork(agent, situation)) return false;
  return (
    askedAtTokens === null ||
    isOpen ||
    unattended ||
    // Something else kept the turn going after its memo.
    memosInTurn > 0 ||
    memoOf(agent)?.next === "wait" ||
    agent.requestedAt !== null ||
    // Our text is waiting in the box, so the supervisor could not type an ask.
    agent.keys.typing !== null ||
    isOverdue(agent, situation.settings)
  );
}

export function asksMidTurn(agent: Agent, situation: Situation): boolean {
  const { askedAtTokens, unanswered } = typedStateOf(agent);
  const isWanted = needsMemo(agent, situation) && unanswered < ASKS_MAX && hasGrownSince(agent, askedAtTokens);
  return isWanted && mayStopWork(agent, situation);
}

/** Only where we know that we can clear and resume. */
export function mayStopWork(agent: Agent, situation: Situation): boolean {
  return (
    !isHeld(agent, situation) &&
    isProvedFit(agent, situation.now) &&
    rateLimitedUntil(agent, situation.settings, situation.now) === null
  );
}

/** Records an ask and gives its text. */
export function makeAsk(agent: Agent, situation: Situation, when: "stop" | "mid-turn" | "typed"): string {
  const { settings, now } = situation;
  const prompts = PROMPTS[settings.language];
  // The new context has filled up before our resume prompt got through. The next rotation brings its own.
  finishResume(agent, "taken-over", now);
  moveToAsked(agent, "clear", situation);
  const state = typedStateOf(agent);
  state.askedAtTokens = agent.context.tokens ?? 0;
  if (when === "stop") state.unanswered += 1;
  else state.unattended = true;
  return [
    prompts.situation(formatTokens(state.askedAtTokens)),
    ...(when === "mid-turn" ? [prompts.wrapUp] : []),
    ...(settings.checkpoint && state.unanswered <= 1 ? [prompts.checkpoint(settings.checkpoint)] : []),
    prompts.ask(settings.ledger),
  ].join("\n");
}

export function makeReminder(agent: Agent, { settings }: Situation): string | undefined {
  const { tokens, compactsAt, remindedAtTokens } = agent.context;
  const threshold = thresholdOf(agent, settings);
  if (tokens === null || tokens < threshold || startsTooLarge(agent, settings)) return undefined;
  if (!hasGrownSince(agent, remindedAtTokens)) return undefined;
  remark(agent, { remindedAtTokens: tokens });
  const room = compactsAt === null ? null : formatTokens(Math.max(0, compactsAt - tokens));
  return PROMPTS[settings.language].reminder(formatTokens(tokens), formatTokens(threshold), room);
}

/** Tells a person who may be reading what comes next, and how to prevent it. */
export function announce(agent: Agent, situation: Situation): string {
  const { settings } = situation;
  const memo = memoOf(agent);
  const saved = coversAll(memo) && agent.cycle.phase !== "asked";
  const lead = saved
    ? "herd-resume: memo saved."
    : `herd-resume: context at ${formatTokens(agent.context.tokens ?? 0)} of ${formatTokens(thresholdOf(agent, settings))}, asking for a memo.`;
  if (saved && memo.next === "wait") return `${lead} The rotation waits for your answer.`;
  if (typingHold(agent, situation) || lastingUnfitness(agent))
    return `${lead} Type /clear ${saved ? "when you are ready" : "after it"}; the memo is handed over.`;
  if (attemptOf(agent)?.cause === "cache") return `${lead} /clear follows when the cache ends, unless you go on first.`;
  const when =
    quietPeriodOf(agent, situation) > 0 ? `after ${formatDuration(settings.quietPeriodMs)} of quiet` : "next";
  return `${lead} /clear follows ${when}. To skip it: herd-resume skip ${agentLabel(agent)}`;
}

export function quietPeriodOf(agent: Agent, { settings }: Situation): number {
  const isUnread = typedStateOf(agent).unattended || agent.requestedAt !== null || isOverdue(agent, settings);
  return isUnread ? 0 : settings.quietPeriodMs;
}

function isHeld(agent: Agent, situation: Situation): boolean {
  return typingHold(agent, situation) !== null || lastingUnfitness(agent) !== null || agent.wait?.code === "at-risk";
}

function needsMemo(agent: Agent, situation: Situation): boolean {
  const { phase } = agent.cycle;
  const isDue = phase === "resuming" ? dueCauseOf(agent, situation) !== null : phase !== "watching";
  return (
    isDue &&
    !hasUntypableGoal(agent) &&
    !situation.memoFolderFault &&
    !coversAll(memoOf(agent)) &&
    typedStateOf(agent).question === undefined &&
    !startsTooLarge(agent, situation.settings) &&
    typedStateOf(agent).memosInTurn < MEMOS_IN_TURN_MAX
  );
}
