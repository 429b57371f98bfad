interface WaitRule {
  /**
   * Each wait has a deadline, unless it is `chosen`: a person asked for it, or the agent has nothing to do.
   * `now`: it is a fault from the start. `obstacle`: once the pane has stood in the way for `wait_timeout`.
   * `silence`: once no hook has run for that long. `question`: once it has lasted that long.
   * `brief`: it ends by itself, and alerts if it has long outlasted that.
   */
  alert: "chosen" | "now" | "obstacle" | "silence" | "question" | "brief";
  reason: string;
  advice: string;
}

const ROTATE = "Send a prompt, or run `herd-resume rotate`";

/** Every reason for which a rotation can wait. */
export const WAITS = {
  "not-due": {
    alert: "chosen",
    reason: "under its threshold",
    advice: "Nothing: it rotates at its threshold. `herd-resume rotate` does so now",
  },
  reopened: {
    alert: "chosen",
    reason: "an earlier conversation was opened, and is left alone until its next prompt",
    advice: ROTATE,
  },
  "cache-warm": {
    alert: "brief",
    reason: "its memo is saved, and it rotates when its cache ends",
    advice: "Nothing. A prompt before then keeps the context as it is",
  },
  "memo-wanted": { alert: "brief", reason: "no fresh memo yet", advice: "Nothing" },
  "endless-turn": {
    alert: "now",
    reason: "the turn went on after each of 3 memos, as under /goal or a Stop hook that blocks",
    advice: "End the goal or switch that hook off, then run `herd-resume rotate`",
  },
  "measuring-only": {
    alert: "chosen",
    reason: "only measuring while other scripts are registered",
    advice: "Unregister them; `herd-resume doctor` gives the command",
  },
  "opted-out": {
    alert: "chosen",
    reason: "opted out of rotation",
    advice: "Clear it yourself, or remove `auto_resume = false` or the variable that says so",
  },
  skipped: {
    alert: "chosen",
    reason: "skipped until its next /clear",
    advice: "Run `herd-resume unskip PANE`, or type /clear yourself",
  },
  paused: { alert: "chosen", reason: "paused", advice: "Run `herd-resume unpause PANE`" },
  stopped: { alert: "chosen", reason: "stopped", advice: "Run `herd-resume continue PANE`, or send a prompt" },
  "no-pane": { alert: "chosen", reason: "not in a pane", advice: "Type /clear yourself once the memo is saved" },
  "no-supervisor": { alert: "chosen", reason: "no supervisor is running", advice: "Run `herd-resume watch`" },
  "broken-config": {
    alert: "chosen",
    reason: "the config file cannot be read",
    advice: "Fix it; `herd-resume doctor` names the fault",
  },
  "needs-answer": {
    alert: "question",
    reason: "the memo says next: wait, so it needs your answer",
    advice: "Answer the agent",
  },
  subagents: {
    alert: "brief",
    reason: "background subagents are running",
    advice: "Nothing: it goes ahead after wait_timeout",
  },
  quiet: {
    alert: "brief",
    reason: "quiet period, as a person may be reading",
    advice: "Nothing, or `herd-resume skip` to keep the context",
  },
  "memo-settling": { alert: "brief", reason: "the memo or transcript has just changed", advice: "Nothing" },
  typing: { alert: "brief", reason: "waiting for proof of what we typed", advice: "Nothing" },
  "write-in-doubt": {
    alert: "obstacle",
    reason: "our last keys may still arrive",
    advice: "Check that the pane's host answers",
  },
  "starts-too-large": {
    alert: "now",
    reason: "loop guard: this context started within 40k of the threshold",
    advice: "Raise the threshold",
  },
  "too-frequent": {
    alert: "now",
    reason: "loop guard: max_rotations reached in 15 minutes",
    advice: "Raise the threshold or max_rotations",
  },
  "memo-folder": {
    alert: "now",
    reason: "the memo folder cannot be written, so it works on and is not rotated",
    advice: "Make that a folder that you can write to",
  },
  "no-count": {
    alert: "now",
    reason: "it works, but its size cannot be read, so it is not rotated",
    advice: "Remove that cause, or run `herd-resume rotate` when you want a rotation",
  },
  "cannot-type": {
    alert: "now",
    reason: "its work could not be started again, so it is not stopped",
    advice: "Change that, or type /clear yourself once a memo is saved",
  },
  stalled: { alert: "obstacle", reason: "the agent's process is stopped", advice: "Continue it, as with `fg`" },
  "no-memo": {
    alert: "now",
    reason: "no memo after 3 asks",
    advice: "Write one at the memo path, or run `herd-resume rotate`",
  },
  "api-error": { alert: "now", reason: "the turn ended in an API error", advice: ROTATE },
  "keys-mixed": {
    alert: "now",
    reason: "a person's keys mixed with ours, so Enter was not pressed",
    advice: "Empty the box; nothing was erased",
  },
  "enter-ignored": {
    alert: "now",
    reason: "Enter was not accepted",
    advice: "Press Enter in the pane; the memo is kept",
  },
  "no-effect": {
    alert: "now",
    reason: "what we typed had no effect in 3 tries",
    advice: "Type it yourself; the memo is kept",
  },
  "turn-running": { alert: "silence", reason: "the turn has not ended", advice: "Look at the pane" },
  interrupted: { alert: "silence", reason: "the turn was interrupted", advice: ROTATE },
  "first-response": { alert: "silence", reason: "resumed, waiting for the first response", advice: "Look at the pane" },
  unreported: {
    alert: "obstacle",
    reason: "the agent did something that no hook reported",
    advice: "Run `herd-resume doctor`, then send a prompt",
  },
  working: { alert: "obstacle", reason: "the agent is working", advice: "Look at the pane" },
  draft: { alert: "obstacle", reason: "a draft is in the input box", advice: "Send or delete the draft" },
  blocked: { alert: "obstacle", reason: "blocked by a dialog", advice: "Answer the dialog" },
  "unknown-screen": { alert: "obstacle", reason: "the input box is not showing", advice: "Go back to the prompt" },
  "at-risk": {
    alert: "obstacle",
    reason: "a reset would disturb something",
    advice: "Finish with it, or clear by hand",
  },
  "other-process": {
    alert: "obstacle",
    reason: "another process holds the pane",
    advice: "Bring the agent to the foreground, or clear by hand",
  },
  "host-trouble": { alert: "obstacle", reason: "the pane cannot be reached", advice: "Check that its host is running" },
  "dry-run": { alert: "chosen", reason: "a dry run is watching", advice: "End `herd-resume watch --dry-run`" },
  "mod-unavailable": {
    alert: "now",
    reason: "it cannot be rotated in place",
    advice: 'Run `herd-resume doctor`, or set method = "auto" so that /clear takes over',
  },
  "mod-failed": {
    alert: "now",
    reason: "a rotation in place failed, and left the conversation as it was",
    advice: "It is tried again. `herd-resume rotate` does so now",
  },
  "memo-retry": {
    alert: "brief",
    reason: "the API did not answer the fork, so the memo is asked for again",
    advice: "Nothing",
  },
  "first-request": { alert: "chosen", reason: "it rotates after its next request", advice: "Nothing" },
  "just-replaced": {
    alert: "obstacle",
    reason: "its context was replaced only a few requests ago",
    advice: "Nothing, unless the pane shows a dialog",
  },
  "turn-end": {
    alert: "obstacle",
    reason: "it can be rotated only when its turn ends",
    advice: "Switch auto-compaction on, or end the turn",
  },
  checkpoint: { alert: "obstacle", reason: "the checkpoint comes before the memo", advice: "Look at the pane" },
  "command-running": {
    alert: "obstacle",
    reason: "it is compacted as soon as no command is running",
    advice: "Nothing, unless the pane shows a dialog",
  },
  summarising: { alert: "brief", reason: "it is writing its own summary", advice: "Nothing" },
  forking: { alert: "brief", reason: "a fork is writing the memo", advice: "Nothing" },
  "next-gap": {
    alert: "obstacle",
    reason: "the memo is saved, and the swap comes before the next request",
    advice: "Nothing, unless the pane shows a dialog",
  },
} as const satisfies Record<string, WaitRule>;

export type WaitCode = keyof typeof WAITS;
