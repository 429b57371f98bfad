export type Language = "en" | "ja";

/** How a context is replaced. Each has its courier. */
export type Method = "in-place" | "clear";

export const VARIABLE_NAMES = [
  "CLAUDE_CHECKPOINT_TOKENS",
  "CLAUDE_AUTO_RESUME",
  "AUTO_RESUME_NOTIFY_CMD",
  "HERD_RESUME_METHOD",
] as const;

/** As they were set: unparsed. */
export type Variables = Partial<Record<(typeof VARIABLE_NAMES)[number], string>>;

/** What applies to one agent, after variables and project overrides. */
export interface Settings {
  threshold: number;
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
}
