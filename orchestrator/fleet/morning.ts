import { isAtWork, stoppageOf } from "../../policies/attention/stoppage.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { clip } from "../../policies/format.ts";
import { lastQuestionIn } from "../../policies/handoff/questions.ts";
import { agentLabel } from "../../policies/model/facts.ts";
import { launchCommandOf, reopenLine } from "../engine/launch.ts";
import type { Runtime } from "../engine/runtime.ts";
import { shellWord } from "../platform/text.ts";

const ANSWER_LENGTH_MAX = 600;

/** How an agent's work stands, for a person who comes back to it. */
export interface Morning {
  lastAnswer: string | null;
  /** What that answer asks, if nobody has spoken since. */
  question: string | null;
  /** These two are null while it works. */
  stoppedAt: number | null;
  stopReason: string | null;
  /** How often its work was started again. */
  recoveries: number;
  /** What starts its work again, or brings its session back. */
  command: string | null;
}

export const NO_MORNING: Morning = {
  lastAnswer: null,
  question: null,
  stoppedAt: null,
  stopReason: null,
  recoveries: 0,
  command: null,
};

/** `reason` is the one of `status`. `answerPath` is that of its last rotation. */
export function morningOf(
  runtime: Runtime,
  agent: Agent,
  reason: string | null,
  answerPath: string | null,
  since: number,
): Morning {
  const { turn, standstill, attention, work, context } = agent;
  const isLive = agent.life === "running" && runtime.agents.isRunning(agent.key);
  const path = work.answerPath ?? (context.origin === "fresh" && !agent.session.previous ? null : answerPath);
  const answer = (path && runtime.memos.textAt(path)?.trim()) || null;
  const isWorking = isLive && isAtWork(agent) && !standstill;
  const hasAnswered = turn.state === "ended" && !standstill && !isWorking;
  const ending = !isLive ? "it has exited" : turn.state === "interrupted" ? "it was interrupted" : "its turn has ended";
  const canContinue =
    isLive && standstill?.goesOnAt === undefined && (stoppageOf(agent) || turn.state === "interrupted");
  return {
    lastAnswer: answer && clip(answer, ANSWER_LENGTH_MAX),
    question: answer && hasAnswered && isLive ? lastQuestionIn(answer) : null,
    stoppedAt: isWorking ? null : (standstill?.since ?? turn.at),
    stopReason: isWorking ? null : standstill ? reason : ending,
    recoveries: attention?.recoveries.filter(({ at }) => at >= since).length ?? 0,
    command: canContinue
      ? `herd-resume continue ${shellWord(agentLabel(agent))}`
      : isLive
        ? null
        : reopenLine(runtime.system, agent, launchCommandOf(agent)),
  };
}
