import { WAITS } from "../../policies/cycle/wait-reasons.ts";

const OUTSIDE_WAITS = [
  "trust-prompt",
  "no-hooks",
  "wrong-pane",
  "retrying",
  "no-progress",
  "loop",
  "cut-off",
  "stopped",
  "outage",
  "usage-limit",
  "over-budget",
  "unpriced",
  "compacted-first",
  "state-lost",
  "memo-undelivered",
  "resume-failed",
  "text-left",
  "agent-gone",
  "bad-config",
  "bad-setting",
  "state-damaged",
  "internal-error",
];

export const ALERT_CODES: readonly string[] = [
  ...Object.entries(WAITS).flatMap(([code, { alert }]) => (alert === "chosen" ? [] : code)),
  ...OUTSIDE_WAITS,
];
