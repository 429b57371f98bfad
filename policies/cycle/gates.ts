import type { PaneDetails } from "../../pane-io/host.ts";
import { formatTokens } from "../format.ts";
import { rateLimitedUntil, startsTooLarge, thresholdOf } from "../model/threshold.ts";
import type { Verdict } from "../screens/verdict.ts";
import { UNCOUNTED_REQUESTS_MAX } from "./blindness.ts";
import { courierInCharge, type Situation } from "./courier.ts";
import { nextCauseAt } from "./due.ts";
import { type Agent, attemptOf } from "./state.ts";
import { type Waiting, wait } from "./waits.ts";

/** One condition of the next step. The cycle stops at the first that is closed; `explain` prints them all. */
export type Gate = {
  name: string;
  /** A gate with neither holds before the reset and after it. */
  during?: "rotation" | "resume";
  /** What to print beside it, where that is not the reason of its wait. */
  detail?(agent: Agent, situation: Situation): string;
} & ({ closed(agent: Agent, situation: Situation): Waiting | null } | PaneCheck);

export interface PaneCheck {
  closedOn(seen: Seen, agent: Agent): Waiting | null;
}

export interface Seen {
  pane: PaneDetails;
  screen: Verdict;
}

/** The rows that hold for every courier. The courier in charge adds its own below them. */
const GATES: readonly Gate[] = [
  {
    name: "no other script does the job",
    closed: (_, { rivals }) => (rivals.length > 0 ? wait("measuring-only", rivals.join(", ")) : null),
  },
  {
    name: "its size is known",
    during: "rotation",
    closed({ context: { uncounted }, cycle }, { hold }) {
      const isBlind = uncounted && uncounted.requests >= UNCOUNTED_REQUESTS_MAX && cycle.phase === "watching";
      return isBlind && !hold ? wait("no-count", uncounted.reason) : null;
    },
  },
  {
    name: "rotation is due",
    during: "rotation",
    closed: (agent, situation) =>
      agent.cycle.phase === "watching" ? wait("not-due", "", nextCauseAt(agent, situation)) : null,
    detail(agent, { settings }) {
      const { tokens } = agent.context;
      const size = `${tokens === null ? "not measured" : formatTokens(tokens)} of ${formatTokens(thresholdOf(agent, settings))}`;
      const cause = attemptOf(agent)?.cause ?? "size";
      return (
        size +
        { size: "", request: ", on request", "turn-end": ", at a turn's end", cache: ", as its cache ends" }[cause]
      );
    },
  },
  {
    name: "the conversation is in use",
    during: "rotation",
    closed: ({ context, requestedAt }) =>
      context.origin === "reopened" && requestedAt === null ? wait("reopened") : null,
  },
  {
    name: "nobody holds it back",
    closed(agent, situation) {
      const hold = courierInCharge(agent, situation).courier.holdOn(agent, situation);
      const isOver = agent.cycle.phase === "resuming" && agent.cycle.acceptedAt !== null;
      return hold && !isOver ? wait(hold) : null;
    },
  },
  {
    name: "no loop guard",
    during: "rotation",
    closed(agent, { settings, now }) {
      if (startsTooLarge(agent, settings))
        return wait("starts-too-large", `at ${formatTokens(agent.context.baseline ?? 0)}`);
      const allowedAt = rateLimitedUntil(agent, settings, now);
      return allowedAt === null ? null : wait("too-frequent", "", allowedAt);
    },
  },
  {
    name: "a memo can be saved",
    during: "rotation",
    closed: (_, { memoFolderFault }) => (memoFolderFault ? wait("memo-folder", memoFolderFault) : null),
  },
  {
    name: "the new context has answered",
    during: "resume",
    closed({ cycle, turn }) {
      if (cycle.phase !== "resuming" || cycle.acceptedAt === null) return null;
      return turn.state === "failed" ? wait("api-error", turn.error ?? "") : wait("first-response");
    },
  },
];

/** A courier's row for after its memo. It names the time at which that courier gives the cache up. */
export function coldCacheGate(timeOf: (agent: Agent) => number): Gate {
  return {
    name: "no warm cache is thrown away",
    during: "rotation",
    closed: (agent, { now }) =>
      attemptOf(agent)?.cause === "cache" && now < timeOf(agent) ? wait("cache-warm", "", timeOf(agent)) : null,
  };
}

export function gatesOf(agent: Agent, situation: Situation): Gate[] {
  const now = agent.cycle.phase === "resuming" ? "resume" : "rotation";
  return [...GATES, ...courierInCharge(agent, situation).courier.gates].filter(({ during = now }) => during === now);
}

/** The first closed gate of those that need no look at the pane. */
export function firstClosed(agent: Agent, situation: Situation): Waiting | null {
  for (const gate of gatesOf(agent, situation)) {
    const waiting = "closed" in gate && gate.closed(agent, situation);
    if (waiting) return waiting;
  }
  return null;
}
