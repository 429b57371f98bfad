import { basename } from "node:path";
import { contextOf, formatTokens, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { cacheCell } from "./cache.ts";
import { nameOf, tableWithin, truncate, withTilde, wrap } from "./columns.ts";

const NAMES_MAX = 4;

export function renderStatus(rows: readonly AgentRow[], home: string, columns: number): string {
  if (rows.length === 0) return "No agents are running.";
  const cells = rows.map((row) => [
    `${row.needsPerson ? "! " : "  "}${paneName(row)}${row.name ? ` ${row.name}` : ""}`,
    withTilde(row.project ?? "", home),
    row.state,
    contextOf(row),
    cacheCell(row),
    row.method ?? "",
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
    tableWithin(
      columns,
      ["  PANE", "PROJECT", "STATE", "CONTEXT>", "CACHE, MISS>", "METHOD", "PHASE", "ROT>", "REASON"],
      cells,
    ) ?? rows.flatMap((row) => cardOf(row, columns)).join("\n"),
    "",
    ...[...sources, ...methodLines(rows)].flatMap((line) => wrap(line, columns)),
  ].join("\n");
}

function cardOf(row: AgentRow, columns: number): string[] {
  const facts = [
    row.state,
    contextOf(row),
    row.phase === "watching" ? [] : row.phase,
    row.cache ? `cache ${cacheCell(row)}` : [],
  ];
  return [
    truncate(oneLine(`${row.needsPerson ? "! " : "  "}${nameOf(row)} ${basename(row.project ?? "")}`), columns),
    ...[facts.flat().join(", "), row.reason ?? []].flat().flatMap((line) => wrap(`    ${line}`, columns, 4)),
  ];
}

/** One line for each reason, which names its agents unless it is everyone's. */
function methodLines(rows: readonly AgentRow[]): string[] {
  const known = rows.filter((row) => row.method !== null);
  const groups = new Map<string, AgentRow[]>();
  for (const row of known) {
    const key = `${row.method} ${row.methodReason}`;
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups.values()].map((group) => {
    const names = group.slice(0, NAMES_MAX).map(paneName).join(", ");
    const more = group.length > NAMES_MAX ? ` and ${group.length - NAMES_MAX} more` : "";
    return `Method ${group[0]?.method}${groups.size > 1 ? ` for ${names}${more}` : ""}: ${group[0]?.methodReason}.`;
  });
}
