import { type Courier, holdWithoutKeys, type Situation } from "../../cycle/courier.ts";
import { dueCauseOf } from "../../cycle/due.ts";
import type { Effect, Event, EventOf } from "../../cycle/events.ts";
import { firstClosed, type Gate } from "../../cycle/gates.ts";
import { acceptResume, closeAsk, moveToAsked } from "../../cycle/moves.ts";
import { isSilent, rest, sleepOn } from "../../cycle/on-pass.ts";
import { applyReset } from "../../cycle/reset.ts";
import type { Agent } from "../../cycle/state.ts";
import { noteWait, type Waiting, wait } from "../../cycle/waits.ts";
import { isRequestedSinceTurn } from "../../model/facts.ts";
import { restoreSize } from "../../session/context.ts";
import { setTurn } from "../../session/turn.ts";
import { isCompactionBegun, type SummaryState, summaryStateOf } from "./state.ts";

/** Whoever carries an order out has given up by then, or was killed. */
const ORDER_MS_MAX = 20 * 60_000;
const NEXT_ORDER_MS = 2000;
/** It doubles with each failure. */
const RETRY_MS = 60_000;

const GATES: readonly Gate[] = [
  {
    name: "no try has just failed",
    during: "rotation",
    closed(agent, { now }) {
      const dropped = summaryStateOf(agent)?.dropped;
      const retryAt = dropped?.reason ? dropped.at + RETRY_MS * 2 ** (dropped.failures - 1) : 0;
      return now < retryAt ? wait("mod-failed", dropped?.reason ?? "", retryAt) : null;
    },
  },
  {
    name: "the turn was not cut short",
    during: "rotation",
    closed(agent) {
      const { state, error } = agent.turn;
      if (isRequestedSinceTurn(agent)) return null;
      return state === "failed" ? wait("api-error", error ?? "") : state === "interrupted" ? wait("interrupted") : null;
    },
  },
];

/** Has the agent compact at our time, between two commands. Its own summary is the memo, and hooks add our text. */
export const summary: Courier = {
  method: "in-place",
  way: "server",
  keepsTail: false,
  canAsk: () => false,
  gates: GATES,
  objection: () => null,
  manner: () => "by its own summary, with our text added",
  isEngaged: () => false,
  holdOn: holdWithoutKeys,
  begin: (why): SummaryState => ({ method: "in-place", why, order: null, dropped: null }),
  canUse: () => false,
  shownWait: (agent, closed) => (isCompactionBegun(agent) || !closed ? ownWait(agent) : closed),

  // Its start hooks come with the next turn, which a goal begins at once.
  claimReset(agent, { how }, situation) {
    const isOurs = how === "compact" && isCompactionBegun(agent);
    if (isOurs) noteSummary(agent, true, situation);
    return isOurs;
  },

  onEvent(agent, event, situation) {
    if (event.type === "compaction") followOrder(agent, event, situation);
    const mayOrder = event.type === "hook" || event.type === "command" || event.type === "pass";
    if (!mayOrder) return [];
    catchUp(agent, event, situation);
    const effects = order(agent, situation);
    const closed = isCompactionBegun(agent) ? null : firstClosed(agent, situation);
    if (event.type !== "pass") return effects;
    if (closed?.code === "not-due") return [rest(agent, event, situation)];
    return [...effects, sleepOn(agent, closed ?? ownWait(agent), situation)];
  },
};

function ownWait(agent: Agent): Waiting {
  return wait(isCompactionBegun(agent) ? "summarising" : "command-running");
}

/** Takes in what no hook reports: Esc, and an order whose process is gone. */
function catchUp(agent: Agent, event: Event, situation: Situation): void {
  const state = summaryStateOf(agent);
  const { now } = situation;
  if (!state) return;
  if (event.type === "command" && event.command === "rotate") state.dropped = null;
  const isIdle = event.type === "pass" && event.evidence.busy === false && isSilent(agent, now);
  if (isIdle && agent.turn.state === "running" && !state.order?.isBegun) setTurn(agent, "interrupted", agent.turn.at);
  if (state.order && now - state.order.at > ORDER_MS_MAX) drop(agent, state, "its compaction did not end", situation);
}

function order(agent: Agent, situation: Situation): Effect[] {
  const { now } = situation;
  const { order: open, dropped } = summaryStateOf(agent) ?? {};
  if (open !== null || now - (dropped?.at ?? 0) < NEXT_ORDER_MS || !mayCompact(agent, situation)) return [];
  moveToAsked(agent, "in-place", situation);
  Object.assign(summaryStateOf(agent) ?? {}, { order: { at: now, isBegun: false } });
  return [{ type: "compact" }];
}

function mayCompact(agent: Agent, situation: Situation): boolean {
  return agent.life === "running" && dueCauseOf(agent, situation) !== null && firstClosed(agent, situation) === null;
}

function followOrder(agent: Agent, event: EventOf<"compaction">, situation: Situation): void {
  const state = summaryStateOf(agent);
  if (!state?.order) return;
  if (event.stage === "begun")
    Object.assign(state.order, { isBegun: mayCompact(agent, situation), tokens: agent.context.tokens });
  else if (event.stage === "ended") noteSummary(agent, event.goesOn, situation);
  else drop(agent, state, event.reason, situation);
}

function drop(agent: Agent, state: SummaryState, reason: string | null, situation: Situation): void {
  state.order = null;
  state.dropped = { at: situation.now, reason, failures: (state.dropped?.failures ?? 0) + (reason ? 1 : 0) };
  closeAsk(agent, situation);
  if (reason) noteWait(agent, "mod-failed", reason, situation);
}

function noteSummary(agent: Agent, goesOn: boolean, situation: Situation): void {
  const { id, transcriptPath } = agent.session;
  const resumes = goesOn ? ({ method: "in-place", why: summaryStateOf(agent)?.why ?? "" } as const) : null;
  const reset = { how: "compact", session: { id, transcriptPath } } as const;
  const tokensBefore = summaryStateOf(agent)?.order?.tokens;
  if (tokensBefore) restoreSize(agent, tokensBefore);
  applyReset(agent, reset, { origin: "swap", resumes, needsDelivery: true, checked: ["own-summary"] }, situation);
  acceptResume(agent, situation.now);
}
