// What has to have happened in a world for an alert to be true of it.

const TYPED = /^person-(types|submits|clears)|^enter-|^write-|^reply-lost|^slow-draw/;
const API = /api-/;
const HOOKS = /^(failed|slow)-|^hook-killed|^disk-full/;
const HOST = /^(read|write|reply)-|^herdr-restarts|^pane-|^wrong-status/;
const FROZEN = /^(agent|supervisor)-(stalls|stopped|suspended|killed)|^laptop-sleeps|^clock-/;
const DIALOG = /dialog|^wrong-status/;
const MOD = /^(mod|fork|compact|load|stub|trip|esc-in|auto-compaction|person-(rewinds|compacts))|-report$/;
const ESC = /^person-(presses-esc|stops)|^esc-in-command|^turn-halted/;
const EXIT = /^agent-(exits|crashes)|^herdr-restarts|^pane-id-reused/;
const HOLD = /^person-(pauses|skips|stops)/;
/** A turn, or a reply to it, has taken longer than `wait_timeout`. */
const LONG = [FROZEN, HOOKS, DIALOG, /^laptop|^turn-pushed|^person-sets-a-goal/];

const CAUSES = {
  draft: [TYPED, /compaction|^person-compacts|^esc-in/, EXIT, HOLD],
  "keys-mixed": [TYPED],
  "enter-ignored": [TYPED, HOOKS, FROZEN],
  "no-effect": [TYPED, HOOKS, FROZEN, DIALOG],
  // A supervisor that was killed around its paste cannot tell whether that was sent.
  "text-left": [HOLD, API, /compaction|^person-compacts/, /^supervisor-killed/],
  blocked: [DIALOG],
  "api-error": [API],
  outage: [API],
  "usage-limit": [/^api-limit/],
  "cut-off": [/^herdr-restarts|^agent-crashes/],
  stopped: [/^person-stops/],
  "no-progress": [FROZEN],
  "resume-failed": [API],
  "no-memo": [/^memo-refused|^disk-full/, HOOKS],
  "endless-turn": [/^turn-pushed|^person-sets-a-goal|^turn-starts-by-itself|^person-submits/],
  interrupted: [ESC, HOOKS, API],
  "agent-gone": [EXIT],
  stalled: [/^agent-stalls/],
  "other-process": [/^agent-suspended/, EXIT],
  "unknown-screen": [/^agent-suspended|dialog|^slow-draw/, EXIT],
  "host-trouble": [HOST],
  "write-in-doubt": [HOST, /^supervisor-killed/],
  unreported: [HOOKS, /^person-clears/, ESC, EXIT],
  "memo-undelivered": [HOOKS, ESC],
  "mod-unavailable": [MOD, FROZEN, HOOKS, EXIT],
  "mod-failed": [MOD, HOOKS],
  "turn-end": [/^auto-compaction|^trip-ignored|^mod-/],
  "compacted-first": [/compaction|^trip-/],
  "no-count": [HOOKS, /compact/, /^clock-/],
  "no-hooks": [HOOKS, EXIT],
  "internal-error": [/^disk-full/],
  "turn-running": LONG,
  "first-response": LONG,
  working: [...LONG, /^turn-starts-by-itself|^person-submits/],
  "next-gap": [...LONG, MOD],
  checkpoint: [...LONG, MOD],
  "just-replaced": LONG,
  // It ends by itself, and only the clock can make it seem to last.
  ...Object.fromEntries(
    ["memo-wanted", "forking", "typing", "quiet", "memo-settling", "memo-retry"].map((code) => [code, [FROZEN, MOD]]),
  ),
};

/** An agent's own memo asks for an answer, and its own growth trips the loop guard. */
const ALWAYS_POSSIBLE = ["needs-answer", "starts-too-large"];

/** Such a turn can come between our paste and our Enter, and leave our text in the box. */
const NEW_TURN = /^turn-starts-by-itself|^person-(sets-a-goal|submits|types|clears)/;

export function isTrueAlert({ code, message }, struck) {
  const faults = Object.keys(struck);
  const isOfOurText = /a turn began before our Enter|\(our own "/.test(message);
  return (
    (isOfOurText && faults.some((fault) => NEW_TURN.test(fault))) ||
    ALWAYS_POSSIBLE.includes(code) ||
    (CAUSES[code] ?? []).some((cause) => faults.some((fault) => cause.test(fault)))
  );
}
