import type { Replayed, Shrinking } from "./replay.ts";
import { Replay } from "./replay.ts";
import type { SampledRequest, SampledSession } from "./sample.ts";

/** Trying every gap takes the square of a session's length. A larger sample gets fewer, evenly spread. */
const STEPS_MAX = 4e6;
const GAPS_MIN = 30;
const FREE: Replayed = { usd: 0, resets: 0, midTurnResets: 0, stalledTurnResets: 0 };
const NO_WAY: Replayed = { ...FREE, usd: Infinity };

export interface Hindsight {
  /** The cheapest way with each number of resets, from none. */
  byResets: Replayed[];
  cheapest: Replayed;
}

/** The best places for a session's resets, for one who knows all of it. */
export function hindsightOf(
  { requests }: SampledSession,
  shrinking: Shrinking,
  resetsMax: number,
  sampleRequests: number,
): Hindsight {
  const end = requests.length - 1;
  const places = placesIn(requests, Math.max(GAPS_MIN, (2 * STEPS_MAX) / sampleRequests));
  // For each place, the cheapest ways up to a reset there. The last in each list may have any number of resets.
  const ways = new Map([...places, end].map((index) => [index, Array<Replayed>(resetsMax + 2).fill(NO_WAY)]));
  ways.set(-1, [FREE, ...Array<Replayed>(resetsMax).fill(NO_WAY), FREE]);
  for (const start of [-1, ...places]) {
    const run = new Replay(shrinking);
    const from = ways.get(start) ?? [];
    if (requests[start]) run.reset(requests[start]);
    for (let index = start + 1; index <= end; index++) {
      const request = requests[index] as SampledRequest;
      run.pay(request);
      const to = ways.get(index);
      if (!to) continue;
      if (index === end) extend(from, to, { ...FREE, usd: run.usd });
      else extend(from, to, oneReset(run.usd + run.memoUsd(request, true), request, requests[index + 1]));
    }
  }
  const all = ways.get(end) ?? [];
  return { byResets: all.slice(0, -1), cheapest: all.at(-1) ?? NO_WAY };
}

/** The cheapest way to share at most this many resets out among sessions. */
export function bestShare(sessions: readonly Hindsight[], resets: number): Replayed {
  let best: Replayed[] = [FREE];
  for (const { byResets } of sessions) {
    const next: Replayed[] = [];
    for (const way of best)
      for (const own of byResets) {
        const count = way.resets + own.resets;
        if (count <= resets && way.usd + own.usd < (next[count]?.usd ?? Infinity)) next[count] = sumOf([way, own]);
      }
    best = next.filter(Boolean);
  }
  return best.reduce((one, other) => (other.usd < one.usd ? other : one));
}

export function sumOf(parts: readonly Replayed[]): Replayed {
  const sum = (name: keyof Replayed): number => parts.reduce((total, part) => total + part[name], 0);
  return {
    usd: sum("usd"),
    resets: sum("resets"),
    midTurnResets: sum("midTurnResets"),
    stalledTurnResets: sum("stalledTurnResets"),
  };
}

function oneReset(usd: number, { endsTurn }: SampledRequest, next: SampledRequest | undefined): Replayed {
  const isStalled = next?.miss === "idle";
  return { usd, resets: 1, midTurnResets: +(!endsTurn && !isStalled), stalledTurnResets: +(!endsTurn && isStalled) };
}

function extend(from: readonly Replayed[], to: Replayed[], step: Replayed): void {
  const { usd, resets } = step;
  const last = from.length - 1;
  for (let count = 0; count <= last; count++) {
    const way = from[count] ?? NO_WAY;
    const target = count === last ? last : count + resets;
    if ((target < last || count === last) && way.usd + usd < (to[target]?.usd ?? 0)) to[target] = sumOf([way, step]);
  }
}

/** The requests after which a reset is tried: an even spread, and as many of those before the longest cold gaps. */
function placesIn(requests: readonly SampledRequest[], count: number): number[] {
  const all = Array.from({ length: requests.length - 1 }, (_, index) => index);
  const stride = Math.ceil(all.length / count);
  const gapAfter = (index: number): number => (requests[index + 1]?.miss && requests[index + 1]?.gapMs) || 0;
  const cold = all.filter(gapAfter).sort((one, other) => gapAfter(other) - gapAfter(one));
  const chosen = new Set(cold.slice(0, count));
  return all.filter((index) => index % stride === 0 || chosen.has(index));
}
