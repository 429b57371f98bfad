export type Language = "en" | "ja";

export const VARIABLE_NAMES = ["CLAUDE_CHECKPOINT_TOKENS", "CLAUDE_AUTO_RESUME", "AUTO_RESUME_NOTIFY_CMD"] as const;

/** As they were set: unparsed. */
export type Variables = Partial<Record<(typeof VARIABLE_NAMES)[number], string>>;

/** What applies to one agent, after variables and project overrides. */
export interface Settings {
  threshold: number;
  thresholdSource: string;
  waitTimeoutMs: number;
  quietPeriodMs: number;
  maxRotations: number;
  autostart: boolean;
  autoResume: boolean;
  resumePrompt: string | null;
  checkpoint: string | null;
  notifyCommand: string | null;
  language: Language;
}

/** Why nothing may be typed into an agent. Memos are still asked for, saved and injected. */
export type Hold = "opted-out" | "skipped" | "paused" | "no-pane" | "no-supervisor" | "broken-config";

/** What surrounds an agent at one moment. */
export interface Situation {
  now: number;
  settings: Settings;
  hold: Hold | null;
  /** Registered scripts that do the same job. While there are any, we only measure. */
  rivals: string[];
  /** Settings that could not be read, each as a sentence. */
  problems: string[];
}
