import type { Agent } from "../../../policies/cycle/state.ts";
import type { FlagTable } from "../../../policies/model/launch.ts";
import type { WorkOrders } from "../../../policies/model/mod-protocol.ts";
import type { Settings } from "../../../policies/model/settings.ts";
import type { ScreenRules } from "../../../policies/screens/verdict.ts";
import type { System } from "../../platform/system.ts";
import type { JsonObject } from "../../platform/text.ts";
import type { FileChange } from "../../platform/user-file.ts";
import type { ContextFormat } from "./context.ts";
import type { Finding } from "./findings.ts";
import type { AgentKind } from "./kind.ts";
import type { UsageFormat } from "./usage.ts";

/** An agent program, as commands and the supervisor need it. No hook loads this. */
export interface Tooling {
  readonly kind: AgentKind;
  /** The oldest release that says enough. */
  readonly oldestVersion: string;
  /** Changes nothing in a dry run. Throws a UserError if it cannot be done. */
  install(system: System, options: InstallOptions): Promise<Step[]>;
  uninstall(system: System, isDryRun: boolean): Step[];
  /** How what is installed compares with what this release would install. */
  standing(system: System): "absent" | "outdated" | "current";
  readonly usage: UsageFormat;
  readonly context: ContextFormat;
  readonly relaunch: Relaunch;

  /** Its own options of `install`, by their flags. */
  readonly installFlags?: Readonly<Record<string, string>>;
  /** Needed where we type into it. */
  readonly screen?: ScreenRules;
  /** Why nothing of ours would run in this folder, if a setting says so. */
  blockedBy?(system: System, project: string | null): string | null;
  /** What to tell a person while these rivals are set up. */
  rivalAdvice?(rivals: readonly string[]): string;
  /** What `doctor` checks for this kind alone. */
  checkUp?(system: System, setUp: SetUp): Promise<Finding[]>;
  /** Reads the JSON that it gives a status line's command. */
  readStatusLine?(system: System, payload: JsonObject): StatusLineCall;
  /** Has its shared server compact a session, and starts the turn again that this has cut. */
  compact?(system: System, agent: Agent, progress: CompactionProgress): Promise<void>;
  /** Has its shared server start a turn, or end one. It is asked to stop again and again, until the turn is over. */
  steer?(system: System, agent: Agent, errand: NonNullable<WorkOrders["errand"]>): Promise<void>;
}

/** How it is started again, beside `reopenCommand`. */
export interface Relaunch {
  readonly flags: FlagTable;
  /** The words between its flags and a first prompt. */
  readonly beforePrompt: readonly string[];
  /** Its flags, less what a person has taken back since its start. */
  asLastSet?(system: System, agent: Agent, flags: readonly string[]): string[];
}

/** With the values of `installFlags`, in camel case. */
export type InstallOptions = { dryRun?: boolean } & Readonly<Record<string, unknown>>;

/** Something that `install` or `uninstall` has to say. A change is shown as a diff in a dry run. */
export type Step = string | (FileChange & { done: string; unchanged?: string });

export interface SetUp {
  version: string | undefined;
  settings: Settings;
  /** This one first, then those of its agents. */
  folders: readonly string[];
}

export interface StatusLineCall {
  pid: number | null;
  sessionId: string;
  project: string | null;
  tokens: number | null;
  compactsAt(): number | null;
}

export interface CompactionProgress {
  /** Asked at the last moment. */
  mayBegin(): boolean;
  /** `goesOn`: a turn was cut for it. */
  ended(goesOn: boolean): void;
}
