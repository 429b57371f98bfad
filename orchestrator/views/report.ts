import { basename } from "node:path";
import { counted, formatDuration, formatUsd, oneLine } from "../../policies/format.ts";
import { largest } from "../../policies/handoff/largest.ts";
import type { AgentReport, FleetReport } from "../fleet/report.ts";
import { localTime } from "../platform/time.ts";
import { nameOf, truncate, widthOf, wrap } from "./columns.ts";
import type { Size } from "./live-table.ts";

/** Those who need a person are all named. The others get what is left of the screen, in ever less detail. */
export function renderReport({ since, agents }: FleetReport, { columns, rows }: Size): string {
  const from = `since ${localTime(since).slice(0, 16)}`;
  if (agents.length === 0) return `No agent has run ${from}.`;
  const needy = agents.filter(({ needsPerson }) => needsPerson);
  const head = [
    needy.length > 0
      ? `${needy.length} of ${counted(agents.length, "agent")} need${needy.length === 1 ? "s" : ""} you`
      : "No agent needs you.",
    ...needy.map((agent) => `! ${nameOf(agent)}: ${[agent.reason, agent.advice].filter(Boolean).join(". ")}`),
    "",
    `In all, ${from}: ${figuresLine(totalOf(agents))}`,
    "",
  ].flatMap((line) => wrap(line, columns));
  const blocks = [true, false].map((hasMemo) => agents.map((agent) => linesOf(agent, columns, hasMemo)));
  const room = Math.max(4, rows - head.length - 2);
  const fitting = blocks.find((each) => each.flat().length <= room);
  if (fitting) return [...head, ...fitting.flat()].join("\n");
  const brief = blocks[1] ?? [];
  const count = largest(brief.length, (first) => brief.slice(0, first).flat().length < room);
  return [...head, ...brief.slice(0, count).flat(), `${agents.length - count} more. | less shows all.`].join("\n");
}

type Totals = Pick<AgentReport, "rotations" | "stoodStillMs" | "spentUsd" | "savedUsd">;

function linesOf(agent: AgentReport, columns: number, hasMemo: boolean): string[] {
  const cut = (line: string): string => truncate(oneLine(line), columns);
  const title = `${nameOf(agent)} in ${basename(agent.project ?? "")}, ${agent.state}`;
  const together = `${title}: ${figuresLine(agent)}`;
  return [
    ...(widthOf(together) <= columns ? [oneLine(together)] : [cut(title), ...wrap(`  ${figuresLine(agent)}`, columns)]),
    ...(hasMemo && agent.aim ? [cut(`  Aim:  ${agent.aim}`)] : []),
    ...(hasMemo && agent.nextStep ? [cut(`  Next: ${agent.nextStep}`)] : []),
  ];
}

function figuresLine({ rotations, stoodStillMs, spentUsd, savedUsd }: Totals): string {
  return [
    counted(rotations, "rotation"),
    ...(stoodStillMs >= 1000 ? [`stood still ${formatDuration(stoodStillMs)}`] : []),
    ...(spentUsd === null ? [] : [`spent ${formatUsd(spentUsd)}`]),
    ...(savedUsd === null ? [] : [`${savedUsd < 0 ? "lost" : "saved"} about ${formatUsd(Math.abs(savedUsd))}`]),
  ].join(", ");
}

function totalOf(agents: readonly AgentReport[]): Totals {
  const sum = (name: keyof Totals): number | null =>
    agents.every((agent) => agent[name] === null)
      ? null
      : agents.reduce((total, agent) => total + (agent[name] ?? 0), 0);
  return {
    rotations: sum("rotations") ?? 0,
    stoodStillMs: sum("stoodStillMs") ?? 0,
    spentUsd: sum("spentUsd"),
    savedUsd: sum("savedUsd"),
  };
}
