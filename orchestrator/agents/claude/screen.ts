import type { Row } from "../../../pane-io/ansi.ts";
import { clip } from "../../../policies/format.ts";
import { bottomRows, hintsIn, isBlank, isFaint } from "../../../policies/screens/rows.ts";
import { type ScreenState, type Verdict, verdict } from "../../../policies/screens/verdict.ts";
import { type Box, findBox } from "./screen-box.ts";

interface Rule<Subject> {
  id: string;
  state: ScreenState;
  matches(subject: Subject): boolean;
}

/** Rules for a screen with no input box. They only name the reason: none of them is safe. */
const WITHOUT_BOX: readonly Rule<readonly Row[]>[] = [
  { id: "trust-dialog", state: "trust-prompt", matches: asksForTrust },
  { id: "other-view", state: "unknown", matches: showsOtherView },
  { id: "dialog", state: "blocked", matches: awaitsAnswer },
];

/** A box is on screen, but keys would go elsewhere. */
const NOT_THE_PROMPT: readonly Rule<Box>[] = [
  { id: "shell-mode", state: "unknown", matches: (box) => box.mark?.text === "!" },
  { id: "other-box", state: "unknown", matches: (box) => !isMainPrompt(box) },
  { id: "text-below-box", state: "unknown", matches: (box) => box.footer.some((row) => /^\S/.test(row.text)) },
  { id: "footer-has-keys", state: "unknown", matches: footerHasKeys },
  { id: "subagent-view", state: "unknown", matches: addressesSubagent },
];

const WORKING: readonly Rule<Box>[] = [
  { id: "interrupt-hint", state: "working", matches: (box) => hintsIn(box.footer).some(offersInterrupt) },
  { id: "faint-prompt-mark", state: "working", matches: (box) => !box.scrolled && !!box.mark && isFaint(box.mark) },
  { id: "spinner", state: "working", matches: showsSpinner },
  { id: "queued-messages", state: "working", matches: (box) => /queued message/i.test(box.ghost) },
];

export function classifyClaude(rows: readonly Row[]): Verdict {
  const box = findBox(rows);
  const elsewhere = box && NOT_THE_PROMPT.find((rule) => rule.matches(box));
  if (!box || elsewhere) {
    // A dialog is framed by rules too, and may have been taken for some other box.
    const dialog = !box || elsewhere?.id === "other-box" ? WITHOUT_BOX.find((rule) => rule.matches(rows)) : undefined;
    const rule = dialog ?? elsewhere;
    return verdict(rule?.state ?? "unknown", rule?.id ?? "no-box", null);
  }

  // An attachment is input however it is styled, and a scrolled box has rows that are not shown.
  const hidden = /^\[(Pasted|Image|\.\.\.)/.test(box.ghost) ? box.ghost : box.scrolled ? "\n" : "";
  const draft = box.draft || hidden;
  const stashed = hintsIn([...box.above.slice(-2), ...box.footer]).some((hint) => /^(draft |› ?)stashed/.test(hint));
  const working = WORKING.find((rule) => rule.matches(box));
  const idleRule = draft !== "" ? "typed-text" : box.ghost !== "" ? "ghost-text" : "empty-box";
  const found = verdict(working?.state ?? "idle", working?.id ?? idleRule, draft, stashed ? "a stashed draft" : null);
  return { ...found, room: box.room, retry: working && retryIn(box) };
}

function isMainPrompt(box: Box): boolean {
  if (box.scrolled) return true;
  if (box.mark?.text !== "❯" && box.mark?.text !== ">") return false;
  // Without the main prompt's spacing, its footer has to vouch for it.
  const hasMainFooter = hintsIn(box.footer).some((hint) => /^(\? for shortcuts|[⏸⏵])/.test(hint));
  return box.hasPromptSpacing || (hasMainFooter && !/new session/.test(box.ghost));
}

function footerHasKeys(box: Box): boolean {
  const takesKeys =
    /^((enter|space|return) to |esc to (cancel|close|return|go back)|↑\/?↓ to |(search|no matching) prompts?)/;
  if (hintsIn(box.footer).some((hint) => takesKeys.test(hint))) return true;
  // With the cursor gone from the box, a highlighted item in the mode row is what has the focus.
  const modeRows = box.footer.filter((row) => /[⏸⏵]|\d+ (shell|background|local agent|bash)/.test(row.text));
  return !box.hasCursor && modeRows.some((row) => row.cells().some((cell) => cell.inverse && !isBlank(cell.text)));
}

/** In the footer's list of agents, the filled dot marks the one that the box writes to. */
function addressesSubagent(box: Box): boolean {
  return /^Message @/.test(box.ghost) || box.footer.some((row) => /^\s*◯ main\b/.test(row.text));
}

function offersInterrupt(hint: string): boolean {
  return /^(esc|ctrl\+c) to int/.test(hint);
}

/** The spinner is the last unindented row above the box. Once the turn ends, that row gives its duration instead. */
function showsSpinner(box: Box): boolean {
  const row = spinnerRow(box);
  const text = row?.text ?? "";
  if (row && text.startsWith("● ")) return isStillSpinner(row);
  if (!/^[·✢✳✶✻✽*∗] /.test(text) || /^. (\S+ for \d|Waiting for \d)/.test(text)) return false;
  return /…|\.\.\.|to interrupt|retrying/i.test(text);
}

function spinnerRow({ above }: Box): Row | undefined {
  return above.findLast((row) => /^\S/.test(row.text));
}

/** With reduced motion it has the bullet of an answer. Unlike an answer, its words have the bullet's colour. */
function isStillSpinner(row: Row): boolean {
  const [bullet, , first] = row.cells();
  const isOneColour = first?.foreground != null && String(first.foreground) === String(bullet?.foreground);
  return /^● \S+…( \(.*)?\s*$/.test(row.text) || (isOneColour && /…|\.\.\.|retrying/i.test(row.text));
}

function retryIn(box: Box): string | undefined {
  const rows = box.above.slice(Math.max(0, box.above.lastIndexOf(spinnerRow(box) as Row)));
  const text = rows.find((row) => /retrying in|attempt \d+\/\d+/i.test(row.text))?.text;
  return text && clip(text.replace(/^\W+/, "").trim(), 160);
}

function asksForTrust(rows: readonly Row[]): boolean {
  const trust = /trust this folder|trust the files in this folder|one you trust\?/i;
  const bottom = bottomRows(rows, 25).map((row) => row.text);
  const dialog = bottom.slice(
    Math.max(
      0,
      bottom.findLastIndex((text) => /^[─╭]/.test(text)),
    ),
  );
  return awaitsAnswer(rows) && dialog.some((text) => trust.test(text)) && dialog.some((text) => /No, exit/i.test(text));
}

function showsOtherView(rows: readonly Row[]): boolean {
  return hintsIn(bottomRows(rows, 2)).some((hint) =>
    /^(showing detailed transcript|enter to (return|use)$)/.test(hint),
  );
}

function awaitsAnswer(rows: readonly Row[]): boolean {
  const answerKey = /^(press )?(esc to (cancel|decline|exit|reject)|enter to (confirm|select|continue))/;
  return (
    hintsIn(bottomRows(rows, 4)).some((hint) => answerKey.test(hint)) ||
    bottomRows(rows, 10).some((row) => /^[\s│]+❯ \d+\. /.test(row.text))
  );
}
