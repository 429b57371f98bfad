import { basename } from "node:path";
import { contextOf, formatDuration, formatUsd } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { cacheCell } from "./cache.ts";
import { withTilde } from "./columns.ts";
import type { Tone } from "./paint.ts";

export interface Column {
  heading: string;
  text(row: AgentRow): string;
  tone?(row: AgentRow): Tone | null;
  /** The widths between which the column follows its content. */
  least: number;
  most: number;
  /** The narrowest terminal that shows it. */
  from: number;
  side?: "right";
  /** Where given, the column shows only while this holds for some row. */
  isUsed?(row: AgentRow): boolean;
}

/** Under this width, the reason also stands for the state and the phase. */
export const NARROW_COLUMNS = 56;

const STATE_TONES: Readonly<Record<AgentRow["state"], Tone | null>> = {
  working: "cyan",
  idle: null,
  blocked: "red",
  exited: "red",
  unknown: "dim",
};

/** The columns before the reason, which takes the width that is left. */
export function columnsFor(width: number, home: string): Column[] {
  const barWidth = width >= 140 ? 16 : width >= 100 ? 10 : 5;
  const isNarrow = width < NARROW_COLUMNS;
  const project = ({ project }: AgentRow): string =>
    width >= 140 ? withTilde(project ?? "", home) : basename(project ?? "");
  const columns: Column[] = [
    {
      heading: "  PANE",
      text: (row) =>
        `${row.needsPerson ? "!" : " "} ${isNarrow ? (row.name ?? paneName(row)) : [paneName(row), row.name ?? []].flat().join(" ")}`,
      tone: (row) => (row.needsPerson ? "red" : null),
      least: 7,
      most: isNarrow ? 14 : Math.floor(width / 5) + 2,
      from: 0,
    },
    { heading: "PROJECT", text: project, least: 7, most: Math.floor(width / 7), from: 76 },
    { heading: "STATE", text: (row) => row.state, tone: (row) => STATE_TONES[row.state], least: 7, most: 7, from: 90 },
    {
      heading: "",
      text: (row) => barOf(row, barWidth),
      tone: fullnessTone,
      least: barWidth,
      most: barWidth,
      from: NARROW_COLUMNS,
    },
    { heading: "CONTEXT", text: contextOf, least: 9, most: 11, from: 0, side: "right" },
    {
      heading: "ETA",
      text: etaOf,
      tone: (row) => (row.state === "working" ? null : "dim"),
      least: 4,
      most: 7,
      from: 76,
      side: "right",
    },
    {
      heading: "CACHE, MISS",
      text: cacheCell,
      tone: (row) => (row.cache?.secondsLeft ? null : "dim"),
      least: 11,
      most: 12,
      from: 80,
      side: "right",
      isUsed: (row) => row.cache !== null,
    },
    {
      heading: "TODAY, RATE",
      text: ({ spend }) => (spend?.usd ? `${formatUsd(spend.usd)} $${Math.round(spend.usdPerHour)}/h` : ""),
      least: 11,
      most: 15,
      from: 110,
      side: "right",
      isUsed: ({ spend }) => Boolean(spend?.usd),
    },
    { heading: "METHOD", text: (row) => row.method ?? "", tone: () => "dim", least: 6, most: 8, from: 100 },
    {
      heading: "PHASE",
      text: (row) => row.phase,
      tone: (row) => (row.phase === "watching" ? "dim" : "yellow"),
      least: 8,
      most: 11,
      from: NARROW_COLUMNS,
    },
    { heading: "ROT", text: (row) => String(row.rotations), least: 3, most: 5, from: 76, side: "right" },
  ];
  return columns.filter(({ from }) => width >= from);
}

function barOf({ tokens, threshold }: AgentRow, width: number): string {
  if (tokens === null || threshold === null) return "░".repeat(width);
  // Only a context that has reached its threshold fills the bar.
  const filled = tokens >= threshold ? width : Math.min(width - 1, Math.round((tokens / threshold) * width));
  return "█".repeat(filled) + "░".repeat(width - filled);
}

function fullnessTone({ tokens, threshold }: AgentRow): Tone {
  if (tokens === null || threshold === null) return "dim";
  return tokens >= threshold ? "red" : tokens >= threshold * 0.8 ? "yellow" : "green";
}

function etaOf({ etaSeconds }: AgentRow): string {
  if (etaSeconds === null) return "";
  return etaSeconds < 60 ? `~${etaSeconds}s` : `~${formatDuration(Math.round(etaSeconds / 60) * 60_000)}`;
}
