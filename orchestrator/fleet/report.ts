import { estimatedSavingUsd } from "../../policies/cost/saving.ts";
import { entryOf } from "../../policies/cost/tally.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { attemptOf, memoOf } from "../../policies/cycle/state.ts";
import { clip } from "../../policies/format.ts";
import { sectionOf } from "../../policies/handoff/memo.ts";
import { typesKeys } from "../../policies/model/methods.ts";
import { paneName } from "../alerts/messages.ts";
import type { Runtime } from "../engine/runtime.ts";
import type { HistoryEntry, Subject } from "../store/logs.ts";
import { subjectOf } from "../store/logs.ts";
import { type Commit, commitsOf } from "./commits.ts";
import { type Morning, morningOf, NO_MORNING } from "./morning.ts";
import { pricesOf } from "./prices.ts";
import type { AgentRow } from "./rows.ts";
import { glanceAt } from "./rows.ts";
import { spendingOf } from "./spending.ts";

const SECTION_LENGTH_MAX = 400;

/** One agent as `report --json` gives it. Fields are only ever added. */
export interface AgentReport
  extends Subject,
    Morning,
    Pick<AgentRow, "state" | "needsPerson" | "reason" | "advice" | "holds"> {
  commits: Commit[];
  aim: string | null;
  nextStep: string | null;
  /** When the memo that these two come from was written. */
  memoAt: number | null;
  rotations: number;
  stoodStillMs: number;
  /** Null where no transcript or no price is known. */
  spentUsd: number | null;
  savedUsd: number | null;
}

export interface FleetReport {
  since: number;
  /** Whether all rotation is paused. */
  paused: boolean;
  agents: AgentReport[];
}

/** What the running agents, and those that have ended since, did from a time on. `rows` gives the order. */
export async function reportOf(
  runtime: Runtime,
  agents: readonly Agent[],
  rows: readonly AgentRow[],
  since: number,
): Promise<FleetReport> {
  const shown = new Set(agents.map(({ key }) => key));
  const ended = runtime.agents.ended().filter(({ key, turn }) => !shown.has(key) && turn.at >= since);
  const threadOfAgent = ({ session }: Agent): string | null => runtime.threads.idOf(session.id);
  // A session that was resumed is one line of work, and is told of once.
  const threads = new Set(agents.map(threadOfAgent));
  const finished = ended
    .sort((one, other) => other.turn.at - one.turn.at)
    .filter((agent) => !threads.has(threadOfAgent(agent)) && threads.add(threadOfAgent(agent)));
  const supervision = runtime.supervision();
  const all = [
    ...agents.map((agent) => runtime.decide(agent, glanceAt(runtime, agent, supervision)).agent),
    ...finished,
  ];
  const history = [...runtime.history.newestFirst()];
  const spent = spendingOf(runtime, all, since);
  const claimed = new Set<HistoryEntry>();
  const reportOn = async (row: Omit<AgentReport, keyof Figures | keyof Morning | "commits">): Promise<AgentReport> => {
    const agent = all.find(({ process, servedSession }) => process.pid === row.pid && servedSession === row.session);
    const thread = agent && threadOfAgent(agent);
    const own = agent
      ? history.filter((entry) => entry.id.startsWith(`${agent.key}-`) || (thread && entry.thread === thread))
      : [];
    for (const entry of own) claimed.add(entry);
    const morning = agent ? morningOf(runtime, agent, row.reason, own[0]?.answerPath ?? null, since) : NO_MORNING;
    const asks = morning.question &&
      !row.needsPerson && { needsPerson: true, reason: "it has asked a question", advice: "Answer it" };
    return {
      ...{ ...row, ...asks, ...morning, ...figuresOf(runtime, agent, own, since) },
      commits: agent ? await commitsOf(runtime, agent, since) : [],
      spentUsd: (agent && spent.get(agent)) ?? null,
    };
  };
  const known = await Promise.all([
    ...rows.map(({ host, pane, name, kind, project, pid, session, state, needsPerson, reason, advice, holds }) =>
      reportOn({ host, pane, name, kind, project, pid, session, state, needsPerson, reason, advice, holds }),
    ),
    ...finished.map((agent) => reportOn({ ...subjectOf(agent), ...EXITED })),
  ]);
  // The record of an ended agent is pruned long before its history.
  const older = new Map<string, HistoryEntry[]>();
  for (const entry of history)
    if (entry.at >= since && !claimed.has(entry)) entryOf(older, entry.thread ?? paneName(entry), () => []).push(entry);
  const forgotten = [...older.values()].map((own): AgentReport => {
    const { host, pane, name, kind, project, pid } = own[0] as HistoryEntry;
    return {
      host,
      pane,
      name,
      kind,
      project,
      pid,
      ...EXITED,
      ...NO_MORNING,
      commits: [],
      ...figuresOf(runtime, undefined, own, since),
    };
  });
  return { since, paused: runtime.holds.isAllPaused(), agents: [...known, ...forgotten] };
}

