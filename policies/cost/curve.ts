import { cheapestThreshold, costPerRequest, type ModelInputs, minutesBetween } from "./model.ts";

export interface CurveRow {
  threshold: number;
  overBestPercent: number;
  /** Of work, between two rotations of one agent. */
  minutesBetween: number;
}

export interface Curve {
  best: number;
  largestWithin5Percent: number;
  rows: CurveRow[];
}

const NEAR_BEST = 1.05;
const ALWAYS_SHOWN_FROM = 150_000;
/** Steps of 10k to 300k, then of 50k to 500k, then of 100k. */
const THRESHOLDS = Array.from({ length: 90 }, (_, index) => (index + 1) * 10_000).filter(
  (threshold) => threshold % (threshold <= 300_000 ? 10_000 : threshold <= 500_000 ? 50_000 : 100_000) === 0,
);

export function thresholdsFrom(lowest: number): number[] {
  return THRESHOLDS.filter((threshold) => threshold >= lowest);
}

/** `candidates` ascend, and the best is sought among them. */
export function curveOf(
  cost: (threshold: number) => number,
  inputs: ModelInputs,
  shown: readonly number[],
  candidates: readonly number[] = shown,
): Curve {
  // Of equal costs, the largest threshold rotates least.
  const best = candidates.reduce((cheapest, threshold) => (cost(threshold) <= cost(cheapest) ? threshold : cheapest));
  return {
    best,
    largestWithin5Percent: candidates.findLast((threshold) => cost(threshold) <= cost(best) * NEAR_BEST) ?? best,
    rows: shown.map((threshold) => ({
      threshold,
      overBestPercent: Math.round((cost(threshold) / cost(best) - 1) * 1000) / 10,
      minutesBetween: Math.round(minutesBetween(inputs, threshold) * 10) / 10,
    })),
  };
}

/** The model's own curve, to the nearest 1k above `lowest`. Its steep rise near the baseline is left out. */
export function formulaCurve(inputs: ModelInputs, lowest: number): Curve {
  const cheapest = Math.max(Math.round(cheapestThreshold(inputs) / 1000), Math.ceil(lowest / 1000)) * 1000;
  const candidates = Array.from({ length: 2000 }, (_, index) => cheapest + index * 1000);
  const cost = (threshold: number): number => costPerRequest(inputs, threshold);
  const { largestWithin5Percent } = curveOf(cost, inputs, [], candidates);
  const start = Math.max(lowest, Math.min(ALWAYS_SHOWN_FROM, (inputs.baseline * 2 + cheapest) / 3));
  const shown = [...new Set([...thresholdsFrom(start), cheapest, largestWithin5Percent])].sort(
    (one, other) => one - other,
  );
  return curveOf(cost, inputs, shown, candidates);
}
