import type { Standstill } from "../model/facts.ts";
import type { WaitCode } from "./wait-reasons.ts";

/** The alerts that are neither a wait of a rotation nor a standstill. */
export const EVENT_ALERTS = {
  loop: {
    reason: "one call has failed the same way, or given the same result, many times in a row",
    advice: "Look at the pane, or run `herd-resume stop PANE`",
  },
  outage: { reason: "the API has failed for wait_timeout, and is still tried", advice: "Nothing" },
  "usage-limit": { reason: "a usage limit has stopped the work, which goes on at the time given", advice: "Nothing" },
  unpriced: {
    reason: "a budget cannot count a model with no price",
    advice: "Give it one under [prices] in the config",
  },
  test: { reason: "`doctor --notify` has sent it", advice: "Nothing" },
  "wrong-pane": {
    reason: "the agent is not in the pane that its variables name, so nothing is typed",
    advice: "Start it again from that pane's own shell",
  },
  "compacted-first": {
    reason: "the agent compacted by itself before it was rotated",
    advice: "Nothing if the alert gives a new threshold. Else give the agent a larger window",
  },
  "memo-undelivered": {
    reason: "no hook handed the memo to the new context",
    advice: "Tell the agent to read the file that the alert names",
  },
  "resume-failed": {
    reason: "the first request after a rotation failed",
    advice: "Send a prompt once the error is over",
  },
  "text-left": { reason: "text that we typed may be left in the input box", advice: "Delete that text" },
  "bad-config": { reason: "the config file cannot be read", advice: "Correct the line that the alert names" },
  "bad-setting": { reason: "a variable has a value that is not allowed", advice: "Correct or unset it" },
  "state-damaged": { reason: "a damaged state file was set aside. Memos are not affected", advice: "Nothing" },
  "state-lost": {
    reason: "the state folder was deleted during its rotation",
    advice: "Look at the pane, and send a prompt if it stands still",
  },
  "internal-error": {
    reason: "a task of the supervisor failed, and is tried again",
    advice: "If it repeats, run `herd-resume doctor` and report it",
  },
} as const;

/** What an agent that has never reported can wait for. */
export const UNHOOKED_ALERTS = {
  "trust-prompt": { reason: "stuck at the trust prompt", advice: "Answer it in the pane; herd-resume never does" },
  "no-hooks": { reason: "it works, but none of our hooks runs", advice: "Run `herd-resume doctor`" },
} as const;

export type AlertCode = WaitCode | Standstill["code"] | keyof typeof EVENT_ALERTS | keyof typeof UNHOOKED_ALERTS;
