import { clip } from "../format.ts";
import type { Memo, MemoFile } from "../handoff/memo.ts";
import { maskProse } from "../handoff/secrets.ts";
import type { Method } from "../model/methods.ts";
import { remark } from "../session/context.ts";
import { type Cause, isEarly } from "../triggers/cause.ts";
import { courierInCharge, type Situation, UNFINISHED_STEP } from "./courier.ts";
import { dueCauseOf } from "./due.ts";
import { type Agent, type Attempt, attemptOf, memoOf, type Resuming } from "./state.ts";
import { endWait, noteProgress } from "./waits.ts";

// The owner of `cycle`: every change of phase, and of the memo.

/** File times come from a coarser clock than ours. */
const FILE_CLOCK_SLACK_MS = 20;
const PROMPTS_KEPT = 10;
const PROMPT_LENGTH_KEPT = 1000;

/** The moves that follow from the facts alone: between `watching`, `due` and `ready`. */
export function advanceFromFacts(agent: Agent, situation: Situation): void {
  const { cycle } = agent;
  if (cycle.phase === "resuming") return;
  const { memo } = cycle;
  const fired = dueCauseOf(agent, situation);
  const cause = fired ?? attemptOf(agent)?.cause;
  if (!cause) return;
  const attempt = attemptFor(agent, cause, situation);
  const isUsable = memo !== null && courierInCharge(agent, situation).courier.canUse(memo, attempt.courier);
  if (cycle.phase === "asked") agent.cycle = { ...attempt, phase: "asked", memo };
  // A context can shrink after an ask. The rotation stays due then, or work that was told to stop would never go on.
  else if (!fired && !(isUsable && attempt.askedAt !== null)) agent.cycle = { phase: "watching", memo };
  else if (isUsable) agent.cycle = { ...attempt, phase: cycle.phase === "clearing" ? "clearing" : "ready", memo };
  else agent.cycle = { ...attempt, phase: "due", memo };
}

function attemptFor(agent: Agent, cause: Cause, situation: Situation): Attempt {
  const current = attemptOf(agent);
  const { courier, why } = courierInCharge(agent, situation);
  const state =
    current?.courier.method === courier.method ? Object.assign(current.courier, { why }) : courier.begin(why);
  return { cause, courier: state, askedAt: current?.askedAt ?? null };
}

/** Binds the cycle to the courier that asks. */
export function moveToAsked(agent: Agent, method: Method, situation: Situation): void {
  const current = attemptOf(agent);
  const asker = situation.couriers.find((courier) => courier.method === method);
  if (!asker) throw new Error(`${method} does not serve this agent.`);
  const choice = courierInCharge(agent, situation);
  const why = choice.courier === asker ? choice.why : UNFINISHED_STEP;
  const courier = current?.courier.method === method ? current.courier : asker.begin(why);
  const askedAt = current?.askedAt ?? situation.now;
  noteEarlyAsk(agent, askedAt);
  agent.cycle = { phase: "asked", cause: current?.cause ?? "size", courier, askedAt, memo: memoOf(agent) };
}

/** From its ask on, an early rotation outlasts the idleness that began it. */
export function noteEarlyAsk(agent: Agent, now: number): void {
  const attempt = attemptOf(agent);
  if (!isEarly(attempt?.cause) || attempt?.askedAt !== null) return;
  attempt.askedAt = now;
  remark(agent, { earlyMemoAtTokens: agent.context.tokens ?? 0 });
}

/** The ask is over. Whether it brought a memo decides the phase. */
export function closeAsk(agent: Agent, situation: Situation): void {
  if (agent.cycle.phase === "asked") agent.cycle = { ...agent.cycle, phase: "due" };
  advanceFromFacts(agent, situation);
}

export function setClearing(agent: Agent, isClearing: boolean): void {
  const { cycle } = agent;
  if (cycle.phase === "ready" || cycle.phase === "clearing")
    agent.cycle = { ...cycle, phase: isClearing ? "clearing" : "ready" };
}

/** Ends a cycle that has changed nothing in the agent. The next chooses its courier anew, and writes its own memo. */
export function giveUp(agent: Agent, situation: Situation): void {
  makeStale(agent, null);
  agent.cycle = { phase: "watching", memo: memoOf(agent) };
  endWait(agent);
  noteProgress(agent);
  advanceFromFacts(agent, situation);
}

/** After a reset, or once its work has been seen to go on. */
export function startOver(agent: Agent, outstanding: Resuming | null = null): void {
  agent.cycle = outstanding ?? { phase: "watching", memo: null };
}

export function acceptResume({ cycle }: Agent, at: number): void {
  if (cycle.phase === "resuming") cycle.acceptedAt = at;
}

export function setMemo(agent: Agent, memo: Memo | null): void {
  const { cycle } = agent;
  if (cycle.phase === "resuming") return;
  if (cycle.phase !== "ready" && cycle.phase !== "clearing") cycle.memo = memo;
  else agent.cycle = memo ? { ...cycle, memo } : { ...cycle, phase: "due", memo };
}

/** Follows the disk: `file` is the memo that lies there for this agent now. */
export function takeMemoFile(agent: Agent, file: MemoFile | null): void {
  // The file was looked for before this event, which may be the one that handed it over.
  if (file?.stamp === memoOf(agent)?.stamp || (file && file.stamp === agent.delivery?.memo?.stamp)) return;
  const stale =
    file !== null && file.savedAt + FILE_CLOCK_SLACK_MS < Math.max(agent.turn.activityAt, agent.context.startedAt);
  setMemo(agent, file && { ...file, stale, promptsAfter: [] });
}

export function makeFresh(agent: Agent): void {
  const memo = memoOf(agent);
  if (memo) memo.stale = false;
}

export function makeStale(agent: Agent, prompt: string | null): void {
  const memo = memoOf(agent);
  if (!memo) return;
  memo.stale = true;
  if (prompt !== null)
    memo.promptsAfter = [...memo.promptsAfter, clip(maskProse(prompt), PROMPT_LENGTH_KEPT)].slice(-PROMPTS_KEPT);
}
