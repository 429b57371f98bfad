import { PARTS } from "../handoff/delivery.ts";
import { wokeSince } from "../model/clock.ts";
import { lastUnconfirmedAt } from "../model/keys.ts";
import { needsNoKeys } from "../model/methods.ts";
import type { EventOf } from "./events.ts";
import { setMemo } from "./moves.ts";
import { type Agent, type Cycle, memoOf } from "./state.ts";

/** A resumed session in a new process, as after a herdr restart, takes over where the old process stood. */
export function adopt(agent: Agent, { former, inPane, memoFile }: EventOf<"enrolled">, now: number): void {
  // Keys that were meant for an earlier process in this pane would reach this one.
  const sentAt = [...inPane, former ?? agent].map(({ keys }) => lastUnconfirmedAt(keys) ?? 0);
  agent.keys.unconfirmedSentAt = Math.max(...sentAt) || null;
  // A sleep since then counts for none of that wait.
  const { clock } = agent;
  const wakes = [...inPane, former ?? agent].map((other) => wokeSince(other, clock, now));
  if (clock) clock.wokeAt = Math.max(...wakes);
  if (!former) return;
  // Its transcript has rows from before the clock was set back.
  if (clock) clock.setBack = former.clock?.setBack ?? null;

  const { session, context, requestedAt, paused, resets, delivery, keys } = former;
  Object.assign(agent, { session, context, requestedAt, paused, resets, cycle: cycleAfterExit(former.cycle) });
  // The mod will be loaded here too, most likely. Nothing is typed before it has had time to say so.
  // What failed in the old process may have failed because that was ending.
  agent.mod = former.mod && { ...former.mod, calledAt: now, canFork: false, fault: null, failure: null };
  agent.work.answerPath = former.work.answerPath;
  // Injected text that no request has used yet is not part of the saved session. A swap's is.
  const wasInjected = context.baseline === null && context.origin !== "swap";
  agent.delivery = delivery && wasInjected ? { ...delivery, pending: PARTS } : null;
  // The old process may have taken the resume prompt just before it ended; its transcript will tell.
  agent.keys.typing = agent.cycle.phase === "resuming" && keys.typing?.enters ? keys.typing : null;
  agent.keys.draftClearedAt = agent.turn.at;
  agent.answeredAt = former.answeredAt;
  // The last report of the old turn shows whether the transcript has gone on since.
  agent.turn = { ...agent.turn, at: former.turn.at, activityAt: former.turn.activityAt };
  // A memo that this session's record never saw may be another session's, or older than its last turn.
  if (memoFile && memoFile.stamp !== memoOf(agent)?.stamp)
    setMemo(agent, { ...memoFile, stale: true, promptsAfter: [] });
}

/** No reply comes to an ask or to an accepted prompt from a process that has ended, and its mod's job is gone. */
function cycleAfterExit(cycle: Cycle): Cycle {
  if (cycle.phase !== "watching" && cycle.phase !== "resuming" && needsNoKeys(cycle.courier.method))
    return { phase: "watching", memo: cycle.memo };
  if (cycle.phase === "asked") return { ...cycle, phase: "due" };
  return cycle.phase === "resuming" && cycle.acceptedAt !== null ? { phase: "watching", memo: null } : cycle;
}
