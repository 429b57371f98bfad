import type { Gate, PaneCheck } from "../../cycle/gates.ts";
import { coldCacheGate } from "../../cycle/gates.ts";
import { type Agent, attemptOf, memoOf } from "../../cycle/state.ts";
import { type Waiting, wait } from "../../cycle/waits.ts";
import { counted } from "../../format.ts";
import { coversAll, type Memo } from "../../handoff/memo.ts";
import { isRequestedSinceTurn } from "../../model/facts.ts";
import { holdsOnly, type Verdict } from "../../screens/verdict.ts";
import { idleClearTimeOf } from "../../triggers/cache.ts";
import { quietPeriodOf } from "./asks.ts";
import { unfitness } from "./fitness.ts";
import { ASKS_MAX, hasUntypableGoal, MEMOS_IN_TURN_MAX, typedStateOf } from "./state.ts";

/** A file that is still being written is not a complete memo. */
const MEMO_SETTLE_MS = 1000;

/** What is asked of the host after the first read. */
export const HOST_GATES: readonly (Gate & PaneCheck)[] = [
  {
    name: "the agent holds the pane",
    closedOn: ({ pane }, { process }) => (pane.foregroundPids.includes(process.pid) ? null : wait("other-process")),
  },
  {
    name: "the host does not say blocked",
    closedOn: ({ pane }) => (pane.blocked ? wait("blocked", "says the host") : null),
  },
];

export const TYPED_GATES: readonly Gate[] = [
  { name: "every later step can be done", during: "rotation", closed: unfitness },
  {
    name: "the agent needs no answer",
    during: "rotation",
    closed(agent) {
      const question = typedStateOf(agent).question ?? (freshMemo(agent)?.next === "wait" ? "" : null);
      return question !== null && !isRequestedSinceTurn(agent) ? wait("needs-answer", question) : null;
    },
  },
  { name: "a goal could be set again", during: "rotation", closed: goalAtRisk },
  {
    name: "a memo ends the turn",
    during: "rotation",
    closed: (agent) => (isTurnEndless(agent) ? wait("endless-turn") : null),
  },
  {
    name: "the turn has ended",
    closed(agent) {
      const { state, error } = agent.turn;
      if (state === "running") return wait("turn-running");
      if (state === "ended" || isRequestedSinceTurn(agent)) return null;
      if (state === "interrupted") return wait("interrupted");
      return agent.cycle.phase === "resuming" ? null : wait("api-error", error ?? "");
    },
  },
  {
    name: "asks are answered",
    during: "rotation",
    closed: (agent) => (!freshMemo(agent) && typedStateOf(agent).unanswered >= ASKS_MAX ? wait("no-memo") : null),
  },
  {
    name: "no subagent is waited for",
    during: "rotation",
    closed(agent, { now, settings }) {
      const count = agent.work.background.filter(({ type }) => type === "subagent").length;
      const patienceEnds = (attemptOf(agent)?.askedAt ?? agent.turn.at) + settings.waitTimeoutMs;
      const waits = freshMemo(agent) && count > 0 && now < patienceEnds;
      return waits ? wait("subagents", counted(count, "subagent"), patienceEnds) : null;
    },
  },
  {
    name: "the quiet period has passed",
    during: "rotation",
    closed(agent, situation) {
      const quietEnds = Math.max(lastReadableAt(agent), agent.keys.draftClearedAt) + quietPeriodOf(agent, situation);
      return situation.now < quietEnds ? wait("quiet", "", quietEnds) : null;
    },
  },
  {
    name: "a fresh memo is on disk",
    during: "rotation",
    closed(agent, { now }) {
      const memo = freshMemo(agent);
      if (!memo) return wait("memo-wanted");
      const settledAt = memo.savedAt > agent.turn.at ? memo.savedAt + MEMO_SETTLE_MS : 0;
      return now < settledAt && settledAt - now <= MEMO_SETTLE_MS ? wait("memo-settling", "", settledAt) : null;
    },
  },
  coldCacheGate(idleClearTimeOf),
  { name: "the screen is idle", closedOn: ({ screen }) => obstacleOn(screen) },
  { name: "the box is empty", closedOn: ({ screen }, agent) => draftOn(screen, agent) },
  { name: "a reset disturbs nothing", during: "rotation", closedOn: ({ screen }) => riskOn(screen) },
  ...HOST_GATES,
];

export function obstacleOn(screen: Verdict): Waiting | null {
  if (screen.state === "working") return wait("working");
  if (screen.state === "blocked" || screen.state === "trust-prompt") return wait("blocked");
  return screen.state === "idle" && screen.draft !== null ? null : wait("unknown-screen", screen.rule);
}

/** Text that we pasted is no draft. */
export function draftOn({ draft, rule }: Verdict, { keys: { typing, leftText } }: Agent): Waiting | null {
  if (draft === null) return wait("unknown-screen", rule);
  if (draft === "" || (typing && holdsOnly(draft, typing.text))) return null;
  return wait("draft", leftText && holdsOnly(draft, leftText) ? `our own "${leftText}"` : "");
}

export function riskOn({ atRisk }: Verdict): Waiting | null {
  return atRisk ? wait("at-risk", atRisk) : null;
}

function goalAtRisk(agent: Agent): Waiting | null {
  return hasUntypableGoal(agent) ? wait("at-risk", "a goal that cannot be typed again") : null;
}

export function isTurnEndless(agent: Agent): boolean {
  return typedStateOf(agent).memosInTurn >= MEMOS_IN_TURN_MAX && !freshMemo(agent);
}

/** Only an answer to a person is waited on, so turns that start by themselves put nothing off. */
function lastReadableAt({ turn, answeredAt }: Agent): number {
  return turn.isAutomatic ? answeredAt : turn.at;
}

function freshMemo(agent: Agent): Memo | null {
  const memo = memoOf(agent);
  return coversAll(memo) ? memo : null;
}
