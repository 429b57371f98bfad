import type { GateVerdict } from "../../policies/cycle/standing.ts";
import { clip, contextOf, formatTokens } from "../../policies/format.ts";
import type { Verdict } from "../../policies/screens/verdict.ts";
import { nameOf } from "../fleet/names.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { whyOf } from "./agent-table.ts";
import { cacheSentence } from "./cache.ts";
import { prose, withTilde } from "./columns.ts";

const LABEL_CELLS = 9;

export interface Explanation {
  row: AgentRow;
  /** Null, like `screen`, if the pane cannot be read. */
  capture: string | null;
  screen: Verdict | null;
  gates: readonly GateVerdict[];
  /** Null where no hook has run. */
  early: string | null;
  /** Null where there is nothing to do. */
  advice: string | null;
}

/** The answer, what to do about it, and a few facts. The rest comes with `hasGates`. */
export function renderExplanation(
  { row, screen, gates, early, advice }: Explanation,
  { home, columns, hasGates }: { home: string; columns: number; hasGates: boolean },
): string {
  const isScreenOfNote = screen && (Boolean(screen.draft) || !["idle", "working"].includes(screen.state));
  const facts = [
    ["Agent", `${row.kind} in ${withTilde(row.project ?? "an unknown folder", home)}, ${row.state}`],
    ["Context", `${contextOf(row)}${row.thresholdSource ? ` (threshold: ${row.thresholdSource})` : ""}`],
    ...(row.cache ? [["Cache", cacheSentence(row.cache)]] : []),
    ...(early && (hasGates || !whyOf(row)) ? [["Early", early]] : []),
    ...(hasGates && row.method ? [["Method", `${row.method} (${row.methodReason})`]] : []),
    ...(hasGates ? [["Phase", row.phase]] : []),
    ...(row.pane && (hasGates || isScreenOfNote) ? screenFacts(screen) : []),
  ];
  // Until a rotation is due, most gates are closed as a matter of course.
  const closed = (detail: string): string => (row.phase === "watching" && detail !== row.reason ? "not yet" : "no");
  const verdicts = gates.map(({ name, open, detail }) => [
    open === null ? "unknown" : open ? "yes" : closed(detail),
    `${name}${detail && `: ${detail}`}`,
  ]);
  const labelled = (pairs: string[][]): string[] =>
    pairs.flatMap(([label = "", text]) => prose(`${label.padEnd(LABEL_CELLS)}${text}`, columns, LABEL_CELLS));
  return [
    [answerOf(row), ...(advice ? [`What to do: ${advice}.`] : [])].flatMap((line) => prose(line, columns)),
    labelled(facts),
    ...(hasGates && gates.length > 0 ? [labelled([["OPEN", "GATE"], ...verdicts])] : []),
  ]
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function answerOf(row: AgentRow): string {
  const [name, why] = [nameOf(row), whyOf(row)];
  if (row.needsPerson) return `${name} needs you: ${why}.`;
  if (row.holds.length > 0) return `${name} is held: ${why}.`;
  const isUnderWay = !["watching", "unhooked", "unsupported"].includes(row.phase) && row.goesOnAt === null;
  if (isUnderWay) return `${name} ${why ? `has a rotation under way: ${why}` : "is being rotated"}.`;
  return why ? `${name}: ${why}.` : `${name} is fine. Its next rotation is due at ${formatTokens(row.threshold ?? 0)}.`;
}

function screenFacts(screen: Verdict | null): string[][] {
  const draft = screen?.draft;
  return [
    ["Screen", screen ? `${screen.state}, by the rule "${screen.rule}"` : "cannot be read"],
    ["Box", typeof draft !== "string" ? "none" : draft === "" ? "empty" : JSON.stringify(clip(draft, 400))],
  ];
}
