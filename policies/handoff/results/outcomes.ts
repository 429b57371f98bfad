import {
  checkedNothing,
  checkOf,
  failingLines,
  hasSeveralTasks,
  linesOf,
  namesFault,
  passedPackages,
  ranNoTests,
  saysFailed,
  saysPassed,
} from "./runners.ts";
import { mayFailInFilter, type Step } from "./shell.ts";

// A false "passed" is the worst that a handoff can say. So it takes a step's own exit code or its runner's summary,
// and nothing in the output that speaks against it.

export type Outcome = "passed" | "failed" | "unknown";

/** How a command line ended. */
export interface Ending {
  text: string;
  exitCode: number | null;
}

/** It is about several steps where the line does not tell which of them failed. */
export interface Finding {
  steps: Step[];
  outcome: Outcome;
  lines: string[];
}

const OUTPUT_READ_MAX = 200_000;
const WAS_CUT = /<persisted-output>|\b(?:lines|characters|tokens|output) truncated\b/i;
/** The rest of the line has not run, or has run somewhere else. */
const NO_SUCH_FOLDER = /\bcd:.*(?:no such file|can.t cd)/i;
/** These cannot be what failed, or what is asked about. */
const SETS_UP = /^(?:cd|pushd|popd|echo|printf|export|set|source|sleep|true|\w+=\S*$)(?:\s|$)/;

export function findingsOf(all: readonly Step[], ending: Ending | null): Finding[] {
  const steps = all.filter(({ text }) => text !== "" && !SETS_UP.test(text));
  const each = (some: readonly Step[], outcomeOf: (step: Step) => Outcome): Finding[] =>
    some.map((step) => ({ steps: [step], outcome: outcomeOf(step), lines: [] }));
  if (!ending || NO_SUCH_FOLDER.test(ending.text.slice(0, 500))) return each(steps, () => "unknown");

  const { text, exitCode } = ending;
  const checks = steps.filter((step) => checkOf(step.text));
  const isCut = text.length > OUTPUT_READ_MAX || WAS_CUT.test(text);
  const lines = linesOf(
    text.length > OUTPUT_READ_MAX ? text.slice(0, OUTPUT_READ_MAX / 2) + text.slice(-OUTPUT_READ_MAX / 2) : text,
  );
  const isProved = (step: Step): boolean => exitCode === 0 && step.passesWithLine;
  const doubted = checks.filter((step) => !isProved(step));
  const isFailure = saysFailed(lines);
  const showsFault = isFailure || (doubted.length > 0 && namesFault(lines));

  const byExitCode = exitCode && !mayFailInFilter(all) ? steps.filter(({ mayFailLine }) => mayFailLine) : [];
  // A file or a log that the line has shown may be what speaks of a failure.
  const showsOtherText = steps.some((step) =>
    /^(?:cat|tail|head|sed|grep|rg|gh|git (?:log|show|diff))\s/.test(step.text),
  );
  const byOutput = isFailure || (showsFault && !showsOtherText && steps.at(-1) === checks.at(-1)) ? doubted : [];
  // Its own summary counts for more than the 0 of a script around it.
  const byScript = isFailure && doubted.length === 0 && !showsOtherText ? checks : [];
  const failed = steps.filter((step) => [byExitCode, byOutput, byScript].some((suspects) => suspects.includes(step)));

  const others = each(
    steps.filter((step) => !failed.includes(step)),
    (step) => {
      const check = checkOf(step.text);
      if (check && (checkedNothing(lines) || (check === "test" && ranNoTests(lines)))) return "unknown";
      // It lists the files that are wrong, and ends with 0 all the same.
      if (/\bgofmt\b.* -[ld]\b/.test(step.text) && lines.length > 0) return "unknown";
      if (isProved(step)) return isFailure && byOutput.length === 0 ? "unknown" : "passed";
      const isReadable = exitCode === 0 && !showsFault && !isCut && !hasSeveralTasks(text) && step === checks.at(-1);
      return isReadable && hasSummary(step, checks, lines, text.split("\n").length) ? "passed" : "unknown";
    },
  );
  return failed.length > 0 ? [...others, { steps: failed, outcome: "failed", lines: failingLines(lines) }] : others;
}

/** Whether the output has this step's word that all went well, and its filters cannot have hidden the opposite. */
function hasSummary(step: Step, checks: readonly Step[], lines: readonly string[], lineCount: number): boolean {
  const check = checkOf(step.text);
  if (!check || checks.some((other) => other !== step && checkOf(other.text) === check)) return false;
  const keepsAll = (filter: string): boolean => {
    const limit = /^(?:head|tail)(?: +(?:-n *|-)(\d+))?$/.exec(filter);
    // Blank lines at the edges have been trimmed.
    return limit ? lineCount + 1 < Number(limit[1] ?? 10) : /^(?:cat|tee\b.*)$/.test(filter);
  };
  const isWhole = step.filters.every(keepsAll);
  const hasEnd = step.filters.every((filter) => keepsAll(filter) || /^tail\b/.test(filter));
  if (hasEnd && saysPassed(check, lines)) return true;
  const isOnePackage =
    /^go test\b/.test(step.text) &&
    !step.text.includes("...") &&
    (step.text.match(/ \.\S*| [\w.-]+\/\S+/g) ?? []).length <= 1;
  return check === "test" && passedPackages(lines) > 0 && (isWhole || isOnePackage);
}
