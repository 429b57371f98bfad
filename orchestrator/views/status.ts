import { entryOf } from "../../policies/cost/tally.ts";
import { formatTokens } from "../../policies/format.ts";
import { ALL_PAUSED } from "../fleet/holds.ts";
import { listOf, nameOf } from "../fleet/names.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { agentTable, countsOf } from "./agent-table.ts";
import { answerFirst, prose, type Size } from "./columns.ts";

export interface FleetStatus {
  agents: readonly AgentRow[];
  supervisor: { pid: number; mode: string } | null;
  paused: boolean;
}

export function renderStatus({ agents, supervisor, paused }: FleetStatus, home: string, size: Size): string {
  const answer = [summaryOf(agents), ...(paused ? [`${ALL_PAUSED.text} ${ALL_PAUSED.fix}`] : [])];
  const table = agentTable(agents, { width: size.columns, home, isLive: false, paint: (text) => text });
  const notes = [
    ...settingLines(agents, thresholdOf),
    ...settingLines(agents, ({ method, methodReason }) => method && [`Method ${method}`, methodReason]),
    supervisor
      ? `Supervisor: process ${supervisor.pid} (${supervisor.mode}).`
      : "No supervisor is running. `herd-resume watch` starts one.",
  ];
  const rows = agents.length > 0 ? [table.heading, ...agents.flatMap((row) => table.linesOf(row)), ""] : [];
  return answerFirst(answer, [...rows, ...notes.flatMap((note) => prose(note, size.columns))], size);
}

function summaryOf(rows: readonly AgentRow[]): string {
  if (rows.length === 0) return "No agents are running.";
  const advice = rows.some((row) => row.needsPerson) ? "`herd-resume explain AGENT` says what to do" : "None needs you";
  return `${countsOf(rows).join(", ")}. ${advice}.`;
}

/** A setting with its value, and why it has that value. */
type Setting = [setting: string, why: string | null];

function thresholdOf({ threshold, thresholdSource }: AgentRow): Setting | null {
  return threshold === null ? null : [`Threshold ${formatTokens(threshold)}`, thresholdSource];
}

/** One line for each value and reason, which names its agents unless it is everyone's. */
function settingLines(rows: readonly AgentRow[], settingOf: (row: AgentRow) => Setting | null): string[] {
  const groups = new Map<string, { setting: Setting; names: string[] }>();
  for (const row of rows) {
    const setting = settingOf(row);
    if (setting) entryOf(groups, setting.join(" "), () => ({ setting, names: [] })).names.push(nameOf(row));
  }
  return [...groups.values()].map(
    ({ setting: [setting, why], names }) => `${setting}${groups.size > 1 ? ` for ${listOf(names)}` : ""}: ${why}.`,
  );
}
