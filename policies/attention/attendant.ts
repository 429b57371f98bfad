import { EVENT_ALERTS } from "../cycle/alert-codes.ts";
import type { Attendant, Situation } from "../cycle/courier.ts";
import { type Effect, isAction } from "../cycle/events.ts";
import { post } from "../cycle/notices.ts";
import type { Agent } from "../cycle/state.ts";
import { isStopped, type Loop } from "../model/attention.ts";
import { dropUnwantedText, nextStep, workOrdersFor } from "./errands.ts";
import { prospectOf } from "./recovery.ts";
import { adviceFor, alertOfStandstill, followStandstill, needsLook, nextLookMs } from "./standstill.ts";
import { attentionOf, followStoppage, followTurn, takeNews } from "./stoppage.ts";

export const attendant: Attendant = {
  needsLook,

  takeFacts(agent, event, situation) {
    followStoppage(agent, event, situation);
    followStandstill(agent, event, situation);
    if (event.type === "pass") followLoop(agent, event.activity?.loop ?? null, situation);
  },

  act(agent, event, situation, effects) {
    dropUnwantedText(agent, situation);
    const added: Effect[] = [];
    if (event.type === "mod") {
      // The courier has taken the turn's state from this report.
      followTurn(agent);
      added.push({ type: "work-orders", orders: workOrdersFor(agent, event.report, situation) });
    }
    const isNews = event.type === "steer" || event.type === "over-budget" || event.type === "hook";
    if (agent.mod && isNews && (isStopped(agent) || event.type === "steer")) added.push({ type: "summon" });

    const sleep = effects.find((effect) => effect.type === "sleep");
    const step = event.type === "pass" && sleep ? nextStep(agent, event, situation) : null;
    // What has been given up stays so, though its reason may pass with time.
    const prospect = prospectOf(agent, situation);
    if (prospect.by === "nobody" && prospect.never)
      takeNews(agent, { stage: "failed", reason: prospect.never }, situation.now);
    followStandstill(agent, null, situation);
    if (event.type === "pass" || event.type === "exited") alertOfStandstill(agent, situation);
    if (event.type !== "pass" || !sleep) return [...effects, ...added];

    const action = step?.find(isAction) ?? sleep;
    const ms = Math.min(sleep.ms ?? Infinity, nextLookMs(agent, event, situation));
    if (action.type === "sleep") action.ms = finite(Math.min(action.ms ?? Infinity, ms));
    return step ? [...effects.filter((effect) => effect !== sleep), ...step] : effects;
  },
};

export function describeLoop({ call, count, hasFailed }: Loop): string {
  return `it is in a loop: \`${call}\` has ${hasFailed ? "failed the same way" : "given the same result"} ${count} times or more in a row`;
}

export const LOOP_ADVICE = EVENT_ALERTS.loop.advice;

/** It alerts once for each call until a person has spoken, and stops nothing. */
function followLoop(agent: Agent, loop: Loop | null, { settings, now }: Situation): void {
  const attention = attentionOf(agent);
  const before = attention.loop;
  attention.loop = loop ? { ...loop, isOver: false } : before && { ...before, isOver: true };
  const isNew = loop && (!before || (before.isOver && before.call !== loop.call));
  if (isNew && settings.standstillAlerts)
    post(agent, {
      type: "alert",
      code: "loop",
      text: `${describeLoop(loop)}. ${adviceFor(agent, LOOP_ADVICE)}`,
      at: now,
    });
}

function finite(ms: number): number | null {
  return Number.isFinite(ms) ? ms : null;
}
