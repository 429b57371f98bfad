import { formatDuration, formatTokens } from "../format.ts";
import type { Agent } from "./agent.ts";
import { PROMPTS } from "./prompts.ts";
import type { Situation } from "./settings.ts";
import { isDue, isOverdue, rateLimitedUntil, startsTooLarge, thresholdOf } from "./threshold.ts";

export const ASKS_MAX = 3;
/** Asks and reminders that nothing else calls for come this many tokens apart. */
const REPEAT_TOKENS = 25_000;

export function asksAtStop(agent: Agent, situation: Situation): boolean {
  const { ask, memo } = agent;
  if (!needsMemo(agent, situation)) return false;
  if (isHeld(agent, situation) || ask.unanswered >= ASKS_MAX) return !ask.open && hasGrownSince(agent, ask.tokens);
  return (
    ask.tokens === null ||
    ask.open ||
    ask.unattended ||
    memo?.next === "wait" ||
    agent.requestedAt !== null ||
    // Our text is waiting in the box, so the supervisor could not type an ask.
    agent.typing !== null ||
    isOverdue(agent, situation.settings)
  );
}

/** Only where we can clear and resume: otherwise the ask would just stop the work. */
export function asksMidTurn(agent: Agent, situation: Situation): boolean {
  const canResume =
    !isHeld(agent, situation) && agent.pane?.held !== false && rateLimitedUntil(agent, situation) === null;
  return (
    canResume &&
    needsMemo(agent, situation) &&
    agent.ask.unanswered < ASKS_MAX &&
    hasGrownSince(agent, agent.ask.tokens)
  );
}

/** Records an ask and gives its text. */
export function makeAsk(agent: Agent, { now, settings }: Situation, when: "stop" | "mid-turn" | "typed"): string {
  const { ask, context } = agent;
  const prompts = PROMPTS[settings.language];
  ask.open = true;
  ask.firstAt ??= now;
  ask.tokens = context.tokens ?? 0;
  if (when === "stop") ask.unanswered += 1;
  else ask.unattended = true;
  return [
    prompts.situation(formatTokens(context.tokens ?? 0)),
    ...(when === "mid-turn" ? [prompts.wrapUp] : []),
    ...(settings.checkpoint && ask.unanswered <= 1 ? [prompts.checkpoint(settings.checkpoint)] : []),
    prompts.ask,
  ].join("\n");
}

export function makeReminder(agent: Agent, { settings }: Situation): string | undefined {
  const { tokens, compactsAt } = agent.context;
  const threshold = thresholdOf(agent, settings);
  if (tokens === null || tokens < threshold || startsTooLarge(agent, settings)) return undefined;
  if (!hasGrownSince(agent, agent.ask.remindedTokens)) return undefined;
  agent.ask.remindedTokens = tokens;
  const room = compactsAt === null ? null : formatTokens(Math.max(0, compactsAt - tokens));
  return PROMPTS[settings.language].reminder(formatTokens(tokens), formatTokens(threshold), room);
}

/** Tells a person who may be reading what comes next, and how to prevent it. */
export function announce(agent: Agent, situation: Situation): string {
  const { hold, settings } = situation;
  const saved = agent.memo?.stale === false && !agent.ask.open;
  const lead = saved
    ? "herd-resume: memo saved."
    : `herd-resume: context at ${formatTokens(agent.context.tokens ?? 0)} of ${formatTokens(thresholdOf(agent, settings))}, asking for a memo.`;
  if (saved && agent.memo?.next === "wait") return `${lead} The rotation waits for your answer.`;
  if (hold !== null || !agent.pane)
    return `${lead} Type /clear ${saved ? "when you are ready" : "after it"}; the memo is handed over.`;
  const when =
    quietPeriodOf(agent, situation) > 0 ? `after ${formatDuration(settings.quietPeriodMs)} of quiet` : "next";
  return `${lead} /clear follows ${when}. To skip it: herd-resume skip ${paneLabel(agent)}`;
}

export function quietPeriodOf(agent: Agent, { settings }: Situation): number {
  return agent.ask.unattended || agent.requestedAt !== null || isOverdue(agent, settings) ? 0 : settings.quietPeriodMs;
}

/** The pane as a person names it on the command line. */
export function paneLabel({ pane }: Pick<Agent, "pane">): string {
  if (!pane) return "no pane";
  return pane.host.name === "default" ? pane.currentId : `${pane.host.name}/${pane.currentId}`;
}

function isHeld({ wait }: Agent, { hold }: Situation): boolean {
  return hold !== null || wait?.code === "at-risk";
}

function needsMemo(agent: Agent, { settings }: Situation): boolean {
  return isDue(agent, settings) && agent.memo?.stale !== false && !startsTooLarge(agent, settings);
}

function hasGrownSince(agent: Agent, tokens: number | null): boolean {
  return tokens === null || (agent.context.tokens ?? 0) >= tokens + REPEAT_TOKENS;
}
