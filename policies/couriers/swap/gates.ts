import type { Gate } from "../../cycle/gates.ts";
import { coldCacheGate } from "../../cycle/gates.ts";
import { type Waiting, wait } from "../../cycle/waits.ts";
import { isRequestedSinceTurn } from "../../model/facts.ts";
import { hasGrownSince, isOverdue } from "../../model/threshold.ts";
import { idleSwapTimeOf } from "../../triggers/cache.ts";
import { canHaveMemo, faultOf, isWorthAnotherMemo } from "./state.ts";

/** After a failure the next try comes in a minute. After this many, only once the context has grown. */
const QUICK_TRIES_MAX = 3;
const RETRY_MS = 60_000;
/** An agent may end a turn in which auto-compactions follow each other more closely. */
const REQUESTS_BETWEEN_SWAPS = 4;

const ROWS: readonly Gate[] = [
  {
    name: "the mod answers",
    closed({ mod }) {
      const fault = faultOf(mod);
      return fault ? wait("mod-unavailable", fault) : null;
    },
  },
  {
    name: "no try has just failed",
    closed(agent, { now, settings }) {
      const failure = agent.mod?.failure;
      if (!failure) return null;
      if (isWorthAnotherMemo(failure)) {
        const { retry, reason, at } = failure;
        const isOver =
          typeof retry !== "object" || agent.context.requests > retry.afterRequests || now >= at + RETRY_MS;
        return isOver ? null : wait("memo-retry", reason, at + RETRY_MS);
      }
      if (failure.count >= QUICK_TRIES_MAX)
        return hasGrownSince(agent, failure.tokens) ? null : wait("mod-failed", failure.reason);
      // A fast agent would reach its own compaction within that minute.
      if (failure.count === 1 && isOverdue(agent, settings) && (agent.context.tokens ?? 0) > failure.tokens)
        return null;
      return now < failure.at + RETRY_MS ? wait("mod-failed", failure.reason, failure.at + RETRY_MS) : null;
    },
  },
  {
    name: "the API answers",
    closed(agent, { settings }) {
      const { turn, cycle, mod } = agent;
      // A memo that is there needs no request. A new session ends the agent's own wait, so we have to start it then.
      const maySwap = mod?.way !== "new-session" || settings.recover.includes("api-error");
      const isFree =
        isRequestedSinceTurn(agent) || (maySwap && (cycle.phase === "ready" || cycle.phase === "clearing"));
      return turn.state === "failed" && !isFree ? wait("api-error", turn.error ?? "") : null;
    },
  },
  {
    name: "there is a request to fork",
    closed: (agent) => (canHaveMemo(agent) ? null : wait("first-request")),
  },
  {
    name: "a swap can be made",
    closed({ turn, mod, context }) {
      // After Esc, an agent may take no command from a mod until the next prompt.
      if (turn.state === "interrupted") return wait("interrupted");
      if (turn.state !== "running") return null;
      if (mod?.midTurnObstacle) return wait("turn-end", mod.midTurnObstacle);
      const followsOne = mod?.way !== "new-session" && (context.origin === "swap" || context.origin === "compaction");
      return followsOne && context.requests < REQUESTS_BETWEEN_SWAPS ? wait("just-replaced") : null;
    },
  },
  {
    name: "a fork's memo is on disk",
    closed: ({ cycle }) => (cycle.phase === "ready" || cycle.phase === "clearing" ? null : wait("memo-wanted")),
  },
  coldCacheGate(idleSwapTimeOf),
];

export const SWAP_GATES: readonly Gate[] = ROWS.map((gate) => ({ ...gate, during: "rotation" }));

/** Nothing but the memo is missing, if anything. */
export function isWayFree(closed: Pick<Waiting, "code"> | null): boolean {
  return closed === null || closed.code === "memo-wanted";
}
