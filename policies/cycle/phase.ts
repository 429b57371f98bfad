import type { Agent, Wait } from "./agent.ts";
import { plan } from "./plan.ts";
import type { Situation } from "./settings.ts";
import { WAITS } from "./waits.ts";

export const PHASES = ["watching", "due", "asked", "ready", "clearing", "resuming"] as const;

export type Phase = (typeof PHASES)[number];

export interface Standing {
  phase: Phase;
  wait: Pick<Wait, "code" | "detail"> | null;
  /** The wait will not end by itself. */
  needsPerson: boolean;
}

const SCREEN_WAITS_THAT_PASS = ["working", "write-in-doubt"];

/** Where an agent stands in its cycle, from its record alone, so that it can be told with no supervisor. */
export function standingOf(agent: Agent, situation: Situation, supervised: boolean): Standing {
  const wanted = plan(agent, situation, "");
  const phase = wanted.kind === "rest" || agent.unplaced ? "watching" : phaseOf(agent);
  if (wanted.kind === "rest") {
    const wait = supervised && agent.wait?.code === "unreported" ? agent.wait : null;
    return { phase, wait, needsPerson: wait !== null };
  }

  // What stands in the way in the pane itself, only the supervisor has seen.
  const onScreen = wanted.kind === "submit" || wanted.code === "turn-running";
  const seen = supervised ? agent.wait : ({ code: "no-supervisor", detail: "" } as const);
  const wait = (onScreen ? seen : null) ?? (wanted.kind === "wait" ? wanted : null);
  if (!wait) return { phase, wait, needsPerson: false };
  const { alert } = WAITS[wait.code];
  const stuck = alert === "now" || (alert === "obstacle" && !SCREEN_WAITS_THAT_PASS.includes(wait.code));
  const asked = ["needs-answer", "interrupted", "no-supervisor", "broken-config"].includes(wait.code);
  return { phase, wait, needsPerson: stuck || asked || agent.alerted.includes(wait.code) };
}

function phaseOf({ resume, typing, ask, memo }: Agent): Phase {
  if (resume) return "resuming";
  if (typing?.purpose === "clear") return "clearing";
  if (ask.open) return "asked";
  return memo?.stale === false ? "ready" : "due";
}
