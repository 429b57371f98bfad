import type { PolicyRow } from "../../policies/cost/comparison.ts";
import type { CurveRow } from "../../policies/cost/curve.ts";
import type { Fit } from "../../policies/cost/fit.ts";
import { LONG_FACTOR, LONG_SESSIONS_MIN, lowestAllowed, type Tuning } from "../../policies/cost/tuning.ts";
import { counted, formatDuration, formatTokens, formatUsd } from "../../policies/format.ts";
import { wrapLines } from "./columns.ts";
import { policyTable } from "./policy-table.ts";
import { tableFitted } from "./spare-columns.ts";

const BAR_CELLS = 24;
const BAR_COLUMNS_MIN = 72;
const INPUTS: readonly [keyof Fit, string][] = [
  ["baseline", "B   context after a clear"],
  ["firstContext", "      a session's first request"],
  ["memoTokens", "      the memo"],
  ["ledgerTokens", "      your words and the ledger"],
  ["rereadTokens", "      what is read again"],
  ["growth", "g   growth per request"],
  ["read", "r   cache-read multiplier"],
  ["write", "w   cache-write multiplier"],
  ["handoffRequests", "n   requests for a handoff"],
  ["restartCost", "K0  cost of starting again"],
  ["pace", "    requests a minute"],
  ["compactionBaseline", "    context after a compaction"],
  ["compactionCost", "    cost of a compaction"],
];

export function renderTuning(tuning: Tuning, columns: number, hasDetails: boolean): string {
  const { models, policies } = tuning;
  const details = [
    curveTable(tuning, columns),
    inputTable(tuning, columns),
    ...(models.length > 1 ? [modelTable(tuning, columns)] : []),
    ...(policies.length > 0 ? [policyTable(policies, columns)] : []),
  ];
  const next = [
    "`herd-resume context AGENT` shows what each fresh context pays for again, and what to cut.",
    ...(hasDetails ? [] : ["`--details` adds the curve, the inputs and the other policies."]),
  ];
  const said = (lines: string[]): string[] => (lines.length > 0 ? [wrapLines(lines.join("\n"), columns)] : []);
  return [answerOf(tuning), savingsOf(tuning), notesOn(tuning), next]
    .flatMap(said)
    .concat(hasDetails ? details : [])
    .join("\n\n");
}

function answerOf({ best, largestWithin5Percent, rows }: Tuning): string[] {
  const every = (threshold: number): string =>
    `${formatTokens(threshold)}, a rotation every ${interval(rows.find((row) => row.threshold === threshold))} of work`;
  return [
    `Cheapest threshold: ${every(best)}.`,
    `Largest within 5%: ${every(largestWithin5Percent)}.`,
    "`--apply` writes the first to the config, and `--largest` the second.",
  ];
}

function savingsOf({ best, sessions, requests, saving, spentUsd, memosUsd, policies }: Tuning): string[] {
  const [fixed, auto] = ["ours", "ours-auto"].map((name) => policies.find(({ policy }) => policy === name));
  if (!saving || !fixed?.threshold || !auto) return [];
  const against = (usd: number, baseline: number): string =>
    `${usd < 0 ? "costs" : "saves"} ${formatUsd(Math.abs(usd))} (${Math.round((Math.abs(usd) / baseline) * 100)}%)${usd < 0 ? " more than" : " against"}`;
  const replayedUsd = spentUsd - saving.againstSpentUsd;
  const outcome = ({ costUsd, resets }: PolicyRow): string =>
    `${formatUsd(costUsd + memosUsd)} with ${counted(resets, "reset")}`;
  return [
    `Replayed at ${formatTokens(best)}, ${counted(requests, "request")} in ${counted(sessions, "session")} cost ${formatUsd(replayedUsd)}. That ${against(saving.againstSpentUsd, spentUsd)} the ${formatUsd(spentUsd)} really spent, and ${against(saving.againstCompactionUsd, replayedUsd + saving.againstCompactionUsd)} the agent's own compaction at ${formatTokens(best)}.`,
    `threshold = "auto", which fits each agent, would cost ${outcome(auto)}; ${formatTokens(fixed.threshold)} would cost ${outcome(fixed)}.`,
  ];
}

