import { basename } from "node:path";
import { contextOf, formatDuration, formatUsd } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import { shortNameOf } from "../fleet/names.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { cacheCell } from "./cache.ts";
import { withTilde } from "./columns.ts";
import type { Column } from "./fitted-table.ts";
import type { Tone } from "./paint.ts";

const STATE_TONES: Readonly<Record<AgentRow["state"], Tone | null>> = {
  working: "cyan",
  idle: null,
  blocked: "red",
  exited: "red",
  unknown: "dim",
};

/** The columns before the reason. Only the live table has those that are worth watching move. */
export function agentColumns(width: number, home: string, isLive: boolean): Column<AgentRow>[] {
  const barWidth = width >= 110 ? 10 : 5;
  const hasNoLimit = width === Infinity;
  // Elsewhere, a column with nothing to say gives its room to the reason.
  const isSteady = isLive || hasNoLimit;
  return [
    {
      heading: "  AGENT",
      text: (row) => `${row.needsPerson ? "!" : " "} ${shortNameOf(row)}`,
      tone: (row) => (row.needsPerson ? "red" : null),
      rank: 0,
      most: hasNoLimit ? Infinity : Math.max(16, Math.floor(width / 8) + 8),
    },
    { heading: "PANE", text: paneName, rank: 0 },
    {
      heading: "PROJECT",
      text: ({ project }) => (hasNoLimit ? withTilde(project ?? "", home) : basename(project ?? "")),
      rank: 2,
      most: Math.floor(width / 10),
      // An agent with no name goes by its project already.
      isUsed: ({ name }) => hasNoLimit || Boolean(name),
    },
    { heading: "STATE", text: (row) => row.state, tone: (row) => STATE_TONES[row.state], rank: 1, least: 7 },
    { heading: "", text: (row) => barOf(row, barWidth), tone: fullnessTone, rank: 3, isUsed: () => isLive },
    { heading: "CONTEXT", text: contextOf, rank: 0, least: 9, side: "right" },
    {
      heading: "ETA",
      text: etaOf,
      tone: (row) => (row.state === "working" ? null : "dim"),
      rank: 4,
      least: 4,
      side: "right",
      isUsed: () => isLive,
    },
    {
      heading: "CACHE, MISS",
      text: cacheCell,
      tone: (row) => (row.cache?.secondsLeft ? null : "dim"),
      rank: 5,
      side: "right",
      isUsed: (row) => row.cache !== null,
    },
    {
      heading: "TODAY, RATE",
      text: ({ spend }) => (spend?.usd ? `${formatUsd(spend.usd)} $${Math.round(spend.usdPerHour)}/h` : ""),
      rank: 6,
      side: "right",
      isUsed: ({ spend }) => Boolean(spend?.usd),
    },
    { heading: "METHOD", text: (row) => row.method ?? "", tone: () => "dim", rank: 9 },
    {
      heading: "PHASE",
      text: (row) => row.phase,
      tone: (row) => (row.phase === "watching" ? "dim" : "yellow"),
      rank: 8,
      least: 8,
      isUsed: (row) => isSteady || row.phase !== "watching",
    },
    {
      heading: "ROT",
      text: (row) => String(row.rotations),
      rank: 7,
      side: "right",
      isUsed: (row) => isSteady || row.rotations > 0,
    },
  ];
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
