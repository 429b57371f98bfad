import { WAITS } from "../../policies/cycle/wait-reasons.ts";

const OUTSIDE_WAITS = [
  "trust-prompt",
  "resume-failed",
  "text-left",
  "agent-gone",
  "bad-config",
  "bad-setting",
  "state-damaged",
  "internal-error",
];

export const ALERT_CODES: readonly string[] = [
  ...Object.entries(WAITS).flatMap(([code, { alert }]) => (alert === "never" ? [] : code)),
  ...OUTSIDE_WAITS,
];
