import type { Settings } from "../model/settings.ts";
import { GROWTH_MIN } from "../model/threshold.ts";
import type { Group, PolicyRow } from "./comparison.ts";
import { compare, groupOf, replayCompacting, replayRotating } from "./comparison.ts";
import { type Curve, type CurveRow, curveOf, formulaCurve, thresholdsFrom } from "./curve.ts";
import { type Fit, fitInputs, valuesOf } from "./fit.ts";
import { sumOf } from "./hindsight.ts";
import type { ModelInputs } from "./model.ts";
import type { Prices } from "./prices.ts";
import { handoffsUsd, reallySpent } from "./replay.ts";
import type { SampledSession } from "./sample.ts";
import { entryOf } from "./tally.ts";

/** The replay at one threshold. */
export interface Outcome {
  costUsd: number;
  rotations: number;
  /** Had the agent compacted by itself instead: at the same size, and when idle. */
  compactionUsd: number;
}

/** The advice for some sessions. */
export interface Advice extends Omit<Curve, "rows"> {
  /** `formula`: too few sessions are long enough for their replay to tell thresholds apart. */
  method: "replay" | "formula";
  rows: (CurveRow & Partial<Outcome>)[];
  formulaBest: number;
  inputs: Fit;
  sessions: number;
  /** Those that grew well past the formula's best. */
  longSessions: number;
  requests: number;
  spentUsd: number;
  /** Savings at `best`; negative for a loss. */
  saving: { againstSpentUsd: number; againstCompactionUsd: number } | null;
}

export interface Tuning extends Advice {
  models: ({ model: string } & Advice)[];
  /** What our memos really cost. It is in the curve's costs, and not in those of `policies`. */
  memosUsd: number;
  /** Empty with no sessions. */
  policies: PolicyRow[];
}

export const LONG_SESSIONS_MIN = 5;
export const LONG_FACTOR = 1.5;

/** With no sessions, this is the formula alone. */
export function tune(
  sessions: readonly SampledSession[],
  prices: Prices,
  given: Partial<ModelInputs>,
  settings: Settings,
): Tuning {
  const byModel = new Map<string, SampledSession[]>();
  for (const session of sessions) entryOf(byModel, session.model, () => []).push(session);
  const groups = [...byModel]
    .map(([model, own]) => {
      const fit = fitInputs(own, prices.of(model), given);
      const group = groupOf(own, fit);
      return { model, own, fit, group, outcomeAt: replayer(group, settings), spentUsd: spentOn(own) };
    })
    .sort((one, other) => other.spentUsd - one.spentUsd);
  const together = (threshold: number): Outcome => {
    const outcomes = groups.map(({ outcomeAt }) => outcomeAt(threshold));
    const sum = (name: keyof Outcome): number => outcomes.reduce((total, outcome) => total + outcome[name], 0);
    return { costUsd: sum("costUsd"), rotations: sum("rotations"), compactionUsd: sum("compactionUsd") };
  };
  const dearest = groups[0] ? prices.of(groups[0].model) : null;
  return {
    ...advise(sessions, fitInputs(sessions, dearest, given), together),
    models: groups.map(({ model, own, fit, outcomeAt }) => ({ model, ...advise(own, fit, outcomeAt) })),
    memosUsd: handoffsUsd(sessions.flatMap(({ handoffs }) => handoffs)),
    policies:
      groups.length > 0
        ? compare(
            groups.map(({ group }) => group),
            settings,
          )
        : [],
  };
}

/** The loop guard refuses to rotate below this. */
export function lowestAllowed({ baseline }: Fit): number {
  return Math.ceil((baseline.value + GROWTH_MIN) / 1000) * 1000;
}

function advise(sessions: readonly SampledSession[], fit: Fit, outcomeAt: (threshold: number) => Outcome): Advice {
  const inputs = valuesOf(fit);
  // The formula alone answers a question about the model, which has no loop guard.
  const lowest = sessions.length > 0 ? lowestAllowed(fit) : inputs.baseline + 1;
  const formula = formulaCurve(inputs, lowest);
  const longSessions = sessions.filter(({ requests }) =>
    requests.some(({ context }) => context > formula.best * LONG_FACTOR),
  ).length;
  const thresholds = thresholdsFrom(lowest);
  const isEnough = longSessions >= LONG_SESSIONS_MIN && thresholds.length > 0;
  const curve = isEnough ? curveOf((threshold) => outcomeAt(threshold).costUsd, inputs, thresholds) : formula;
  const spentUsd = spentOn(sessions);
  const { costUsd, compactionUsd } = outcomeAt(curve.best);
  return {
    ...curve,
    rows: curve.rows.map((row) => (sessions.length > 0 ? { ...row, ...outcomeAt(row.threshold) } : row)),
    method: isEnough ? "replay" : "formula",
    formulaBest: formula.best,
    inputs: fit,
    sessions: sessions.length,
    longSessions,
    requests: sessions.reduce((sum, { requests }) => sum + requests.length, 0),
    spentUsd,
    saving:
      sessions.length > 0
        ? { againstSpentUsd: spentUsd - costUsd, againstCompactionUsd: compactionUsd - costUsd }
        : null,
  };
}

function replayer(group: Group, settings: Settings): (threshold: number) => Outcome {
  const known = new Map<number, Outcome>();
  const paidUsd = handoffsUsd(group.sessions.flatMap(({ handoffs }) => handoffs));
  const replayAll = (threshold: number): Outcome => {
    const { usd, resets } = sumOf(replayRotating(group, { ...settings, threshold }));
    const compactionUsd = sumOf(replayCompacting(group, threshold)).usd + paidUsd;
    return { costUsd: usd + paidUsd, rotations: resets, compactionUsd };
  };
  return (threshold) => entryOf(known, threshold, () => replayAll(threshold));
}

function spentOn(sessions: readonly SampledSession[]): number {
  return sessions.reduce((sum, session) => sum + reallySpent(session), 0);
}
