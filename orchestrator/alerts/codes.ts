import { STANDSTILLS } from "../../policies/attention/standstill.ts";
import { EVENT_ALERTS, UNHOOKED_ALERTS } from "../../policies/cycle/alert-codes.ts";
import { WAITS } from "../../policies/cycle/wait-reasons.ts";
import { OVERDUE_ADVICE } from "../../policies/cycle/waits.ts";

export interface AlertRule {
  code: string;
  /** `patience`: after `wait_timeout`. `overdue`: a wait that ends by itself has not. `start`: soon after an agent's start. */
  when: "now" | "patience" | "overdue" | "start";
  reason: string;
  advice: string;
}

/** Where an alert says something else than `status` does under that code, or comes at another time. */
const OWN_RULES: readonly AlertRule[] = [
  { code: "stopped", when: "patience", reason: "`stop` could not interrupt it", advice: "Look at the pane" },
  { code: "outage", when: "patience", ...EVENT_ALERTS.outage },
  {
    code: "over-budget",
    when: "now",
    reason: "a budget is used up",
    advice: "Raise it, or run `herd-resume stop PANE` or `herd-resume continue --all`",
  },
];

function rulesOf(
  table: Readonly<Record<string, Pick<AlertRule, "reason" | "advice">>>,
  when: AlertRule["when"],
): AlertRule[] {
  return Object.entries(table).map(([code, { reason, advice }]) => ({ code, when, reason, advice }));
}

const WAIT_RULES = Object.entries(WAITS).flatMap(([code, { alert, reason, advice }]): AlertRule[] => {
  if (alert === "chosen") return [];
  if (alert === "brief") return [{ code, when: "overdue", reason, advice: OVERDUE_ADVICE }];
  return [{ code, when: alert === "now" ? "now" : "patience", reason, advice }];
});

const ALL_RULES = [
  ...WAIT_RULES,
  ...rulesOf(STANDSTILLS, "patience"),
  ...rulesOf(EVENT_ALERTS, "now"),
  ...rulesOf(UNHOOKED_ALERTS, "start"),
  ...OWN_RULES,
];

/** One for each code. Of two tables that have a code, the later counts. docs/reference/alert-codes.md is made from this. */
export const ALERT_RULES: readonly AlertRule[] = [...new Map(ALL_RULES.map((rule) => [rule.code, rule])).values()];
