import { formatUsd } from "../../policies/format.ts";
import type { CacheStanding } from "../fleet/cache-standing.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { localTime } from "../platform/time.ts";

/** As "41m $1.90": the time left, and the price of a miss. */
export function cacheCell({ cache }: AgentRow): string {
  return cache ? [timeLeftOf(cache), cache.missUsd === null ? [] : formatUsd(cache.missUsd)].flat().join(" ") : "";
}

/** With a time of day, for a line that is not redrawn while the agent is idle. */
export function cacheSentence(cache: CacheStanding): string {
  const miss = cache.missUsd === null ? "" : `, a miss costs ${formatUsd(cache.missUsd)}`;
  return `${cache.secondsLeft > 0 ? "ends" : "ended"} ${localTime(cache.endsAt).slice(11, 16)}${miss}`;
}

function timeLeftOf({ secondsLeft }: CacheStanding): string {
  return secondsLeft === 0 ? "cold" : secondsLeft < 60 ? `${secondsLeft}s` : `${Math.floor(secondsLeft / 60)}m`;
}
