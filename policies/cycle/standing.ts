import { courierInCharge, type ShownWait, type Situation } from "./courier.ts";
import { firstClosed, gatesOf, type Seen } from "./gates.ts";
import type { Agent, Cycle } from "./state.ts";
import { WAITS } from "./wait-reasons.ts";
import { describeWait, isOptional } from "./waits.ts";

export interface Standing {
  phase: Cycle["phase"];
  wait: ShownWait | null;
  /** The wait will not end by itself. */
  needsPerson: boolean;
}

export interface GateVerdict {
  name: string;
  /** Null where the pane could not be looked at. */
  open: boolean | null;
  detail: string;
}

const OBSTACLES_THAT_PASS = [
  "working",
  "write-in-doubt",
  "stalled",
  "turn-end",
  "checkpoint",
  "next-gap",
  "command-running",
  "just-replaced",
];
const WAITS_FOR_A_WORD = ["needs-answer", "interrupted", "no-supervisor", "broken-config"];

/** Where an agent stands in its cycle, from its record alone, so that it can be told with no supervisor. */
export function standingOf(agent: Agent, situation: Situation): Standing {
  const { phase } = agent.cycle;
  const closed = firstClosed(agent, situation);
  if (closed?.code === "not-due") {
    const wait = situation.supervisor === "running" && agent.wait?.code === "unreported" ? agent.wait : null;
    return { phase, wait, needsPerson: wait !== null };
  }
  const wait = courierInCharge(agent, situation).courier.shownWait(agent, closed, situation);
  const isMended = wait?.code === "api-error" && agent.standstill?.goesOnAt !== undefined;
  if (!wait || isMended || isOptional(agent)) return { phase, wait, needsPerson: false };
  const { alert } = WAITS[wait.code];
  const stuck = alert === "now" || (alert === "obstacle" && !OBSTACLES_THAT_PASS.includes(wait.code));
  return {
    phase,
    wait,
    needsPerson: stuck || WAITS_FOR_A_WORD.includes(wait.code) || agent.alerted.includes(wait.code),
  };
}

/** The whole table of gates, for people. */
export function verdictsOn(agent: Agent, situation: Situation, seen: Seen | null): GateVerdict[] {
  return gatesOf(agent, situation).map((gate) => {
    const waiting = "closed" in gate ? gate.closed(agent, situation) : seen && gate.closedOn(seen, agent);
    const detail = gate.detail?.(agent, situation) ?? (waiting ? describeWait(waiting) : "");
    return { name: gate.name, open: "closed" in gate || seen ? waiting === null : null, detail };
  });
}
