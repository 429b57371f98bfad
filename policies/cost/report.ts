import type { MissCause } from "./misses.ts";
import { PRICES_DATE } from "./price-list.ts";
import type { Tokens } from "./request.ts";
import type { MissTotal, SessionSpending, Spending } from "./spending.ts";
import type { Tally } from "./tally.ts";

interface Money {
  /** Null where a request has no price. */
  costUsd: number | null;
  pricedUsd: number;
  unpricedRequests: number;
}

export interface Figures extends Money {
  requests: number;
  tokens: Tokens;
}

/** The fields of `cost --json`. Fields are only ever added. */
export interface CostReport {
  pricesDate: string;
  total: Figures & { usd: Tokens };
  subagents: Figures;
  memos: Figures;
  aboveThreshold: Figures & { thresholds: number[] };
  cacheMisses: (MissTotal & Money & { cause: MissCause })[];
  projects: (Figures & { project: string })[];
  models: (Figures & { model: string })[];
  days: (Figures & { day: string })[];
  sessions: (Omit<SessionSpending, "billed"> & Money)[];
  paths: readonly string[];
  unknownModels: string[];
}

export function costReport(spending: Spending, paths: readonly string[]): CostReport {
  const days = [...spending.days].sort(([one], [other]) => (one < other ? -1 : 1));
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
    projects: dearestFirst(spending.projects).map(([project, tally]) => ({ project, ...figures(tally) })),
    models: dearestFirst(spending.models).map(([model, tally]) => ({ model, ...figures(tally) })),
    days: days.map(([day, tally]) => ({ day, ...figures(tally) })),
    sessions: sessions.map(({ billed, ...session }) => ({ ...session, ...money(billed) })),
    paths,
    unknownModels: [...spending.models.keys()].filter((model) => !spending.prices.of(model)),
  };
}

function figures(tally: Tally): Figures {
  return { requests: tally.requests, tokens: tally.tokens, ...money(tally) };
}

function money({ unpricedRequests, pricedUsd }: Omit<Money, "costUsd">): Money {
  return { costUsd: unpricedRequests > 0 ? null : pricedUsd, pricedUsd, unpricedRequests };
}

function dearestFirst<Key, Value extends { pricedUsd: number }>(map: Map<Key, Value>): [Key, Value][] {
  return [...map].sort((one, other) => other[1].pricedUsd - one[1].pricedUsd);
}
