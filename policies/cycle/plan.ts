import { counted, formatTokens } from "../format.ts";
import type { Agent, Purpose } from "./agent.ts";
import { ASKS_MAX, quietPeriodOf } from "./asks.ts";
import { PROMPTS } from "./prompts.ts";
import type { Situation } from "./settings.ts";
import { isDue, rateLimitedUntil, startsTooLarge } from "./threshold.ts";
import type { WaitCode } from "./waits.ts";

export interface Waiting {
  kind: "wait";
  code: WaitCode;
  detail: string;
  /** When it is worth looking again, where that is known. */
  until: number | null;
}

export interface Submission {
  kind: "submit";
  purpose: Purpose;
  text: string;
}

export type Plan = { kind: "rest" } | Waiting | Submission;

/** A file that is still being written is not a complete memo. */
const MEMO_SETTLE_MS = 1000;

/** What the cycle wants next. It says which text to submit, and does not know how that is done. */
export function plan(agent: Agent, situation: Situation, resetCommand: string): Plan {
  if (agent.unplaced) return wait("unplaced", agent.unplaced);
  if (situation.rivals.length > 0) return wait("measuring-only", situation.rivals.join(", "));
  if (agent.resume) return planResume(agent, situation);
  if (!isDue(agent, situation.settings)) return { kind: "rest" };
  if (situation.hold) return wait(situation.hold);

  if (startsTooLarge(agent, situation.settings))
    return wait("starts-too-large", `at ${formatTokens(agent.context.baseline ?? 0)}`);
  const allowedAt = rateLimitedUntil(agent, situation);
  if (allowedAt !== null) return wait("too-frequent", "", allowedAt);

  const { turn } = agent;
  const insisted = (agent.requestedAt ?? 0) > turn.at;
  if (turn.state === "running") return wait("turn-running");
  if (turn.state === "interrupted" && !insisted) return wait("interrupted");
  if (turn.state === "failed" && !insisted) return wait("api-error", turn.error ?? "");
  return planHandover(agent, situation, resetCommand, insisted);
}

export function wait(code: WaitCode, detail = "", until: number | null = null): Waiting {
  return { kind: "wait", code, detail, until };
}

function planHandover(agent: Agent, situation: Situation, resetCommand: string, insisted: boolean): Plan {
  const { now, settings } = situation;
  const { ask, turn } = agent;
  const memo = agent.memo?.stale === false ? agent.memo : null;
  if (memo?.next === "wait" && !insisted) return wait("needs-answer");
  if (!memo && ask.unanswered >= ASKS_MAX) return wait("no-memo");

  const subagents = agent.tasks.filter((task) => task.type === "subagent").length;
  const patienceEnds = (ask.firstAt ?? turn.at) + settings.waitTimeoutMs;
  if (memo && subagents > 0 && now < patienceEnds)
    return wait("subagents", counted(subagents, "subagent"), patienceEnds);

  const quietEnds = Math.max(turn.at, agent.disturbedAt) + quietPeriodOf(agent, situation);
  if (now < quietEnds) return wait("quiet", "", quietEnds);
  if (!memo) return { kind: "submit", purpose: "ask", text: PROMPTS[settings.language].typedAsk };

  const settledAt = memo.savedAt > turn.at ? memo.savedAt + MEMO_SETTLE_MS : 0;
  if (now < settledAt && settledAt - now <= MEMO_SETTLE_MS) return wait("memo-settling", "", settledAt);
  return { kind: "submit", purpose: "clear", text: resetCommand };
}

function planResume(agent: Agent, { hold, settings }: Situation): Plan {
  if (agent.resume?.acceptedAt) return wait("first-response");
  if (hold) return wait(hold);
  if (agent.turn.state === "running") return wait("turn-running");
  if (agent.turn.state === "interrupted") return wait("interrupted");
  return { kind: "submit", purpose: "resume", text: settings.resumePrompt ?? PROMPTS[settings.language].resume };
}
