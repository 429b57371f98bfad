import type { Entry } from "../entries.ts";
import { weightAt } from "../ledger/tally.ts";
import { inline } from "../quoting.ts";
import type { Secrets } from "../secrets.ts";
import { type Ending, type Finding, findingsOf, type Outcome } from "./outcomes.ts";
import { checkOf } from "./runners.ts";
import { resolved, type Step, stepsOf } from "./shell.ts";

/** A command in a folder, as it last went. */
export interface CommandResult {
  command: string;
  folder: string | null;
  outcome: Outcome;
  /** What it said of its failure. */
  lines: string[];
  runs: number;
  /** Files have changed since. */
  stale: boolean;
}

export interface ScoredResult extends CommandResult {
  /** A test, a build or a linter. */
  isCheck: boolean;
  score: number;
}

interface Run {
  command: string;
  folder: string | null;
  ending: Ending | null;
}

/** Older ones would add next to nothing to any score. */
const RUNS_READ_MAX = 200;
const COMMAND_LENGTH_MAX = 200;
const LINE_LENGTH_MAX = 140;
/** Steps that look around, or that any agent knows. What they name is tallied all the same. */
const ROUTINE =
  /^(?:ls|cat|head|tail|pwd|wc|sed|nl|mkdir|rm|cp|mv|touch|chmod|which|read|\w+=\S* read|\w+=\$\(.*\)$|do|done|then|else|fi|for|esac|\}|git (?:-C \S+ )?(?:status|diff|log|add|branch|stash))(?:\s|$)/;
/** These are told only where they have failed. */
const ROUTINE_UNLESS_FAILED = /^git (?:-C \S+ )?(?:commit|push)\b/;
/** A search is seldom run again, and fails by finding nothing. */
const SEARCH = /^(?:grep|rg|find|fd|awk|git (?:show|grep|blame))\s/;
const WEIGHTS = { check: 1.5, other: 0.6, search: 0.1 };
const CHANGES_FILES =
  /^(?:(?:sed|perl)\b.* -\w*i|(?:rm|mv|cp|patch|touch|tee|apply_patch)\s|git (?:-C \S+ )?(?:checkout|switch|merge|rebase|pull|reset|restore|revert|stash|apply|am|cherry-pick|clean|rm|mv)\b|(?:python3?|node|ruby) (?:- )?<<)|\b(?:fmt|format|generate|tidy)\b(?!.*--check)| --(?:write|fix)\b|^\w*(?:fmt|imports)\b.* -w\b|^(?:npm|pnpm|yarn|cargo|go) (?:install|add|get|update|remove)\b/;
