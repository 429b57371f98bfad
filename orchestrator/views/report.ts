import { basename } from "node:path";
import { counted, formatDuration, formatTime, formatUsd, oneLine } from "../../policies/format.ts";
import { largest } from "../../policies/handoff/largest.ts";
import { AT_LIST_PRICES } from "../fleet/budgets.ts";
import type { AgentReport, FleetReport } from "../fleet/report.ts";
import { localTime } from "../platform/time.ts";
import { nameOf, truncate, widthOf, wrap } from "./columns.ts";
import type { Size } from "./live-table.ts";

const COMMITS_SHOWN = 3;

type Detail = "all" | "outcome" | "figures";

/** Those who need a person are all named. The others get what is left of the screen, in ever less detail. */
export function renderReport({ since, agents }: FleetReport, { columns, rows }: Size, now: number): string {
  const from = `since ${localTime(since).slice(0, 16)}`;
  if (agents.length === 0) return `No agent has run ${from}.`;
  const needy = agents.filter(({ needsPerson }) => needsPerson);
  const total = totalOf(agents);
  const wrapped = (...lines: string[]): string[] => lines.flatMap((line) => wrap(oneLine(line), columns));
  const head = [
    ...wrapped(
      needy.length > 0
        ? `${needy.length} of ${counted(agents.length, "agent")} need${needy.length === 1 ? "s" : ""} you`
        : "No agent needs you.",
    ),
    ...needy.flatMap((agent) => [...wrapped(`! ${nameOf(agent)}: ${needOf(agent)}`), ...commandLines(agent)]),
    ...wrapped("", `In all, ${from}: ${figuresLine(total)}`),
    ...wrapped(...(total.spentUsd === null ? [] : [`Dollars are ${AT_LIST_PRICES}.`]), ""),
  ];
  const blocks = (["all", "outcome", "figures"] as const).map((detail) =>
    agents.map((agent) => linesOf(agent, columns, detail, now)),
  );
  const room = Math.max(4, rows - head.length - 2);
  const fitting = blocks.find((each) => each.flat().length <= room);
  if (fitting) return [...head, ...fitting.flat()].join("\n");
  const brief = blocks.at(-1) ?? [];
  const count = largest(brief.length, (first) => brief.slice(0, first).flat().length < room);
  const rest = count < agents.length ? `${agents.length - count} more. ` : "";
  return [...head, ...brief.slice(0, count).flat(), `${rest}| less shows all.`].join("\n");
}

function needOf({ question, reason, advice }: AgentReport): string {
  return question && !reason?.includes(question) ? `it asks: ${question}` : [reason, advice].filter(Boolean).join(". ");
}

/** It is never wrapped or cut, so that it can be copied. */
function commandLines({ command }: AgentReport): string[] {
  return command ? [`  Run:  ${oneLine(command)}`] : [];
}

type Totals = Pick<AgentReport, "rotations" | "recoveries" | "commits" | "stoodStillMs" | "spentUsd" | "savedUsd">;

function linesOf(agent: AgentReport, columns: number, detail: Detail, now: number): string[] {
  const cut = (line: string): string => truncate(oneLine(line), columns);
  const title = `${nameOf(agent)} in ${basename(agent.project ?? "")}, ${agent.state}`;
  const together = `${title}: ${figuresLine(agent)}`;
  const { stoppedAt, stopReason, lastAnswer, commits, aim, nextStep } = agent;
  const [hasOutcome, hasAll] = [detail !== "figures", detail === "all"];
  const subjects = commits.slice(0, COMMITS_SHOWN).map(({ hash, subject }) => `${hash} ${subject}`);
  return [
    ...(widthOf(together) <= columns ? [oneLine(together)] : [cut(title), ...wrap(`  ${figuresLine(agent)}`, columns)]),
    ...(hasOutcome && stoppedAt ? [cut(`  Since ${formatTime(stoppedAt, now)}: ${stopReason}`)] : []),
    ...(hasOutcome && lastAnswer ? [cut(`  Said: ${lastAnswer}`)] : []),
    ...(hasAll ? subjects.map((subject) => cut(`  Made: ${subject}`)) : []),
    ...(hasAll && aim ? [cut(`  Aim:  ${aim}`)] : []),
    ...(hasAll && nextStep ? [cut(`  Next: ${nextStep}`)] : []),
    ...(hasAll && !agent.needsPerson ? commandLines(agent) : []),
  ];
}

function figuresLine({ rotations, recoveries, commits, stoodStillMs, spentUsd, savedUsd }: Totals): string {
  return [
    ...(commits.length > 0 ? [counted(commits.length, "commit")] : []),
    counted(rotations, "rotation"),
    ...(recoveries > 0 ? [`started again ${counted(recoveries, "time")}`] : []),
    ...(stoodStillMs >= 1000 ? [`stood still ${formatDuration(stoodStillMs)}`] : []),
    ...(spentUsd === null ? [] : [`spent ${formatUsd(spentUsd)}`]),
    ...(savedUsd === null ? [] : [`${savedUsd < 0 ? "lost" : "saved"} about ${formatUsd(Math.abs(savedUsd))}`]),
  ].join(", ");
}

function totalOf(agents: readonly AgentReport[]): Totals {
  const sum = (name: Exclude<keyof Totals, "commits">): number | null =>
    agents.every((agent) => agent[name] === null)
      ? null
      : agents.reduce((total, agent) => total + (agent[name] ?? 0), 0);
  return {
    rotations: sum("rotations") ?? 0,
    recoveries: sum("recoveries") ?? 0,
    commits: agents.flatMap(({ commits }) => commits),
    stoodStillMs: sum("stoodStillMs") ?? 0,
    spentUsd: sum("spentUsd"),
    savedUsd: sum("savedUsd"),
  };
}