export function notesOn({ sessions, longSessions, method, formulaBest, inputs, best, rows }: Tuning): string[] {
  const assumed = shownInputs(inputs, sessions).filter(([name]) => inputs[name].source === "assumed");
  const small = `The sample is too small for the replay to choose: ${counted(longSessions, "session")} grew past ${formatTokens(formulaBest * LONG_FACTOR)}, and that takes ${LONG_SESSIONS_MIN}. The thresholds come from the formula.`;
  return [
    ...(sessions > 0 && method === "formula" ? [small] : []),
    ...(best < lowestAllowed(inputs)
      ? [`The loop guard allows no threshold under ${formatTokens(lowestAllowed(inputs))}.`]
      : []),
    ...(sessions > 0 && best === rows[0]?.threshold
      ? ["The cheapest threshold is the lowest that the loop guard allows."]
      : []),
    ...(assumed.length > 0
      ? [`Assumed, not measured on your sessions: ${assumed.map(([, title]) => title.slice(4).trim()).join(", ")}.`]
      : []),
    "Lost context quality is not priced: an agent may do worse, or better, from a memo than from its whole history.",
  ];
}

/** The parts of the baseline say nothing once it is given, nor compaction without a replay. */
function shownInputs(inputs: Fit, sessions: number): typeof INPUTS {
  const hidden = [
    ...(inputs.baseline.source === "given" ? ["firstContext", "memoTokens", "ledgerTokens", "rereadTokens"] : []),
    ...(sessions === 0 ? ["compactionBaseline", "compactionCost"] : []),
  ];
  return INPUTS.filter(([name]) => !hidden.includes(name));
}

function curveTable({ rows, best, largestWithin5Percent, method }: Tuning, columns: number): string {
  const marks = new Map([
    [largestWithin5Percent, " largest within 5%"],
    [best, " cheapest"],
  ]);
  const shown = rows.filter(
    ({ threshold }, index) =>
      marks.has(threshold) || index === 0 || threshold % (threshold <= 140_000 ? 20_000 : 50_000) === 0,
  );
  const most = Math.max(1, ...shown.map((row) => row.overBestPercent));
  const isReplay = method === "replay";
  const barCells = columns < BAR_COLUMNS_MIN ? 0 : BAR_CELLS;
  return tableFitted(
    { columns, spare: ["ROTATIONS>", "EVERY>", "COST>"] },
    ["THRESHOLD>", ...(isReplay ? ["COST>", "ROTATIONS>"] : []), "EVERY>", "OVER BEST>", ""],
    shown.map((row) => [
      formatTokens(row.threshold),
      ...(isReplay ? [formatUsd(row.costUsd ?? 0), String(row.rotations)] : []),
      interval(row),
      `+${row.overBestPercent.toFixed(1)}%`,
      `│${"█".repeat(Math.round((row.overBestPercent / most) * barCells))}${marks.get(row.threshold) ?? ""}`,
    ]),
  );
}

function inputTable({ inputs, sessions }: Tuning, columns: number): string {
  return tableFitted(
    { columns, spare: ["FROM"] },
    ["INPUT", "VALUE>", "FROM"],
    shownInputs(inputs, sessions).map(([name, title]) => [title, precise(inputs[name].value), inputs[name].source]),
  );
}

function modelTable({ models }: Tuning, columns: number): string {
  return tableFitted(
    { columns, spare: ["r>", "g>", "B>", "SESSIONS>", "BY"] },
    ["MODEL", "SESSIONS>", "B>", "g>", "r>", "BEST>", "+5%>", "SAVES>", "BY"],
    models.map(({ model, sessions, inputs, best, largestWithin5Percent, saving, spentUsd, method }) => [
      model,
      String(sessions),
      formatTokens(inputs.baseline.value),
      precise(inputs.growth.value),
      precise(inputs.read.value),
      formatTokens(best),
      formatTokens(largestWithin5Percent),
      `${Math.round(((saving?.againstSpentUsd ?? 0) / spentUsd) * 100)}%`,
      method === "replay" ? method : "formula (few)",
    ]),
  );
}

function interval(row: CurveRow | undefined): string {
  return row ? formatDuration(Math.max(1, Math.round(row.minutesBetween)) * 60_000) : "-";
}

function precise(value: number): string {
  return value >= 1000 ? `${Number((value / 1000).toPrecision(3))}k` : String(Number(value.toPrecision(3)));
}
