import { MISS_CAUSES } from "../../policies/cost/misses.ts";
import type { CostReport, Figures } from "../../policies/cost/report.ts";
import { TOKEN_KINDS } from "../../policies/cost/request.ts";
import { counted, formatTokens, formatUsd, oneLine } from "../../policies/format.ts";
import { withTilde, wrapLines } from "./columns.ts";
import { tableFitted } from "./spare-columns.ts";

const ROWS_SHOWN = 15;
const KIND_TITLES = { cacheRead: "cache reads", cacheWrite: "cache writes", input: "input", output: "output" };

interface CostView {
  home: string;
  columns: number;
  all: boolean;
  hasOwnPrices: boolean;
}

export function renderCost(report: CostReport, view: CostView): string {
  const { total, aboveThreshold: above } = report;
  const { home, columns, all } = view;
  const share = (usd: number): string => (total.pricedUsd > 0 ? `${Math.round((usd / total.pricedUsd) * 100)}%` : "-");
  const section = <Row extends Figures>(title: string, entries: Row[], nameOf: (row: Row) => string): string => {
    const shown = all ? entries : entries.slice(0, ROWS_SHOWN);
    const rows = shown.map((row) => [
      nameOf(row),
      row.requests.toLocaleString("en-US"),
      formatTokens(TOKEN_KINDS.reduce((sum, kind) => sum + row.tokens[kind], 0)),
      dollars(row),
      row.unpricedRequests ? "-" : share(row.pricedUsd),
    ]);
    const more = shown.length < entries.length ? `\n${entries.length - shown.length} more; --all shows them.` : "";
    return fittedTable([title, "REQUESTS>", "TOKENS>", "COST>", "SHARE>"], rows, columns) + more;
  };
  const kinds = TOKEN_KINDS.map((kind) => [
    KIND_TITLES[kind],
    formatTokens(total.tokens[kind]),
    dollars({ ...total, pricedUsd: total.usd[kind] }),
    share(total.usd[kind]),
  ]);
  const misses = report.cacheMisses.map((sum) => [
    MISS_CAUSES[sum.cause],
    sum.requests.toLocaleString("en-US"),
    formatTokens(sum.tokens),
    dollars(sum),
    share(sum.pricedUsd),
  ]);
  const threshold =
    above.thresholds.length === 1
      ? `the threshold of ${formatTokens(above.thresholds[0] ?? 0)}`
      : "each project's threshold";
  const aboveText =
    above.requests > 0
      ? `Context above ${threshold} cost ${dollars(above)} (${share(above.pricedUsd)}), in ${counted(above.requests, "request")}.\n\`herd-resume tune\` shows what rotating would save.`
      : `No context went above ${threshold}.`;
  return [
    wrapLines(summaryOf(report, view), columns),
    fittedTable(["KIND", "TOKENS>", "COST>", "SHARE>"], kinds, columns),
    section("PROJECT", report.projects, ({ project }) => withTilde(project, home)),
    section("MODEL", report.models, ({ model }) => model),
    section("DAY", report.days.toReversed(), ({ day }) => day),
    wrapLines(aboveText, columns),
    misses.length > 0
      ? fittedTable(["CACHE MISSES, BY LIKELY CAUSE", "REQUESTS>", "TOKENS>", "EXTRA COST>", "SHARE>"], misses, columns)
      : "No cache misses.",
  ].join("\n\n");
}

function summaryOf({ total, subagents, memos, sessions, paths, pricesDate }: CostReport, view: CostView): string {
  const folders = paths.slice(0, ROWS_SHOWN).map((path) => withTilde(path, view.home));
  if (paths.length > ROWS_SHOWN) folders.push(`${paths.length - ROWS_SHOWN} more`);
  const part = (who: string, sum: Figures): string[] =>
    sum.requests > 0 ? [`${who} ${counted(sum.requests, "request")}, for ${dollars(sum)}.`] : [];
  return [
    `${dollars(total)} for ${counted(total.requests, "request")} in ${counted(sessions.length, "session")}, at API list prices of ${pricesDate}${view.hasOwnPrices ? " and your own" : ""}.`,
    ...part("Subagents made", subagents),
    ...part("herd-resume's own memos took", memos),
    `Read from ${oneLine(folders.join(", "))}.`,
  ].join("\n");
}

/** The name and the dollars stay at any width. */
function fittedTable(headings: readonly string[], rows: readonly (readonly string[])[], columns: number): string {
  return tableFitted({ columns, spare: ["TOKENS>", "REQUESTS>", "SHARE>"], cut: "start" }, headings, rows);
}

function dollars({ requests, unpricedRequests, pricedUsd }: Omit<Figures, "tokens">): string {
  if (unpricedRequests === 0) return formatUsd(pricedUsd);
  return unpricedRequests === requests ? "no price" : `over ${formatUsd(pricedUsd)}`;
}
