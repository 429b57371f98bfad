import type { Row } from "../../../pane-io/ansi.ts";
import { bottomRows, hintsIn } from "../../../policies/screens/rows.ts";
import { type Verdict, verdict } from "../../../policies/screens/verdict.ts";
import { type Composer, findComposer } from "./screen-composer.ts";

/** The last row of a dialog, a picker or a question says which key answers it. */
const ANSWER_KEY =
  /^(press )?(enter|esc) (to )?(confirm|continue|select|submit|cancel|back|skip|go back|quit|accept|save)\b/;
/** Footers that take the keys while the composer still shows. */
const KEYS_ELSEWHERE = /^(reverse-i-search|(forward-)?i-search|search:|find:|side (from|conversation))/;

/** What `/clear` would end, by the footer's word for it. */
const LOST_WITH_SESSION: readonly [RegExp, string][] = [
  [/^plan mode\b/, "Plan mode"],
  [/^(pursuing goal|goal (paused|blocked|stalled|unmet|hit))\b/, "a goal"],
];

export function classifyCodex(rows: readonly Row[]): Verdict {
  const lastHints = hintsIn(bottomRows(rows, 1));
  const composer = findComposer(rows);
  // A picker marks its choice as the composer marks its input.
  const hasChoices =
    /^\d+\. /.test(composer?.draft ?? "") &&
    /\n\d+\. /.test(composer?.draft ?? "") &&
    !composer?.footer[0]?.text.startsWith("─");
  if (lastHints.some((hint) => ANSWER_KEY.test(hint)) || hasChoices) {
    const asksForTrust = bottomRows(rows, 14).some((row) =>
      /^ {2}(Trust this folder\?|Do you trust the contents)/.test(row.text),
    );
    return asksForTrust ? verdict("trust-prompt", "trust-dialog", null) : verdict("blocked", "dialog", null);
  }
  if (!composer) return verdict("unknown", "no-box", null);
  if (composer.footer.some((row) => row.text.includes("│"))) return verdict("unknown", "split-view", null);
  if (hintsIn(composer.footer).some((hint) => KEYS_ELSEWHERE.test(hint)))
    return verdict("unknown", "footer-has-keys", null);

  const draft = composer.mark.text === "!" ? `!${composer.draft.trim()}` : composer.draft;
  const status = statusRows(composer);
  const atRisk = atRiskIn(composer, status);
  const work = status.findLast(showsWork);
  if (work)
    return {
      ...verdict("working", "spinner", draft, atRisk),
      retry: /Reconnecting[^(]{0,40}/.exec(work.text)?.[0].trim(),
    };
  return verdict("idle", draft === "" ? "placeholder" : "typed-text", draft, atRisk);
}

/** Queued messages and a tip can stand between the status row and the composer. */
function statusRows({ above }: Composer): Row[] {
  return bottomRows(above, 12);
}

/** An answer starts with a bullet too, but only the status row dims its timer. A narrow pane cuts that short. */
function showsWork(row: Row): boolean {
  const timer = /\(\d+[hms][\d hms]*(•|…|\)$|$)/.exec(row.text.trimEnd());
  const isTimed =
    timer !== null && /^\S/.test(row.text) && row.cells()[[...row.text.slice(0, timer.index)].length]?.dim === true;
  return (
    isTimed ||
    /^\S.*\(\d[^()]* to interrupt\)( ·.*|\s*)$/.test(row.text.slice(0, 1000)) ||
    /^• (Queued (follow-up|message)|Messages to be submitted)/.test(row.text)
  );
}

function atRiskIn({ footer }: Composer, status: readonly Row[]): string | null {
  const hints = hintsIn(footer);
  const lost = LOST_WITH_SESSION.filter(([sign]) => hints.some((hint) => sign.test(hint))).map(([, what]) => what);
  const hasTerminals = hintsIn(status.slice(-4)).some((hint) => /^\d+ background terminal/.test(hint));
  return [...(hasTerminals ? ["background terminals"] : []), ...lost].join(", ") || null;
}
