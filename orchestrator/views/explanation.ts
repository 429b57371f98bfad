import type { GateVerdict } from "../../policies/cycle/standing.ts";
import { clip, contextOf, oneLine } from "../../policies/format.ts";
import type { Verdict } from "../../policies/screens/verdict.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { cacheSentence } from "./cache.ts";
import { table, withTilde } from "./columns.ts";

export interface Explanation {
  row: AgentRow;
  /** Null, like `screen`, if the pane cannot be read. */
  capture: string | null;
  screen: Verdict | null;
  gates: readonly GateVerdict[];
  /** Null where no hook has run. */
  early: string | null;
  advice: string;
}

export function renderExplanation({ row, screen, gates, early, advice }: Explanation, home: string): string {
  const facts = [
    [
      "Pane",
      `${paneName(row)}${row.name ? ` "${row.name}"` : ""}, ${row.kind} in ${withTilde(row.project ?? "an unknown folder", home)}`,
    ],
    ["Context", `${contextOf(row)}${row.thresholdSource ? ` (threshold: ${row.thresholdSource})` : ""}`],
    ...(row.cache ? [["Cache", cacheSentence(row.cache)]] : []),
    ...(early ? [["Early", early]] : []),
    ...(row.method ? [["Method", `${row.method} (${row.methodReason})`]] : []),
    ["Phase", `${row.phase}${row.reason ? `: ${row.reason}` : ""}`],
    ...(row.pane ? screenFacts(screen) : []),
  ];
  const verdicts = gates.map(({ name, open, detail }) => [
    open === null ? "unknown" : open ? "yes" : "NO",
    name,
    detail,
  ]);
  return [
    facts.map(([name = "", text = ""]) => `${name.padEnd(9)}${oneLine(text)}`).join("\n"),
    ...(gates.length > 0 ? [table(["OPEN", "GATE", ""], verdicts)] : []),
    `What to do: ${advice}.`,
  ].join("\n\n");
}

function screenFacts(screen: Verdict | null): string[][] {
  const draft = screen?.draft;
  return [
    ["Screen", screen ? `${screen.state}, by the rule "${screen.rule}"` : "cannot be read"],
    ["Box", typeof draft !== "string" ? "none" : draft === "" ? "empty" : JSON.stringify(clip(draft, 400))],
  ];
}