const WRITES_FILE = /\b(?:cat|echo|printf)\b[^\n|;&]*?(?<!\d)>>? *["']?(?!\/dev\/|\/tmp\/|&)[\w./~$]/;
/** Nothing is built from these. */
const SCRATCH = /^\/(?:private\/)?tmp\/[^/]+$|\/\.\w+\/(?:plans|projects)\//;

/** The latest first. */
export function resultsOf(entries: readonly Entry[], secrets: Secrets): ScoredResult[] {
  const results: ScoredResult[] = [];
  const byStep = new Map<string, ScoredResult>();
  const keyOf = ({ folder, text }: Step): string => `${folder} ${text}`;
  let [hasChanged, age, runsRead] = [false, 0, 0];
  for (const event of eventsOf(entries).reverse()) {
    age += 1;
    hasChanged ||= event === "change";
    if (typeof event === "string") continue;
    if (++runsRead > RUNS_READ_MAX) break;
    const all = stepsOf(secrets.mask(event.command), event.folder);
    const lastChange = all.findLastIndex(({ text }) => CHANGES_FILES.test(text));
    const findings = findingsOf(all, event.ending).flatMap((finding) => toldOf(finding) ?? []);
    const placeOf = ({ steps }: Finding): number => all.findLastIndex((step) => steps.includes(step));
    for (const finding of findings.sort((one, other) => placeOf(other) - placeOf(one))) {
      const { steps, outcome, lines } = finding;
      const kind = kindOf(steps);
      const score = weightAt(age) * WEIGHTS[kind];
      const later = steps.map((step) => byStep.get(keyOf(step)));
      for (const result of new Set(later))
        if (result) Object.assign(result, { runs: result.runs + 1, score: result.score + score });
      // A failure that a later try of the same command has mended, though with other arguments.
      const isMended =
        kind === "other" &&
        outcome === "failed" &&
        results.some((one) => one.outcome === "passed" && verbOf(one.command) === verbOf(steps[0]?.text));
      if (later.every(Boolean) || isMended) continue;
      const result: ScoredResult = {
        command: steps.map(({ text }) => inline(text, COMMAND_LENGTH_MAX)).join(" && "),
        folder: steps.at(-1)?.folder ?? null,
        outcome,
        lines: lines.map((line) => inline(secrets.mask(line), LINE_LENGTH_MAX)),
        ...{ runs: 1, stale: hasChanged || lastChange > placeOf(finding), isCheck: kind === "check", score },
      };
      results.push(result);
      for (const step of steps) if (!byStep.has(keyOf(step))) byStep.set(keyOf(step), result);
    }
    hasChanged ||= lastChange >= 0 || WRITES_FILE.test(event.command);
  }
  return results;
}

function verbOf(command = ""): string {
  return command.split(" ", 3).join(" ");
}

function kindOf(steps: readonly Step[]): keyof typeof WEIGHTS {
  if (steps.some(({ text }) => checkOf(text))) return "check";
  return steps.every(({ text }) => SEARCH.test(text)) ? "search" : "other";
}

/** Without its routine steps. If one of those may be what has failed, nothing is known of the others. */
function toldOf(finding: Finding): Finding | null {
  const steps = finding.steps.filter(({ text }) => isWorthTelling(text, finding.outcome));
  if (steps.length === 0) return null;
  const kind = kindOf(steps);
  const isKnown = kind === "check" || (kind === "other" && steps.length === finding.steps.length);
  return isKnown ? { ...finding, steps } : { steps, outcome: "unknown", lines: [] };
}

function isWorthTelling(step: string, outcome: Outcome): boolean {
  if (ROUTINE.test(step) || step.length < 2) return false;
  if (outcome === "failed") return true;
  return (
    !ROUTINE_UNLESS_FAILED.test(step) &&
    !step.includes("<<") &&
    (step.length <= COMMAND_LENGTH_MAX || checkOf(step) !== null)
  );
}

/** Each tool call in order. A run stands where it began, as a file that changes while it runs may have been missed. */
function eventsOf(entries: readonly Entry[]): (Run | "change" | "other")[] {
  const failedCalls = new Set<string>();
  for (const entry of entries) if (entry.type === "result" && entry.failed) failedCalls.add(entry.callId);
  const events: (Run | "change" | "other")[] = [];
  const byCall = new Map<string, Run>();
  const ended = new Set<Run>();
  let place: string | null = null;
  for (const entry of entries) {
    if (entry.type === "work" && entry.change.type === "place") place = entry.change.folder;
    if (entry.type === "call" && entry.action.type === "command") {
      const { command, folder } = entry.action;
      const run: Run = { command, folder: folder === null ? place : resolved(place, folder), ending: null };
      byCall.set(entry.id, run);
      events.push(run);
    } else if (entry.type === "call") {
      const paths = entry.action.type === "change" && !failedCalls.has(entry.id) ? entry.action.paths : null;
      events.push(paths && (paths.length === 0 || !paths.every((path) => SCRATCH.test(path))) ? "change" : "other");
    } else if (entry.type === "result") {
      const run = byCall.get(entry.callId);
      if (run && !ended.has(run)) run.ending = entry;
    } else if (entry.type === "ran") {
      const isIt = (event: Run | string): event is Run =>
        typeof event !== "string" && !ended.has(event) && event.command === entry.command;
      const run = events.slice(-RUNS_READ_MAX).findLast(isIt) ?? { command: entry.command, folder: null, ending: null };
      if (!events.includes(run, -RUNS_READ_MAX)) events.push(run);
      ended.add(Object.assign(run, { folder: entry.folder ?? run.folder, ending: entry }));
    }
  }
  return events;
}
