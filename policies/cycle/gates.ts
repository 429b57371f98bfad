import type { PaneDetails } from "../../pane-io/host.ts";
import { counted, formatDuration, formatTokens } from "../format.ts";
import type { Verdict } from "../screens/verdict.ts";
import type { Agent } from "./agent.ts";
import { quietPeriodOf } from "./asks.ts";
import type { Situation } from "./settings.ts";
import { isDue, rateLimitedUntil, startsTooLarge, thresholdOf } from "./threshold.ts";
import { WAITS } from "./waits.ts";

export interface Gate {
  name: string;
  /** Null where the pane could not be looked at. */
  open: boolean | null;
  detail: string;
}

/** Each condition of a `/clear` on its own, for people. The cycle itself stops at the first that fails. */
export function gatesOf(
  agent: Agent,
  situation: Situation,
  seen: { pane: PaneDetails; screen: Verdict } | null,
): Gate[] {
  return [...recordGates(agent, situation), ...paneGates(agent, seen)];
}

function recordGates(agent: Agent, situation: Situation): Gate[] {
  const { now, settings, hold, rivals } = situation;
  const { context, turn, memo, ask } = agent;
  const size = `${context.tokens === null ? "not measured" : formatTokens(context.tokens)} of ${formatTokens(thresholdOf(agent, settings))}`;
  const tooLarge = startsTooLarge(agent, settings);
  const guard = tooLarge
    ? WAITS["starts-too-large"]
    : rateLimitedUntil(agent, situation) !== null
      ? WAITS["too-frequent"]
      : null;
  const insisted = (agent.requestedAt ?? 0) > turn.at;
  const subagents = agent.tasks.filter(({ type }) => type === "subagent").length;
  const quietMs = Math.max(turn.at, agent.disturbedAt) + quietPeriodOf(agent, situation) - now;
  return [
    gate("rotation is due", isDue(agent, settings), agent.requestedAt === null ? size : `${size}, on request`),
    gate("no other script does the job", rivals.length === 0, rivals.join(", ")),
    gate("nobody holds it back", hold === null, hold ? WAITS[hold].reason : ""),
    gate("no loop guard", guard === null, guard?.reason ?? ""),
    gate("the turn has ended", turn.state === "ended" || (insisted && turn.state !== "running"), turn.state),
    gate(
      "a fresh memo is on disk",
      memo?.stale === false && (memo.next !== "wait" || insisted),
      memo ? (memo.stale ? "stale" : `next: ${memo.next}`) : "none yet",
    ),
    gate(
      "no subagent is waited for",
      subagents === 0 || now >= (ask.firstAt ?? turn.at) + settings.waitTimeoutMs,
      subagents > 0 ? counted(subagents, "subagent") : "",
    ),
    gate("the quiet period has passed", quietMs <= 0, quietMs > 0 ? `${formatDuration(quietMs)} left` : ""),
  ];
}

function paneGates(agent: Agent, seen: { pane: PaneDetails; screen: Verdict } | null): Gate[] {
  const screen = seen?.screen;
  return [
    gate("the screen is idle", seen && screen?.state === "idle", screen?.state ?? ""),
    gate("the box is empty", seen && screen?.draft === "", screen?.draft === null ? "no box" : ""),
    gate("a reset disturbs nothing", seen && screen?.atRisk === null, screen?.atRisk ?? ""),
    gate("the host does not say blocked", seen && !seen.pane.blocked, ""),
    gate(
      "the agent holds the pane",
      seen ? seen.pane.foregroundPids.includes(agent.process.pid) : null,
      `process ${agent.process.pid}`,
    ),
  ];
}

function gate(name: string, open: boolean | null, detail: string): Gate {
  return { name, open, detail };
}
