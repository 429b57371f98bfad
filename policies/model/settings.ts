import type { Recoverable } from "./attention.ts";
import type { Context } from "./facts.ts";
import type { Method } from "./methods.ts";

export type Language = "en" | "ja";

/** The variables that stand in for settings, by their names and as they were set. */
export type Variables = Readonly<Partial<Record<string, string>>>;

export const DEFAULT_THRESHOLD = 300_000;

/** What applies to one agent, after variables and project overrides. */
export interface Settings {
  /** Under "auto", the one for this agent as it was when these were made. */
  threshold: number;
  /** Under "auto". An event changes the context, and a threshold from before it would start a memo that is not due. */
  fitThreshold: ((context: Context) => number) | null;
  thresholdSource: string;
  method: Method | "auto";
  methodSource: string;
  waitTimeoutMs: number;
  quietPeriodMs: number;
  maxRotations: number;
  autostart: boolean;
  autoResume: boolean;
  resumePrompt: string | null;
  checkpoint: string | null;
  notifyCommand: string | null;
  notifyUrl: string | null;
  language: Language;
  /** Whether the person's words, the ledger and recall go with a memo. */
  ledger: boolean;
  /** Whether the early triggers are on. Null leaves that to the method. */
  early: boolean | null;
  standstillAlerts: boolean;
  recover: readonly Recoverable[];
}
