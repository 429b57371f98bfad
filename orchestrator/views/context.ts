import { type Breakdown, type Change, type Part, type Share, tokensIn } from "../../policies/context/breakdown.ts";
import type { Group } from "../../policies/context/pieces.ts";
import { counted, formatDuration, formatUsd, oneLine } from "../../policies/format.ts";
import { localTime } from "../platform/time.ts";
import { table, truncate, widthOf, withTilde, wrap } from "./columns.ts";

export interface ContextReport extends Breakdown {
  agent: string;
  kind: string;
  model: string;
  measuredAt: number | null;
  /** What the dollars come from. */
  priced: { requests: number; from: number; to: number };
  /** Where uses were looked for. `gap` says why one may have been missed. */
  searched: { sessions: number; subagents: number; since: number; gap: string | null };
}

const DAY_MS = 86_400_000;
const COLUMNS_MAX = 100;
const PARTS_SHOWN = 4;
const NAMES_SHOWN = 12;
const TITLES: Record<Group, string> = {
  ...{ instructions: "Instructions", memory: "Memory", mcp: "MCP servers", skills: "Skills" },
  ...{ subagents: "Subagent types", hooks: "Hook output", ours: "herd-resume" },
};
const NOUNS: Partial<Record<Group, string>> = { mcp: "MCP server", skills: "skill", subagents: "subagent type" };

export function renderContext(
  report: ContextReport,
  folders: { home: string; project: string },
  screenColumns: number,
): string {
  const { agent, total, changes } = report;
  const columns = Math.min(screenColumns, COLUMNS_MAX);
  const short = (name: string): string =>
    name.startsWith(`${folders.project}/`) ? `.${name.slice(folders.project.length)}` : withTilde(name, folders.home);
  const saving = sumOf(changes);
  const answer = [
    `A fresh context of ${agent} starts at ${amountOf(total)}.`,
    changes.length > 0
      ? `${counted(changes.length, "change")} would save about ${amountOf(saving)}.`
      : "No change would save much.",
  ];
  const steps = changes.flatMap((change, index) => [
    ...wrap(`${index + 1}. Save about ${amountOf(change)}: ${titleOf(change, short)}.`, columns, 3),
    ...wrap(`   ${change.how}`, columns, 3),
  ]);
  const prose = (lines: string[]): string => lines.flatMap((line) => wrap(line, columns, 0)).join("\n");
  return [prose(answer), partsTable(report, short, columns), prose(notesOn(report)), steps.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function partsTable({ parts, remainder }: ContextReport, short: (name: string) => string, columns: number): string {
  const row = (name: string, members: readonly Part[], use = ""): string[] => [
    name,
    ...cellsOf(
      sumOf(members),
      members.some(({ isEstimate }) => isEstimate),
    ),
    use,
  ];
  const groups = [...new Set(parts.map(({ group }) => group))]
    .map((group) => ({ group, members: parts.filter((part) => part.group === group) }))
    .sort((one, other) => tokensIn(other.members) - tokensIn(one.members));
  const rows = groups.flatMap(({ group, members }) => {
    const rest = members.length > PARTS_SHOWN + 1 ? members.slice(PARTS_SHOWN) : [];
    const shown = members.slice(0, members.length - rest.length);
    return [
      row(TITLES[group], members),
      ...shown.map((part) => row(`  ${short(part.name)}`, [part], useOf([part]))),
      ...(rest.length > 0 ? [row(`  ${rest.length} more`, rest, useOf(rest))] : []),
    ];
  });
  rows.push(["The remainder", ...cellsOf(remainder, true), ""]);
  const headings = ["TOKENS>", "A DAY>", parts.some(({ isUsed }) => isUsed !== null) ? "USED" : ""];
  const figures = table(
    headings,
    rows.map((cells) => cells.slice(1)),
  ).split("\n");
  const room = Math.max(8, columns - Math.max(...figures.map(widthOf)) - 2);
  const fit = (name: string): string =>
    name.startsWith("  ")
      ? `  ${truncate(oneLine(name.slice(2)), room - 2, name.includes("/") ? "start" : "end")}`
      : name;
  return table(
    ["PART", ...headings],
    rows.map(([name = "", ...cells]) => [fit(name), ...cells]),
  );
}

function notesOn({ parts, priced, searched: { sessions, subagents, since, gap } }: ContextReport): string[] {
  const spanMs = priced.to - priced.from;
  const searched = `${counted(sessions, "session")} and ${counted(subagents, "subagent")} since ${localTime(since).slice(0, 16)}`;
  return [
    `The total is measured. ~ marks our estimates${parts.every(({ isEstimate }) => isEstimate) ? "" : ", and the other sizes are the agent's own"}. The remainder is its own prompt and tools, and the first messages.`,
    `Dollars are for its ${counted(priced.requests, "request")} of the last ${formatDuration(spanMs)}${spanMs < DAY_MS ? ", taken as a whole day's" : ""}, without subagents.`,
    ...(parts.some(({ group }) => NOUNS[group])
      ? [
          gap
            ? `What was never used cannot be told: ${gap}.`
            : `Use was looked for in ${searched}${priced.to - since < DAY_MS ? ". That is under a day, so keep what you need now and then" : ""}.`,
        ]
      : []),
  ];
}

function titleOf({ type, group, names }: Change, short: (name: string) => string): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more, which --json names` : "";
  const list = names.slice(0, NAMES_SHOWN).map(short).join(", ") + more;
  return type === "halve"
    ? `halve ${list}`
    : `turn off the unused ${NOUNS[group]}${names.length > 1 ? "s" : ""} ${list}`;
}

function useOf(parts: readonly Part[]): string {
  const used = parts.filter(({ isUsed }) => isUsed).length;
  if (parts.some(({ isUsed }) => isUsed === null)) return "";
  return used === 0 ? "never" : used === parts.length ? "yes" : "some";
}

function sumOf(shares: readonly Share[]): Share {
  const isPriced = shares.every(({ usdPerDay }) => usdPerDay !== null);
  return {
    tokens: tokensIn(shares),
    usdPerDay: isPriced ? shares.reduce((sum, one) => sum + (one.usdPerDay ?? 0), 0) : null,
  };
}

function cellsOf({ tokens, usdPerDay }: Share, isEstimate: boolean): string[] {
  return [`${isEstimate ? "~" : ""}${tokens.toLocaleString("en-US")}`, usdPerDay === null ? "-" : formatUsd(usdPerDay)];
}

function amountOf({ tokens, usdPerDay }: Share): string {
  return `${counted(tokens, "token")}${usdPerDay === null ? "" : ` (${formatUsd(usdPerDay)} a day)`}`;
}
