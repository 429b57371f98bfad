// A loop is the same call with the same result, again and again, with nothing new in between.

import { clip, oneLine } from "../format.ts";
import type { Entry, Result } from "../handoff/entries.ts";
import { isOurPrompt } from "../handoff/requests.ts";
import { Secrets } from "../handoff/secrets.ts";
import type { Activity, Loop } from "../model/attention.ts";

/** A call that succeeds may be a wait for something else, and gets longer. */
const REPEATS = { failed: 10, succeeded: 20 };
/** A loop can have a few steps. With more kinds of them, the work is taken to move. */
const KINDS_MAX = 4;
const CALL_LENGTH_MAX = 200;
/** No two runs take the same time. */
const DURATION = /\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec(?:ond)?s?)\b|\b\d\d:\d\d:\d\d(?:\.\d+)?/g;

type Call = Extract<Entry, { type: "call" }>;

/** Reads no further back than it has to. */
export function activityIn(newestFirst: Iterable<Entry>): Pick<Activity, "loop" | "openCall"> {
  const results = new Map<string, Result>();
  const seen = new Set<string>();
  const counts = new Map<string, number>();
  let openCall: string | null = null;
  for (const entry of newestFirst) {
    if (beginsWork(entry)) break;
    if (entry.type === "result") results.set(entry.callId, entry);
    // A swap writes the calls of its tail again.
    if (entry.type !== "call" || seen.has(entry.id)) continue;
    seen.add(entry.id);
    const result = results.get(entry.id);
    if (!result) {
      // Calls that are made together are answered in their order.
      if (counts.size === 0) openCall = nameOf(entry);
      continue;
    }
    const key = `${entry.tool}\0${inputOf(entry)}\0${result.failed ? result.text.replace(DURATION, "") : result.text}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (counts.size > KINDS_MAX) break;
    const loop = loopOf(entry, result, count);
    if (loop && !hasChangedOnce(counts, key)) return { loop, openCall };
  }
  return { loop: null, openCall };
}

function beginsWork(entry: Entry): boolean {
  if (entry.type === "prompt") return !isOurPrompt(entry.text);
  return entry.type === "interrupt" || (entry.type === "note" && entry.isOtherWork);
}

/** A tool that only looks at a running process gives the same answer for as long as that is silent. */
function loopOf(call: Call, { failed, exitCode }: Result, count: number): Loop | null {
  const { type } = call.action;
  const hasEnded = failed || type === "read" || type === "change" || (type === "command" && exitCode !== null);
  const isLoop = hasEnded && count >= REPEATS[failed ? "failed" : "succeeded"];
  return isLoop ? { call: nameOf(call), count, hasFailed: failed } : null;
}

/** Something was tried in between that had not been tried before. */
function hasChangedOnce(counts: ReadonlyMap<string, number>, repeated: string): boolean {
  return [...counts].some(([key, count]) => key !== repeated && count === 1);
}

/** A model describes the same command in other words each time. */
function inputOf({ action, text }: Call): string {
  return action.type === "command" ? action.command : text;
}

function nameOf(call: Call): string {
  const { action, tool } = call;
  const about = action.type === "change" && action.paths.length > 0 ? action.paths.join(" ") : inputOf(call);
  const text = action.type === "command" || action.type === "question" ? about : `${tool} ${about}`;
  return clip(oneLine(new Secrets().mask(text.slice(0, 20 * CALL_LENGTH_MAX))).trim(), CALL_LENGTH_MAX);
}
