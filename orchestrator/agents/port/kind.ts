import type { Environment } from "../../../pane-io/host.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import type { Task } from "../../../policies/handoff/entries.ts";
import type { SizeOf } from "../../../policies/handoff/parts.ts";
import type { GoalReading, Input, ProcessIdentity } from "../../../policies/model/facts.ts";
import type { Limits, ModReport } from "../../../policies/model/mod-protocol.ts";
import type { Evidence, HookAnswer, Measurement, Report } from "../../../policies/model/reports.ts";
import type { Variables } from "../../../policies/model/settings.ts";
import type { Files, System } from "../../platform/system.ts";
import type { JsonObject } from "../../platform/text.ts";
import type { TranscriptFormat } from "./transcript-format.ts";

/** An agent program, as a rotation needs it. Every hook loads this. What only commands need is in `Tooling`. */
export interface AgentKind {
  /** Its command, and what herdr calls it. */
  readonly name: string;
  readonly title: string;
  home(environment: Environment): string;
  /** The variables that move its folders, and how those begin that no other process of ours should inherit. */
  readonly variables: { folders: readonly string[]; prefixes: readonly string[] };
  readonly transcript: TranscriptFormat;
  /** The words of the command that opens an ended session again. */
  reopenCommand(sessionId: string): string[];
  /** The same for a copy of the beginning of a transcript, as a session of its own. */
  openCopyCommand?(path: string): string[];

  // What it can do. It needs hooks or a mod, and its couriers follow from the rest.
  readonly hooks?: Hooks;
  readonly mod?: ModHost;
  readonly keyboard?: Keyboard;
  readonly server?: SharedServer;
  readonly ownFiles?: OwnFiles;
}

/** The agent that a call comes from. */
export interface Caller {
  process: ProcessIdentity;
  project: string;
  sessionId: string;
  /** That process serves the sessions of many panes, and its environment is only one's. */
  isServed?: boolean;
}

/** It runs our command at points of a turn, and gives the answer to the model. */
export interface Hooks {
  /** Null for a call that is not about an interactive session's main conversation. */
  readCall(payload: JsonObject, system: System): HookCall | null;
  renderAnswer(payload: JsonObject, answer: HookAnswer): object;
  /** Measures text in the unit of the agent's limit on what a hook may inject. */
  readonly sizeOf: SizeOf;
  /** How long the turn's last response can take to reach the transcript after Stop. */
  readonly transcriptLagMs: number;
  /** Why a turn could leave no transcript. */
  readonly noTranscriptReason?: string;
}

/** One hook call, in terms that every kind shares. */
export interface HookCall extends Omit<Caller, "sessionId"> {
  report: Report;
  /** The size at which the agent would compact by itself, where this call tells. It reads the agent's settings. */
  compactsAt?(measurement: Measurement | null): number | null;
  input?(): Input;
}

/** It runs our mod, which forks the conversation and swaps the context. */
export interface ModHost {
  /** The agent whose mod has started this process. Null if it is not an interactive one. */
  caller(system: System, report: ModReport): Omit<Caller, "sessionId"> | null;
  /** Where that agent would compact, if `limits.compactsAt` is not the whole truth. */
  compactsAt?(system: System, caller: Omit<Caller, "sessionId">, limits: Limits): number;
}

/** A person can empty its context by a command, and so can we. */
export interface Keyboard {
  resetCommand(agent: Agent): string;
  /** How long the start hook gets to prove a reset before the agent's files are taken as proof. */
  readonly hookGraceMs: number;
}

/** Its sessions can run in one background process, of which each pane shows one. */
export interface SharedServer {
  /** Tells such a pane's process from others that have the agent's name. */
  isClient(commandLine: string): boolean;
  /** Whether the server can be told to compact a session. `Tooling.compact` does that. */
  readonly compacts: boolean;
}

/** What its own files add to its reports. */
export interface OwnFiles {
  /** `isToBeCleared`: it is worth reading all that a reset would end. */
  evidence(system: System, agent: Agent, isToBeCleared: boolean): Partial<Evidence>;
  /** A file that changes with its session or its state, if it keeps one. */
  sessionFile?(agent: Agent): string;
  /** Where it keeps more of its open tasks than its transcript says. */
  readTasks?(files: Files, home: string, sessionId: string): Task[];
  /** The open goal, with nothing masked. */
  readGoalText?(files: Files, transcriptPath: string): string | null;
  /** Where a goal keeps the agent at work, and a reset would end it. */
  readGoal?(files: Files, transcriptPath: string, known: GoalReading | null): GoalReading | null;
  /** Variables that its settings give to every session, and that file. */
  configuredVariables?(files: Files, home: string): { owner: string; variables: Variables };
  /** Other tools that are set up to do our job. */
  rivals?(files: Files, home: string, project: string | null): string[];
}
