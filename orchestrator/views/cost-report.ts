import { MISS_CAUSES } from "../../policies/cost/misses.ts";
import { PRICES_DATE } from "../../policies/cost/price-list.ts";
import { TOKEN_KINDS } from "../../policies/cost/request.ts";
import type { Spending } from "../../policies/cost/spending.ts";
import type { Tally } from "../../policies/cost/tally.ts";
import { counted, formatTokens, formatUsd, oneLine } from "../../policies/format.ts";
import type { JsonObject } from "../platform/text.ts";
import { table, truncate, withTilde } from "./columns.ts";

const ROWS_SHOWN = 15;
const KIND_TITLES = { cacheRead: "cache reads", cacheWrite: "cache writes", input: "input", output: "output" };

type Priced = Pick<Tally, "requests" | "unpricedRequests" | "pricedUsd">;

export function renderCost(spending: Spending, paths: readonly string[], home: string, showAll: boolean): string {
  const { total, subagents, memos, aboveThreshold, sessions, thresholds } = spending;
  const share = (usd: number): string => (total.pricedUsd > 0 ? `${Math.round((usd / total.pricedUsd) * 100)}%` : "-");
  const section = (title: string, entries: [string, Tally][]): string => {
    const shown = showAll ? entries : entries.slice(0, ROWS_SHOWN);
    const rows = shown.map(([name, tally]) => [
      name,
      tally.requests.toLocaleString("en-US"),
      formatTokens(tally.allTokens),
      dollars(tally),
      tally.unpricedRequests ? "-" : share(tally.pricedUsd),
    ]);
    const more = shown.length < entries.length ? `\n${entries.length - shown.length} more; --all shows them.` : "";
    return table([title, "REQUESTS>", "TOKENS>", "COST>", "SHARE>"], rows) + more;
  };
  const folders = paths.slice(0, ROWS_SHOWN).map((path) => withTilde(path, home));
  if (paths.length > ROWS_SHOWN) folders.push(`${paths.length - ROWS_SHOWN} more`);
  const kinds = TOKEN_KINDS.map((kind) => [
    KIND_TITLES[kind],
    formatTokens(total.tokens[kind]),
    dollars({ requests: total.requests, unpricedRequests: total.unpricedRequests, pricedUsd: total.usd[kind] }),
    share(total.usd[kind]),
  ]);
  const misses = dearestFirst(spending.misses).map(([cause, sum]) => [
    MISS_CAUSES[cause],
    String(sum.requests),
    formatTokens(sum.tokens),
    dollars(sum),
    share(sum.pricedUsd),
  ]);
  const threshold =
    thresholds.size === 1 ? `the threshold of ${formatTokens([...thresholds][0] ?? 0)}` : "each project's threshold";
  return [
    `${dollars(total)} for ${counted(total.requests, "request")} in ${counted(sessions.length, "session")}, at API list prices of ${PRICES_DATE}${Object.keys(spending.prices.overrides).length > 0 ? " and your own" : ""}.` +
      (subagents.requests > 0
        ? `\nSubagents made ${counted(subagents.requests, "request")}, for ${dollars(subagents)}.`
        : "") +
      (memos.requests > 0
        ? `\nherd-resume's own memos took ${counted(memos.requests, "request")}, for ${dollars(memos)}.`
        : "") +
      `\nRead from ${oneLine(folders.join(", "))}.`,
    table(["KIND", "TOKENS>", "COST>", "SHARE>"], kinds),
    section(
      "PROJECT",
      dearestFirst(spending.projects).map(([name, tally]) => [truncate(withTilde(name, home), 40, "start"), tally]),
    ),
    section("MODEL", dearestFirst(spending.models)),
    section("DAY", byDay(spending).reverse()),
    aboveThreshold.requests > 0
      ? `Context above ${threshold} cost ${dollars(aboveThreshold)} (${share(aboveThreshold.pricedUsd)}), in ${counted(aboveThreshold.requests, "request")}.\n\`herd-resume tune\` shows what rotating would save.`
      : `No context went above ${threshold}.`,
    misses.length > 0
      ? table(["CACHE MISSES, BY LIKELY CAUSE", "REQUESTS>", "TOKENS>", "EXTRA COST>", "SHARE>"], misses)
      : "No cache misses.",
  ].join("\n\n");
}

/** The fields of `cost --json`. Fields are only ever added. */
export function costJson(spending: Spending): JsonObject {
  const figures = (tally: Tally): JsonObject => ({ requests: tally.requests, tokens: tally.tokens, ...money(tally) });
  const rows = (key: string, entries: [string, Tally][]): JsonObject[] =>
    entries.map(([name, tally]) => ({ [key]: name, ...figures(tally) }));
  const sessions = spending.sessions.toSorted((one, other) => (one.file < other.file ? -1 : 1));
  return {
    pricesDate: PRICES_DATE,
    total: { ...figures(spending.total), usd: spending.total.usd },
    subagents: figures(spending.subagents),
    memos: figures(spending.memos),
    aboveThreshold: { thresholds: [...spending.thresholds], ...figures(spending.aboveThreshold) },
    cacheMisses: dearestFirst(spending.misses).map(([cause, sum]) => ({
      cause,
      requests: sum.requests,
      tokens: sum.tokens,
      ...money(sum),
    })),
    projects: rows("project", dearestFirst(spending.projects)),
    models: rows("model", dearestFirst(spending.models)),
    days: rows("day", byDay(spending)),
    sessions: sessions.map(({ billed, ...session }) => ({ ...session, ...money(billed) })),
  };
}

function money({ unpricedRequests, pricedUsd }: Priced): JsonObject {
  return { costUsd: unpricedRequests > 0 ? null : pricedUsd, pricedUsd, unpricedRequests };
}

function dollars({ requests, unpricedRequests, pricedUsd }: Priced): string {
  if (unpricedRequests === 0) return formatUsd(pricedUsd);
  return unpricedRequests === requests ? "no price" : `over ${formatUsd(pricedUsd)}`;
}

function dearestFirst<Key, Value extends Priced>(map: Map<Key, Value>): [Key, Value][] {
  return [...map].sort((one, other) => other[1].pricedUsd - one[1].pricedUsd);
}

function byDay({ days }: Spending): [string, Tally][] {
  return [...days].sort(([one], [other]) => (one < other ? -1 : 1));
}
