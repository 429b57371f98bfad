import type { Environment } from "../../pane-io/host.ts";
import type { GoalReading, Input, ProcessIdentity } from "../../policies/agent/facts.ts";
import type { Limits } from "../../policies/agent/mod-protocol.ts";
import type { Evidence, HookAnswer, Measurement, Report } from "../../policies/agent/reports.ts";
import type { Settings, Variables } from "../../policies/agent/settings.ts";
import type { Courier } from "../../policies/cycle/courier.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { Task } from "../../policies/handoff/entries.ts";
import type { SizeOf } from "../../policies/handoff/parts.ts";
import type { Files, System } from "../system/system.ts";
import type { JsonObject } from "../system/text.ts";
import type { TranscriptFormat } from "./transcript-format.ts";

/** The agent that a call comes from. */
export interface Caller {
  process: ProcessIdentity;
  project: string;
  sessionId: string;
}

/** One hook call, in terms that every kind shares. */
export interface HookCall extends Omit<Caller, "sessionId"> {
  report: Report;
  /** The size at which the agent would compact by itself, where this call tells. It reads the agent's settings. */
  compactsAt(measurement: Measurement | null): number | null;
  input(): Input;
  /** Why the pane in the hook's environment may not be this session's, and what to do about it. */
  noPaneReason?: string | undefined;
}

export interface Reading extends Measurement {
  /** The end of the measured response's text, if it ended a turn. */
  finalText: string | null;
}

export interface HookRegistration {
  event: string;
  /** Which part of a handoff this hook delivers, if not the first. */
  part?: number;
  /** Where it has to be shorter than usual. */
  timeoutSeconds?: number;
  /** Release 0.1 did not install it, and rotation works without it. */
  isOptional?: boolean;
}

/** All that differs between agent programs outside the screen. */
export interface AgentKind {
  readonly name: string;
  readonly title: string;
  /** The oldest release whose hooks say enough. `name` is its command. */
  readonly oldestVersion: string;
  home(environment: Environment): string;

  /** The JSON file in `home` that registers hooks. */
  readonly hooksFile: string;
  readonly hooks: readonly HookRegistration[];
  /** The TOML file in `home` that registers MCP servers, where our mod does not bring ours. */
  readonly serversFile?: string;
  /** What a person does next. */
  readonly afterInstall: string;
  /** Null for a call that is not about an interactive session's main conversation. */
  readCall(payload: JsonObject, system: System): HookCall | null;
  renderAnswer(payload: JsonObject, answer: HookAnswer): object;
  /** Measures text in the unit of the agent's limit on what a hook may inject. */
  readonly sizeOf: SizeOf;

  /** Where its transcripts are, in `home`. */
  readonly transcriptFolders: readonly string[];
  /** The session's transcript, where a session can begin before any hook names that. */
  findTranscript?(files: Files, agent: Agent): string | null;
  readTokens(files: Files, transcriptPath: string): Reading | null;
  /** How long the turn's last response can take to reach the transcript after Stop. */
  readonly transcriptLagMs: number;

  /** The ways in which it can be rotated, the best first. */
  readonly couriers: readonly Courier[];
  /** Where it can run our mod. */
  readonly mod?: {
    /** The mod's folder, in `home`. */
    folder: string;
    oldestVersion: string;
    /** The agent whose mod has started this process. Null if it is not an interactive one. */
    caller(system: System): Omit<Caller, "sessionId"> | null;
    /** Where that agent would compact by itself. */
    compactsAt(system: System, caller: Omit<Caller, "sessionId">, limits: Limits): number;
    /** The setting that keeps a person's mod from loading in this folder, and its file. */
    blockedBy(system: System, project: string | null): string | null;
  };
  readonly transcript: TranscriptFormat;
  /** Where the agent keeps more of its open tasks than its transcript says. */
  readTasks?(files: Files, home: string, sessionId: string): Task[];
  /** The open goal, with nothing masked. */
  readGoalText?(files: Files, transcriptPath: string): string | null;
  /** Where a goal keeps the agent at work, and a reset would end it. */
  readGoal?(files: Files, transcriptPath: string, known: GoalReading | null): GoalReading | null;
  /** The words of the command that opens an ended session again. */
  reopenCommand(sessionId: string): string[];
  resetCommand(agent: Agent): string;
  evidence(files: Files, agent: Agent): Evidence;
  /** A file that changes when the agent moves to another session, if it keeps one. */
  sessionFile?(agent: Agent): string;
  /** How long the start hook gets to prove a reset before `evidence` is taken as proof. */
  readonly hookGraceMs: number;

  /** Why no hook of ours would run in this folder, if a setting says so. */
  hooksBlockedBy(system: System, project: string | null): string | null;
  /** Registered scripts that do our job. */
  otherRotators(files: Files, home: string, project: string | null): string[];
  /** Variables that the agent's own settings give to every session. */
  configuredVariables(files: Files, home: string): Variables;
  /** What `doctor` checks for this kind alone. */
  checkUp(system: System, settings: Settings, project: string): Finding[] | Promise<Finding[]>;
}

export interface Finding {
  status: "ok" | "warning" | "failure";
  text: string;
  /** What to do, for all but `ok`. */
  fix?: string;
}
