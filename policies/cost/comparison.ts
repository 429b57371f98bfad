import type { Settings } from "../model/settings.ts";
import { GROWTH_MIN } from "../model/threshold.ts";
import { ASSUMED } from "./assumptions.ts";
import type { Fit } from "./fit.ts";
import { valuesOf } from "./fit.ts";
import { bestShare, hindsightOf, sumOf } from "./hindsight.ts";
import type { Replayed, Shrinking } from "./replay.ts";
import { replay } from "./replay.ts";
import { compacting, rotating } from "./replayed-policies.ts";
import type { SampledSession } from "./sample.ts";

export type PolicyName =
  | "never"
  | "compaction"
  | "compaction-and-idle"
  | "compaction-as-often"
  | "size"
  | "ours"
  | "ours-auto"
  | "hindsight-as-often"
  | "hindsight";

export interface PolicyRow extends Omit<Replayed, "usd"> {
  policy: PolicyName;
  /** The size at which it resets, if it has one. */
  threshold: number | null;
  costUsd: number;
  /** Its cost over that of `compaction`. */
  ratio: number;
  /** Its cost over that of `compaction-and-idle`, which is the agent as it ships. */
  ratioToShipped: number;
}

/** The sessions of one model, and how their contexts are made small. */
export interface Group {
  sessions: readonly SampledSession[];
  rotation: Shrinking;
  compaction: Shrinking;
}

const STEP_TOKENS = 1000;
/** Hindsight may give a session this many more resets than we make in it. */
const SPARE_RESETS = 4;

export function groupOf(sessions: readonly SampledSession[], fit: Fit): Group {
  const inputs = valuesOf(fit);
  const sparedAtTurnEnd = Math.min(ASSUMED.sparedAtTurnEnd, inputs.rereadTokens, inputs.baseline);
  // A restart cost that was given may be less than the memo that it includes.
  const outputTokens = Math.min(inputs.memoTokens, inputs.restartCost / ASSUMED.outputMultiplier);
  return {
    sessions,
    rotation: {
      ...{ baseline: inputs.baseline, sparedAtTurnEnd },
      ...{ requests: inputs.handoffRequests, outputTokens, cost: inputs.restartCost },
    },
    compaction: {
      ...{ baseline: inputs.compactionBaseline, sparedAtTurnEnd },
      ...{ requests: 1, outputTokens: ASSUMED.summaryTokens, cost: inputs.compactionCost },
    },
  };
}

export function replayRotating({ sessions, rotation }: Group, settings: Settings, isFitted = false): Replayed[] {
  const guarded = { ...settings, threshold: allowed(settings.threshold, rotation) };
  return sessions.map((session) => replay(session, rotating(guarded, rotation, isFitted), rotation));
}

export function replayCompacting({ sessions, compaction }: Group, threshold: number, whenIdle = true): Replayed[] {
  return sessions.map((session) => replay(session, compacting(allowed(threshold, compaction), whenIdle), compaction));
}

/** Each way of keeping a context small, at the threshold of `settings`. */
export function compare(groups: readonly Group[], settings: Settings): PolicyRow[] {
  const { threshold } = settings;
  const total = (each: (group: Group) => Replayed[]): Replayed => sumOf(groups.flatMap(each));
  const compactingAt = (size: number, whenIdle = true): Replayed =>
    total((group) => replayCompacting(group, size, whenIdle));
  const requests = groups
    .flatMap(({ sessions }) => sessions)
    .reduce((sum, session) => sum + session.requests.length, 0);
  const ours = total((group) => replayRotating(group, settings));
  const hindsight = groups.flatMap((group) => {
    const own = replayRotating(group, settings);
    const resetsMax = (index: number): number => Math.min(ours.resets, (own[index]?.resets ?? 0) + SPARE_RESETS);
    return group.sessions.map((session, index) => hindsightOf(session, group.rotation, resetsMax(index), requests));
  });
  const asOften = largestSizeFor(ours.resets, threshold, (size) => compactingAt(size).resets);
  const [bySize, shipped] = [compactingAt(threshold, false), compactingAt(threshold)];
  const rows: [PolicyName, number | null, Replayed][] = [
    ["never", null, compactingAt(Infinity, false)],
    ["compaction", threshold, bySize],
    ["compaction-and-idle", threshold, shipped],
    ["size", threshold, total((group) => replayRotating(group, { ...settings, early: false }))],
    ["ours", threshold, ours],
    ["ours-auto", null, total((group) => replayRotating(group, settings, true))],
    ["compaction-as-often", asOften, compactingAt(asOften)],
    ["hindsight-as-often", null, bestShare(hindsight, ours.resets)],
    ["hindsight", null, sumOf(hindsight.map(({ cheapest }) => cheapest))],
  ];
  return rows.map(([policy, size, { usd, ...counts }]) => ({
    policy,
    threshold: size,
    costUsd: usd,
    ratio: usd / bySize.usd,
    ratioToShipped: usd / shipped.usd,
    ...counts,
  }));
}

/** The loop guard: no context is shrunk before it has grown. */
function allowed(threshold: number, { baseline }: Shrinking): number {
  return Math.max(threshold, baseline + GROWTH_MIN);
}

function largestSizeFor(resets: number, most: number, resetsAt: (size: number) => number): number {
  let [low, high] = [1, Math.floor(most / STEP_TOKENS)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (resetsAt(middle * STEP_TOKENS) >= resets) low = middle;
    else high = middle - 1;
  }
  return low * STEP_TOKENS;
}
