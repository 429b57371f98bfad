import { inline } from "../quoting.ts";

const STEP_LENGTH_MAX = 200;
const RESULT_LENGTH_MAX = 70;
/** Steps that look around, or that any agent knows. What they name is tallied all the same. */
const ROUTINE =
  /^(?:cd|ls|cat|echo|printf|head|tail|sleep|pwd|wc|sed|nl|true|do|done|then|else|fi|for|if|while|#.*|git (?:-C \S+ )?(?:status|diff|log|add|commit|push|branch|stash))(?:\s|$)/;
const QUOTE_OR_OPERATOR = /"(?:[^"\\]|\\.)*"|'[^']*'|&&|\|\||[;\n]/g;
const VERDICT = /\b(?:fail\w*|error\w*|panic|pass\w*|ok|success\w*|issues?|warnings?)\b/i;

/** The steps of a command line that are worth running again, each without what only filters its output. */
export function stepsOf(line: string): string[] {
  const script = line.slice(0, 4000).replaceAll("\\\n", " ").split("<<", 1)[0] ?? "";
  return script
    .replace(QUOTE_OR_OPERATOR, (piece) => (/^["']/.test(piece) ? piece : "\0"))
    .split("\0")
    .map((step) => step.replace(/ (?:\| (?:head|tail|grep|cat|tee|wc|sort)\b|2>).*/s, "").trim())
    .filter((step) => step.length >= 4 && step.length <= STEP_LENGTH_MAX && !ROUTINE.test(step))
    .map((step) => inline(step, STEP_LENGTH_MAX));
}

/** A search is seldom run again, and what it prints is no verdict. */
export function isSearch(step: string): boolean {
  return /^(?:grep|rg|find|fd|awk|git (?:show|grep|blame))\s/.test(step);
}

/** After a pipe, or steps that do not depend on each other, success says nothing of the step. */
export function hidesFailure(line: string): boolean {
  return /[|;\n]/.test(line.replace(/"(?:[^"\\]|\\.)*"|'[^']*'/g, ""));
}

/** The line of an output that best says how it went: the last with a verdict, and for a failure else the last. */
export function verdictIn(output: string, failed: boolean): string {
  const lines = output
    .slice(-2000)
    .split("\n")
    .filter((line) => /\w/.test(line) && !/^Exit code \d+$/.test(line));
  const line = lines.slice(-6).findLast((candidate) => VERDICT.test(candidate)) ?? (failed ? lines.at(-1) : "");
  return inline(line ?? "", RESULT_LENGTH_MAX);
}

/** What `git commit` says that it made. */
export function commitsIn(command: string, output: string): { hash: string; subject: string }[] {
  if (!/\bgit\b.*\b(?:commit|cherry-pick|revert)\b/.test(command)) return [];
  const lines = output.matchAll(/^\[[^\]\n]{1,200} ([a-f\d]{7,40})\] (.+)/gm);
  return Array.from(lines, ([, hash = "", subject = ""]) => ({ hash, subject }));
}