const EXITED: Pick<AgentRow, "state" | "needsPerson" | "reason" | "advice" | "holds"> = {
  state: "exited",
  needsPerson: false,
  reason: null,
  advice: null,
  holds: [],
};

type Figures = Pick<
  AgentReport,
  "aim" | "nextStep" | "memoAt" | "rotations" | "stoodStillMs" | "spentUsd" | "savedUsd"
>;

/** `history` is the agent's own, newest first. */
function figuresOf(
  runtime: Runtime,
  agent: Agent | undefined,
  history: readonly HistoryEntry[],
  since: number,
): Figures {
  const waiting = agent && (memoOf(agent) ?? agent.delivery?.memo);
  const [last] = history;
  const isWaitingNewer = waiting && waiting.savedAt >= (last?.askedAt ?? last?.at ?? 0);
  const memo =
    (isWaitingNewer ? runtime.memos.text(waiting) : last?.memoPath && runtime.memos.textAt(last.memoPath)) || "";
  const section = (name: "aim" | "next step"): string | null =>
    clip(sectionOf(memo, name) ?? "", SECTION_LENGTH_MAX) || null;
  const rotations = history.filter(({ at }) => at >= since);
  const savings = rotations.flatMap((entry) => estimatedSavingUsd(entry, pricesOf(runtime)) ?? []);
  return {
    aim: section("aim"),
    nextStep: section("next step"),
    memoAt: memo ? ((isWaitingNewer ? waiting.savedAt : last?.at) ?? null) : null,
    rotations: rotations.length,
    stoodStillMs: stoodStillMs(agent, rotations, since, runtime.system.clock.now()),
    spentUsd: null,
    savedUsd: savings.length > 0 ? savings.reduce((sum, usd) => sum + usd) : null,
  };
}

/** The time in which it needed a person, or had stopped for a rotation by `/clear`. */
function stoodStillMs(agent: Agent | undefined, rotations: readonly HistoryEntry[], from: number, now: number): number {
  const stoppedForMemo =
    agent && typesKeys(attemptOf(agent)?.courier.method) && agent.turn.state !== "running" && agent.alerted.length > 0;
  const spans = [
    ...(agent?.pastStandstills ?? []),
    ...(agent?.standstill ? [{ since: agent.standstill.since, endedAt: now }] : []),
    ...(stoppedForMemo ? [{ since: attemptOf(agent)?.askedAt ?? now, endedAt: now }] : []),
    ...rotations
      .filter(({ method, outcome }) => typesKeys(method) && outcome === "resumed")
      .map(({ askedAt, at, durationMs }) => ({ since: askedAt ?? at, endedAt: (askedAt ?? at) + durationMs })),
  ].sort((one, other) => one.since - other.since);
  let [total, countedTo] = [0, from];
  for (const { since, endedAt } of spans) {
    total += Math.max(0, endedAt - Math.max(since, countedTo));
    countedTo = Math.max(countedTo, endedAt);
  }
  return total;
}
