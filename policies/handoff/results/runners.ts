// What test runners, linters and compilers say of a run, and which commands are such.

export type Check = "test" | "lint" | "build";

const LOOKS_AROUND =
  /^(?:cat|head|tail|less|ls|tree|pwd|wc|nl|sed|awk|jq|diff|grep|rg|ag|find|fd|which|type|stat|file|du|echo|printf|git|gh|glab|curl|cd|test|\[+|mkdir|rm|cp|mv|touch|chmod)(?:\s|$)/;
const ONLY_TELLS = /^\S+ (?:\S+ )?(?:version|help)(?:\s|$)| --(?:version|help|list|collect-only|dry-run)\b/;
const CHECKS: readonly (readonly [Check, RegExp])[] = [
  [
    "test",
    /(?:\b|_)(?:tests?|spec|e2e|pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|nextest|tox|bats|playwright|gotestsum)(?:\b|_)/,
  ],
  ["lint", /lint|\b(?:vet|clippy|mypy|pyright|ruff|flake8|biome|rubocop|shellcheck|staticcheck|gofmt -l)\b/],
  [
    "build",
    /\b(?:build|compile|check|typecheck|verify|ci|tsc|make|cmake|ninja|bazel|gradlew?|mvnw?|xcodebuild|gcc|clang|javac|rustc)\b/,
  ],
];

/** A runner's own word that the run has failed. */
const FAILED = [
  /^\s*(?:--- FAIL|FAIL(?:ED|URE)?\b(?!\W*0\b)|not ok \d|panic: |✖ .*[1-9]\d* errors?|make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|ELIFECYCLE)/,
  /(?<![\w.]|\d:)[1-9]\d* (?:tests? |specs? |files? )?(?:failed|failing|failures?|errors?(?! and \d+ warnings? potentially)|issues?:)(?![\w-])/i,
  /^\W*(?:fail|failed|failures|errors):? +[1-9]\d*\b|\b(?:Failures|Errors|Failed): +[1-9]/,
  /\bERROR task failed|\bBUILD FAIL|\btest result: FAILED|\[(?:build|setup) failed\]|\bcould not compile\b|\btest failed, to rerun|\bUnhandled (?:Errors?|Rejection)\b|threshold.* not met|does not meet .*threshold/,
  /\bneeds? (?:to be )?(?:re)?formatt(?:ed|ing)\b|^would reformat\b|\bCode style issues found|\bis not (?:properly )?formatted\b/i,
  /\b(?:Command|Recipe \S+|script \S+|task \S+) (?:failed|exited) (?:on line \d+ )?with (?:exit )?code [1-9]|^exit status [1-9]/i,
];
/** A line that names a fault. It may also be a warning, or something that a passing test has logged. */
const FAULT =
  /^\s*(?:vet: )?[\w./@-]+\.\w{1,6}(?::\d+:\d+:|\(\d+,\d+\):|:\d+: error\b) (?!warning|note)|\berror(?:\[E\d+\]| TS\d+|):\s|^E {2,}\S|^\s*(?:[✗✕×●]|\w*Error\b)|\bcommand not found\b/;
/** Go indents what a test logs, whether it passes or not. */
const TEST_LOG = /^\s+\w+_test\.go:\d+: /;

/** The line with which a runner ends a run in which all has passed. */
const PASSED: Readonly<Record<Check, RegExp>> = {
  test: /^\W*(?:Tests?:? +(?:\d+ (?:skipped|todo), )*[1-9]\d* passed|[1-9]\d* passed\b.*(?: in [\d.]+s|\([\d.]+m?s\))|[1-9]\d* passing\b|[1-9]\d* (?:examples?|tests?), 0 failures|fail 0$|test result: ok\.|100% tests passed|Passed! +- Failed: +0|OK \([1-9]\d* tests?|BUILD SUCCESS)/,
  lint: /^(?:0 issues\.|All checks passed!|Success: no issues found)|no offenses detected/,
  build: /^\W*(?:BUILD SUCCE|Build succeeded|Finished `?\w+`? .*target\(s\)|built in [\d.]+m?s|Compiled successfully)/,
};
const GO_PACKAGE_PASSED = /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)/;
const NO_TESTS =
  /\[no test(?:s to run| files)\]|\bno tests (?:ran|found)\b|^\W*No test files found|^running 0 tests|^Ran 0 tests|^\W*0 passing/i;
const NO_FILES =
  /\bmatched no packages|\bno (?:Go |input |source |Python )?files (?:to |were |found|match)|^Checked 0 files/i;
const SOME_TESTS = /^running [1-9]|^--- PASS|(?<![\w.])[1-9]\d* (?:passed|passing)/;
/** A summary that is further from the end may be that of one stage only. */
const LAST_LINES = 8;
const TASK_LABEL = /^(?:\[(?!ERROR|WARN)[\w:@/. -]{1,40}\] |[\w@/-]+:[\w:-]+: (?=\S))/;
const LINES_SHOWN = 3;

export function checkOf(step: string): Check | null {
  const words = step.replace(/^(?:(?:\w+=\S*|env|time|sudo|timeout \S+)\s+)+/, "");
  if (LOOKS_AROUND.test(words) || ONLY_TELLS.test(words)) return null;
  // A path or a pattern among the later words says nothing of the program.
  const lead = words
    .replace(/"[^"]*"|'[^']*'/g, "")
    .split(/\s+/)
    .filter((word, index) => index < 2 || !word.includes("/"))
    .slice(0, 5)
    .join(" ");
  return CHECKS.find(([, pattern]) => pattern.test(lead))?.[0] ?? null;
}

/** Its lines, without the label that a task runner puts before each. */
export function linesOf(output: string): string[] {
  return output
    .split(/\r?\n|\r/)
    .map((line) => line.slice(0, 500).replace(TASK_LABEL, "").trimEnd())
    .filter((line) => line !== "" && !/^Exit code \d+$/.test(line));
}

/** A task runner that labels its lines may run several tasks, of which a summary covers one. */
export function hasSeveralTasks(output: string): boolean {
  return new Set(output.match(new RegExp(TASK_LABEL.source, "gm"))).size > 1;
}

export function saysFailed(lines: readonly string[]): boolean {
  return lines.some(isFailure);
}

export function namesFault(lines: readonly string[]): boolean {
  return lines.some(isFault);
}

export function saysPassed(check: Check, lines: readonly string[]): boolean {
  return lines.slice(-LAST_LINES).some((line) => PASSED[check].test(line));
}

/** Go has a line for each package, and none for the whole. */
export function passedPackages(lines: readonly string[]): number {
  return lines.filter((line) => GO_PACKAGE_PASSED.test(line)).length;
}

export function checkedNothing(lines: readonly string[]): boolean {
  return lines.some((line) => NO_FILES.test(line));
}

export function ranNoTests(lines: readonly string[]): boolean {
  return (
    lines.some((line) => NO_TESTS.test(line)) &&
    passedPackages(lines) === 0 &&
    !lines.some((line) => SOME_TESTS.test(line))
  );
}

/** The lines that best say what went wrong: the first faults, and the verdicts that name something. */
export function failingLines(lines: readonly string[]): string[] {
  const telling = lines.filter((line) => isFault(line) || (isFailure(line) && !/^FAIL$|task failed$/.test(line)));
  return [...new Set((telling.length > 0 ? telling : lines.slice(-1)).map((line) => line.trim()))].slice(
    0,
    LINES_SHOWN,
  );
}

function isFailure(line: string): boolean {
  return (
    /fail|err|not ok|panic|issue|\*\*\*|exit|ELIFE|compile|Unhandled|threshold|format/i.test(line) &&
    !isOfPassingTest(line) &&
    FAILED.some((pattern) => pattern.test(line))
  );
}

function isFault(line: string): boolean {
  return FAULT.test(line) && !isOfPassingTest(line);
}

/** A test's name or log may well speak of failures. */
function isOfPassingTest(line: string): boolean {
  return (
    /^\s*(?:[✓✔√]|ok \d|=== |--- (?:PASS|SKIP)|PASS )|(?:\.\.\. ok|PASSED.{0,10})$/.test(line) || TEST_LOG.test(line)
  );
}
