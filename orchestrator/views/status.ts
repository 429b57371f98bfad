import { contextOf, formatTokens, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { table, withTilde } from "./columns.ts";

export function renderStatus(rows: readonly AgentRow[], home: string): string {
  if (rows.length === 0) return "No agents are running.";
  const cells = rows.map((row) => [
    `${row.needsPerson ? "! " : "  "}${paneName(row)}${row.name ? ` ${row.name}` : ""}`,
    withTilde(row.project ?? "", home),
    row.state,
    contextOf(row),
    row.phase,
    String(row.rotations),
    row.reason ?? "",
  ]);
  const sources = new Set(
    rows.flatMap((row) =>
      row.threshold === null ? [] : `Threshold ${formatTokens(row.threshold)}: ${row.thresholdSource}.`,
    ),
  );
  return [
    table(["  PANE", "PROJECT", "STATE", "CONTEXT>", "PHASE", "ROT>", "REASON"], cells),
    "",
    ...[...sources].map(oneLine),
  ].join("\n");
}
