import { basename } from "node:path";
import { counted, formatDuration, formatTime, formatUsd, oneLine } from "../../policies/format.ts";
import { largest } from "../../policies/handoff/largest.ts";
import { AT_LIST_PRICES } from "../fleet/budgets.ts";
import { ALL_PAUSED, type HoldName } from "../fleet/holds.ts";
import { listOf, nameOf } from "../fleet/names.ts";
import type { AgentReport, FleetReport } from "../fleet/report.ts";
import { localTime } from "../platform/time.ts";
import { nameWithin, prose, type Size, truncate, widthOf, wrap } from "./columns.ts";

const COMMITS_SHOWN = 3;
const REASON_CELLS_MIN = 44;

type Detail = "all" | "outcome" | "figures";

const UNDOING: Readonly<Record<HoldName, string>> = {
  paused: "Paused, until `herd-resume unpause AGENT`",
  skipped: "Skipped, until `herd-resume unskip AGENT`",
  "opted-out": "Opted out",
};

/** Those who need a person are all named, then the holds. The others get what is left of the screen, in ever less detail. */
export function renderReport(report: FleetReport, { columns, rows }: Size, now: number): string {
  const { since, agents } = report;
  const from = `since ${localTime(since).slice(0, 16)}`;
  const wrapped = (...lines: string[]): string[] => lines.flatMap((line) => prose(line, columns));
  const holds = wrapped(...holdLines(report));
  if (agents.length === 0) return [...wrapped(`No agent has run ${from}.`), ...holds].join("\n");
  const needy = agents.filter(({ needsPerson }) => needsPerson);
  const total = totalOf(agents);
  const answer =
    needy.length > 0
      ? `${needy.length} of ${counted(agents.length, "agent")} need${needy.length === 1 ? "s" : ""} you`
      : "No agent needs you.";
  const headWith = (needs: string[]): string[] => [
    ...wrapped(answer),
    ...needs,
    ...holds,
    ...wrapped("", `In all, ${from}: ${figuresLine(total)}`),
    ...wrapped(...(total.spentUsd === null ? [] : [`Dollars are ${AT_LIST_PRICES}.`]), ""),
  ];
  const fullHead = headWith(needy.flatMap((agent) => needLines(agent, columns)));
  // The answer must not scroll off the top.
  const isCramped = fullHead.length + 2 > rows;
  const head = isCramped ? headWith(needy.flatMap((agent) => needInBrief(agent, columns))) : fullHead;
  const blocks = (["all", "outcome", "figures"] as const).map((detail) =>
    agents.map((agent) => linesOf(agent, columns, detail, now)),
  );
  const room = rows - head.length - 2;
  const fitting = isCramped ? undefined : blocks.find((each) => each.flat().length <= room);
  if (fitting) return [...head, ...fitting.flat()].join("\n");
  const brief = blocks.at(-1) ?? [];
  const count = room > 0 ? largest(brief.length, (first) => brief.slice(0, first).flat().length < room) : 0;
  const rest = count > 0 && count < agents.length ? `${agents.length - count} more. ` : "";
  return [...head, ...brief.slice(0, count).flat(), `${rest}\`report | less\` shows all.`].join("\n");
}

function holdLines({ paused, agents }: FleetReport): string[] {
  const lines = Object.entries(UNDOING).flatMap(([hold, lead]) => {
    if (hold === "paused" && paused) return `${ALL_PAUSED.text} ${ALL_PAUSED.fix}`;
    const held = agents.filter(({ holds }) => holds.includes(hold as HoldName));
    return held.length > 0 ? `${lead}: ${listOf(held.map(nameOf), Infinity)}.` : [];
  });
  return lines.length > 0 ? ["", ...lines] : [];
}

function needLines(agent: AgentReport, columns: number): string[] {
  const { command } = agent;
  const advice = asksOf(agent)
    ? null
    : command
      ? agent.advice?.replace(`\`${command}\``, "the line below")
      : agent.advice;
  return [
    ...prose(`! ${nameOf(agent)}: ${needOf(agent)}`, columns),
    ...(advice ? prose(`  ${advice}.`, columns) : []),
    ...commandLines(agent),
  ];
}

function needInBrief(agent: AgentReport, columns: number): string[] {
  const [who, why] = [`! ${nameWithin(agent, columns - 3)}:`, oneLine(needOf(agent))];
  const together = `${who} ${why}`;
  const hasRoom = widthOf(together) <= columns || columns - widthOf(who) >= REASON_CELLS_MIN;
  return (hasRoom ? [together] : [who, `  ${why}`]).map((line) => truncate(line, columns));
}

function asksOf({ question, reason }: AgentReport): string | null {
  return question && !reason?.includes(question) ? `it asks: ${question}` : null;
}

function needOf(agent: AgentReport): string {
  return asksOf(agent) ?? agent.reason ?? "";
}

/** It is never wrapped or cut, so that it can be copied. */
function commandLines({ command }: AgentReport): string[] {
  return command ? [`  Run:  ${oneLine(command)}`] : [];
}

type Totals = Pick<AgentReport, "rotations" | "recoveries" | "commits" | "stoodStillMs" | "spentUsd" | "savedUsd">;

function linesOf(agent: AgentReport, columns: number, detail: Detail, now: number): string[] {
  const cut = (line: string): string => truncate(oneLine(line), columns);
  const standing = [agent.state, ...agent.holds].join(", ").replace("-", " ");
  const place = agent.name && agent.project ? ` in ${basename(agent.project)}` : "";
  const inFull = `${nameOf(agent)}${place}, ${standing}`;
  const title =
    widthOf(inFull) <= columns ? inFull : `${nameWithin(agent, columns - standing.length - 2)}, ${standing}`;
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
