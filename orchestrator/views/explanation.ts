import type { GateVerdict } from "../../policies/cycle/standing.ts";
import { clip, contextOf } from "../../policies/format.ts";
import type { Verdict } from "../../policies/screens/verdict.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { cacheSentence } from "./cache.ts";
import { tableWithin, withTilde, wrap, wrapLines } from "./columns.ts";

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

export function renderExplanation(
  { row, screen, gates, early, advice }: Explanation,
  home: string,
  columns: number,
): string {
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
  const list = verdicts.flatMap(([open = "", name, detail]) =>
    wrap(`${open.padEnd(4)} ${name}${detail && `: ${detail}`}`, columns, 5),
  );
  return [
    facts.flatMap(([name = "", text = ""]) => wrap(`${name.padEnd(9)}${text}`, columns, 9)).join("\n"),
    ...(gates.length > 0
      ? [tableWithin(columns, ["OPEN", "GATE", ""], verdicts) ?? ["OPEN GATE", ...list].join("\n")]
      : []),
    wrapLines(`What to do: ${advice}.`, columns),
  ].join("\n\n");
}

function screenFacts(screen: Verdict | null): string[][] {
  const draft = screen?.draft;
  return [
    ["Screen", screen ? `${screen.state}, by the rule "${screen.rule}"` : "cannot be read"],
    ["Box", typeof draft !== "string" ? "none" : draft === "" ? "empty" : JSON.stringify(clip(draft, 400))],
  ];
}
