import { ASSUMED, restartCostOf } from "./assumptions.ts";
import type { ModelInputs } from "./model.ts";
import type { Price } from "./price-list.ts";
import { ratesOf } from "./prices.ts";
import type { SampledRequest, SampledSession } from "./sample.ts";

export type InputSource = "given" | "history" | "transcripts" | "prices" | "assumed";

export interface Sourced {
  value: number;
  source: InputSource;
}

/** The model's inputs, and the measurements behind its baseline and restart cost. */
export type Fit = Record<
  | keyof ModelInputs
  | "firstContext"
  | "memoTokens"
  | "ledgerTokens"
  | "rereadTokens"
  | "compactionBaseline"
  | "compactionCost",
  Sourced
>;

/** The opening requests of a context, in which an agent finds its bearings. */
const OPENING_REQUESTS = 10;
/** A longer gap is a break, not work. */
const WORKING_GAP_MS_MAX = 5 * 60_000;
const OBSERVATIONS_MIN = 3;

/** Each input is given, else measured on our rotations, else measured on all sessions, else assumed. */
export function fitInputs(sessions: readonly SampledSession[], price: Price | null, given: Partial<ModelInputs>): Fit {
  const pick = (name: keyof ModelInputs, otherwise: Sourced): Sourced => from("given", given[name]) ?? otherwise;
  const { grown, steps, workingMs, workingSteps, written, writtenForAnHour } = totalsOf(sessions);
  const growth = pick("growth", from("transcripts", grown / steps || undefined) ?? assumed(ASSUMED.growth));
  const pace = pick("pace", from("transcripts", (workingSteps / workingMs) * 60_000) ?? assumed(ASSUMED.pace));
  const rates =
    price && ratesOf(price, { hourShare: written ? writtenForAnHour / written : 1, fast: false, isRegional: false }, 0);
  const read = pick("read", from("prices", rates ? rates.cacheRead / rates.input : undefined) ?? assumed(ASSUMED.read));
  const write = pick(
    "write",
    from("prices", rates ? rates.cacheWrite / rates.input : undefined) ?? assumed(ASSUMED.write),
  );

  const handoffs = sessions.flatMap((session) => session.handoffs);
  const handoffRequests = pick(
    "handoffRequests",
    typical(
      "history",
      handoffs.map(({ requests }) => requests),
    ) ?? assumed(ASSUMED.handoffRequests),
  );
  const memoTokens =
    typical(
      "history",
      handoffs.map(({ outputTokens }) => outputTokens),
    ) ?? assumed(ASSUMED.memoTokens);

  const ledgerTokens = assumed(ASSUMED.ledgerTokens);
  const handoffTokens = memoTokens.value + ledgerTokens.value;
  const [started, resumed] = [openings(sessions, "session"), openings(sessions, "rotation")];
  const sizes = (contexts: Opening[], less = 0): number[] =>
    contexts.map(({ first }) => Math.max(0, first.context - less));
  const firstContext =
    typical("history", sizes(resumed, handoffTokens)) ??
    typical("transcripts", [...sizes(started), ...sizes(resumed, handoffTokens)], 1) ??
    assumed(ASSUMED.firstContext);
  const rereadIn = ({ first, settled }: Opening): number[] =>
    settled ? [Math.max(0, settled.context - first.context - OPENING_REQUESTS * growth.value)] : [];
  // Only a context that took over work in progress shows this. An ordinary start would flatter rotation.
  const rereadTokens = typical("history", resumed.flatMap(rereadIn)) ?? assumed(ASSUMED.rereadTokens);
  const baseline = pick("baseline", {
    value: firstContext.value + handoffTokens + rereadTokens.value,
    source: firstContext.source,
  });

  const shared = median([...started, ...resumed].map(({ first }) => first.cacheRead));
  const restart = (size: number, output: number): number =>
    restartCostOf({ baseline: size, read: read.value, write: write.value }, output, shared);
  const restartCost = pick("restartCost", {
    value: restart(baseline.value, memoTokens.value),
    source: memoTokens.source,
  });
  const compactionBaseline = assumed(Math.max(0, baseline.value - handoffTokens) + ASSUMED.summaryTokens);
  const compactionCost = assumed(restart(compactionBaseline.value, ASSUMED.summaryTokens));
  return {
    baseline,
    growth,
    read,
    write,
    handoffRequests,
    restartCost,
    pace,
    firstContext,
    memoTokens,
    ledgerTokens,
    rereadTokens,
    compactionBaseline,
    compactionCost,
  };
}

export function valuesOf(fit: Fit): Record<keyof Fit, number> {
  return Object.fromEntries(Object.entries(fit).map(([name, { value }]) => [name, value])) as Record<keyof Fit, number>;
}

type Totals = Record<"grown" | "steps" | "workingMs" | "workingSteps" | "written" | "writtenForAnHour", number>;

function totalsOf(sessions: readonly SampledSession[]): Totals {
  const totals = { grown: 0, steps: 0, workingMs: 0, workingSteps: 0, written: 0, writtenForAnHour: 0 };
  for (const { requests } of sessions) {
    requests.forEach(({ context, gapMs, cacheWrite, hourShare }, index) => {
      const growth = context - (requests[index - 1]?.context ?? Infinity);
      if (growth >= 0) totals.grown += growth;
      if (growth >= 0) totals.steps += 1;
      if (gapMs > 0 && gapMs <= WORKING_GAP_MS_MAX) {
        totals.workingMs += gapMs;
        totals.workingSteps += 1;
      }
      totals.written += cacheWrite;
      totals.writtenForAnHour += cacheWrite * hourShare;
    });
  }
  return totals;
}

/** A context's first request, and the one by which the agent has found its bearings. */
interface Opening {
  first: SampledRequest;
  settled: SampledRequest | undefined;
}

function openings(sessions: readonly SampledSession[], by: SampledRequest["opens"]): Opening[] {
  const found: Opening[] = [];
  for (const { requests } of sessions)
    for (const [index, first] of requests.entries())
      if (first.opens === by) found.push({ first, settled: requests[index + OPENING_REQUESTS] });
  return found;
}

function from(source: InputSource, value: number | undefined): Sourced | undefined {
  return value !== undefined && Number.isFinite(value) ? { value, source } : undefined;
}

function assumed(value: number): Sourced {
  return { value, source: "assumed" };
}

function typical(source: InputSource, values: number[], least = OBSERVATIONS_MIN): Sourced | undefined {
  return values.length >= least ? { value: median(values), source } : undefined;
}

function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? 0;
}
