import { coversAll } from "../handoff/memo.ts";
import { idleMemoTimeOf } from "../triggers/cache.ts";
import type { Cause, TriggerContext } from "../triggers/cause.ts";
import { hasEarlyMemo } from "../triggers/early.ts";
import { causeOf } from "../triggers/index.ts";
import { courierInCharge, type Situation } from "./courier.ts";
import { type Agent, attemptOf, memoOf } from "./state.ts";

export function dueCauseOf(agent: Agent, situation: Situation): Cause | null {
  return causeOf(agent, triggerContextOf(agent, situation));
}

/** When to look at an idle agent again. A hold may have ended by then. */
export function nextCauseAt(agent: Agent, situation: Situation): number | null {
  const at = agent.context.cache && idleMemoTimeOf(agent, triggerContextOf(agent, { ...situation, hold: null }));
  return at && at > situation.now ? at : null;
}

export function triggerContextOf(agent: Agent, situation: Situation): TriggerContext {
  const { now, settings } = situation;
  const { courier } = courierInCharge(agent, situation);
  const attempt = attemptOf(agent);
  const isCurrent = agent.cycle.phase === "asked" || courier.isEngaged(agent) || coversAll(memoOf(agent));
  const isUsable = attempt?.askedAt != null && (courier.keepsTail || (hasEarlyMemo(agent) && isCurrent));
  const isOn = settings.early ?? courier.keepsTail;
  const allowsEarly = isOn && courier.canAsk(agent) && courier.holdOn(agent, situation) === null;
  // A checkpoint needs a turn that moves.
  const allowsStalled = courier.keepsTail && settings.checkpoint === null;
  return { now, settings, allowsEarly, allowsStalled, underWay: isUsable ? attempt.cause : null };
}
