import { counted } from "../../policies/format.ts";
import type { Finding } from "../agents/port/findings.ts";
import { answerFirst, prose, type Size } from "./columns.ts";

const MARKS: Readonly<Record<Finding["status"], string>> = { failure: "FAIL", warning: "warn", ok: "ok  " };
const INDENT = 6;

/** The verdict, then the findings with the worst first. */
export function renderFindings(findings: readonly Finding[], size: Size): string {
  const [failures = [], warnings = [], passed = []] = Object.keys(MARKS).map((wanted) =>
    findings.filter(({ status }) => status === wanted),
  );
  const counts = [
    ...(failures.length > 0 ? [counted(failures.length, "failure")] : []),
    ...(warnings.length > 0 ? [counted(warnings.length, "warning")] : []),
  ];
  const verdict =
    counts.length > 0
      ? `${counts.join(" and ")}, listed first. ${counted(passed.length, "check")} passed.`
      : `All ${passed.length} checks passed.`;
  const lines = [...failures, ...warnings, ...passed]
    .flatMap(({ status, text, fix }) => [
      `${MARKS[status]}  ${text}`,
      ...(fix ? [`${" ".repeat(INDENT)}Fix: ${fix}`] : []),
    ])
    .flatMap((line) => prose(line, size.columns, INDENT));
  return answerFirst([verdict], lines, size);
}
