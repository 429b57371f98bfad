import type { PaneDetails, WriteOutcome } from "../../pane-io/host.ts";
import type { MemoFile } from "../handoff/memo.ts";
import type { Activity, Errand } from "../model/attention.ts";
import type { AgentPane, GoalReading, Input } from "../model/facts.ts";
import type { Typing } from "../model/keys.ts";
import type { Launch } from "../model/launch.ts";
import type { ModOrders, ModReport, WorkOrders } from "../model/mod-protocol.ts";
import type { Evidence, HookAnswer, Measurement, Report } from "../model/reports.ts";
import type { Variables } from "../model/settings.ts";
import type { Verdict } from "../screens/verdict.ts";
import type { Agent, Notice } from "./state.ts";

/** What happened, with all that was read from the machine to decide on it. */
export type Event =
  | ({ type: "hook"; report: Report; part: number } & Findings & HookFindings)
  | ({ type: "mod"; report: ModReport; measurement: Measurement | null; compactsAt: number | null } & Findings)
  | ({ type: "pass" } & Observation)
  /** A look by a view, whose result is not saved. */
  | { type: "glance"; memoFile: MemoFile | null; measurement: Measurement | null; evidence?: Evidence }
  | { type: "command"; command: "rotate" | "skip" | "unskip" | "pause" | "unpause" }
  | { type: "steer"; command: "stop" | "continue" }
  /** `mark` names this crossing of a budget. */
  | { type: "over-budget"; mark: string; detail: string }
  | { type: "launch-seen"; launch: Launch }
  /** How an errand has gone that the supervisor carries out itself. */
  | ({ type: "errand" } & ErrandNews)
  /** `previous` is the intent from before this write. */
  | { type: "wrote"; sent: Typing; previous: Typing | null; outcome: WriteOutcome }
  | { type: "saving-memo" }
  | { type: "delivered"; reset: number | undefined; part: number; count: number }
  | { type: "passed-on"; notices: readonly Notice[] }
  | { type: "pane-seen"; pane: Partial<Pick<AgentPane, "currentId" | "name" | "isInForeground" | "fitness">> }
  /** `former` had this session in an earlier process; `memoFile` lies at this one's path. */
  | { type: "enrolled"; former: Agent | null; inPane: readonly Agent[]; memoFile: MemoFile | null }
  | { type: "found-elsewhere"; endpoint: string; id: string }
  /** Its pane has turned to another session, or nobody has come back to it. */
  | { type: "left" }
  /** How a compaction that we ordered has gone. */
  | { type: "compaction"; stage: "begun" }
  | { type: "compaction"; stage: "ended"; goesOn: boolean }
  | { type: "compaction"; stage: "dropped"; reason: string | null }
  /** The newest record was unreadable, so this older one lacks a step. */
  | { type: "damaged"; folder: string }
  /** `isAttended`: its own files say that it was idle, its pane was closed, or its session is open again. */
  | { type: "exited"; isAttended: boolean; isHostGone?: boolean };

export type ErrandNews =
  | { stage: "pane-back" | "begun" | "lapsed" }
  /** The program is about to run, as this process. */
  | { stage: "given"; process: NonNullable<Errand["process"]> }
  | { stage: "waiting" | "refused" | "failed"; reason: string };

export type EventOf<Type> = Extract<Event, { type: Type }>;

/** What a call from inside the agent found on disk. */
export interface Findings {
  variables: Variables;
  memoFile: MemoFile | null;
  /** What became of a memo that came with the call. */
  savedMemo: { size: number } | { error: string } | null;
}

export interface HookFindings {
  measurement: Measurement | null;
  /** Whether the measurement includes the latest response. */
  settled: boolean;
  compactsAt: number | null;
  input: Input | null;
  /** Why there would be no count, if there is none. */
  uncountedReason: string;
  /** What the agent last asked the person. Read only where a memo came with the call. */
  question: string | null;
  /** Where an answer to the person in this call was saved. */
  answerPath: string | null;
  /** Read only where a memo came with the call, or may be asked for. */
  goal: GoalReading | null;
}

/** What the supervisor knows in one pass. */
export interface Observation {
  evidence: Evidence;
  memoFile: MemoFile | null;
  resetCommand: string;
  /** The process is stopped, and reads no keys. */
  isStalled: boolean;
  /** How long the start hook gets to prove our reset before the agent's files are taken as proof. */
  hookGraceMs: number;
  /** The last time that the supervisor saw itself or this machine out of action, which no deadline counts. */
  lastOutageAt: number;
  /** Null outside a turn. */
  activity: Activity | null;
  /** Stopped work is started one agent at a time, and none before this. */
  nextStartAt: number;
  /** Null until the pass asks for it. */
  look: Look | { error: string } | null;
}

export interface Look {
  screen: Verdict;
  /** A second read, made after the host was asked about the pane. No key is sent without it. */
  confirmation: { pane: PaneDetails; screen: Verdict; startedAt: number } | null;
}

export type Effect =
  | Action
  | ({ type: "answer" } & HookAnswer)
  | { type: "orders"; orders: ModOrders }
  | { type: "work-orders"; orders: WorkOrders }
  | { type: "archive"; memo: MemoFile }
  /** Asks the mod for a report. */
  | { type: "ring" }
  /** The same, whichever courier is in charge. */
  | { type: "summon" }
  /** Has the agent's server compact its session. */
  | { type: "compact" };

/** A pass ends in exactly one of these. */
export type Action =
  | { type: "read" }
  | { type: "confirm" }
  | { type: "paste"; text: string }
  | { type: "enter" }
  | { type: "escape" }
  | { type: "tell-server"; errand: NonNullable<WorkOrders["errand"]> }
  /** Ends an idle agent that has come back without its flags. */
  | { type: "end-process" }
  /** With no time, only a hook or a command makes the next pass worth it. */
  | { type: "sleep"; ms: number | null };

export function isAction(effect: Effect): effect is Action {
  return ["read", "confirm", "paste", "enter", "escape", "tell-server", "end-process", "sleep"].includes(effect.type);
}
