import { summary } from "../../policies/couriers/summary/courier.ts";
import { swap } from "../../policies/couriers/swap/courier.ts";
import { typed } from "../../policies/couriers/typed/courier.ts";
import type { Courier } from "../../policies/cycle/courier.ts";
import type { Identity } from "../../policies/model/facts.ts";
import type { AgentKind } from "../agents/port/kind.ts";

/** The ways that an agent's capabilities allow, the best first. We never type into a pane that only shows a session. */
export function couriersOf({ mod, server, keyboard }: AgentKind, { servedSession }: Identity): Courier[] {
  return [
    ...(mod ? [swap] : []),
    ...(servedSession && server?.compacts ? [summary] : []),
    ...(!servedSession && keyboard ? [typed] : []),
  ];
}
