import { isAtWork, stoppageOf } from "../../../policies/attention/stoppage.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { isStopped } from "../../../policies/model/attention.ts";
import type { Reporter } from "../../alerts/reporter.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { AT_LIST_PRICES, type Budget, budgetsOf, describeSpending, isUnder, spentUnder } from "../../fleet/budgets.ts";
import { SpendMeter } from "../../fleet/spend-meter.ts";
import { shortHash } from "../../platform/text.ts";
import { localTime } from "../../platform/time.ts";
import { Barriers } from "../../store/barriers.ts";

/** Alerts when a budget is used up, and has its agents stopped where the config says so. With no budget it reads nothing. */
export class BudgetWatch {
  private readonly meter: SpendMeter;
  private readonly barriers: Barriers;
  /** The sessions whose barrier this has raised. */
  private barred = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly reporter: Reporter,
    private readonly agents: ReadonlyMap<string, Agent>,
  ) {
    this.meter = new SpendMeter(runtime);
    this.barriers = new Barriers(runtime.system);
  }

  async check(): Promise<void> {
    const { runtime, meter } = this;
    this.renewBarriers();
    const budgets = budgetsOf(runtime);
    if (budgets.length === 0) return;
    await meter.update(this.agents.values());
    if (!runtime.supervisor.isOurs()) return;
    const day = localTime(runtime.system.clock.now()).slice(0, 10);
    for (const model of meter.unpriced) {
      const text = `No budget counts the model ${model}, as its price is not known. Give it one under [prices] in the config.`;
      this.reporter.alertGeneral("unpriced", text, { id: `unpriced-${day}-${shortHash(model)}` });
    }
    for (const budget of budgets) this.enforce(budget, day);
  }

  private renewBarriers(): void {
    const before = this.barred;
    this.barred = new Set();
    for (const agent of this.agents.values())
      if (isStopped(agent) && stoppageOf(agent)?.cause === "budget") this.bar(agent);
    for (const id of before) if (!this.barred.has(id)) this.barriers.lower(id);
  }

  private bar({ session: { id } }: Agent): void {
    if (id === null) return;
    this.barred.add(id);
    this.barriers.raise(id);
  }

  /** An agent that a person has started again is stopped once more when the budget has been spent another time. */
  private enforce(budget: Budget, day: string): void {
    const { runtime } = this;
    const spentUsd = spentUnder(runtime, budget, this.meter.sessions);
    const times = Math.floor(spentUsd / budget.usd);
    if (times < 1) return;
    const name = `budget-${day}-${shortHash(JSON.stringify(budget))}`;
    const mark = `${name}-${times}`;
    const detail = describeSpending(budget, spentUsd);
    const due = [...this.agents.values()].filter(
      (agent) =>
        budget.stops &&
        agent.life === "running" &&
        isUnder(runtime, budget, agent.project) &&
        (isAtWork(agent) || agent.standstill?.goesOnAt !== undefined) &&
        !agent.attention?.budgetMarks.includes(mark),
    );
    for (const agent of due) {
      this.bar(agent);
      runtime.apply(agent.key, { type: "over-budget", mark, detail });
      runtime.inbox.post(agent.key);
    }
    const isAgain = due.some(
      ({ attention }) => !attention?.stoppage && attention?.budgetMarks.some((one) => one.startsWith(name)),
    );
    const then = budget.stops
      ? "Its agents are stopped before their next request. `herd-resume continue --all` starts them again"
      : "Its agents work on. `herd-resume stop PANE` stops one";
    const text = `A budget is used up: ${detail}, ${AT_LIST_PRICES}. ${then}.`;
    this.reporter.alertGeneral("over-budget", text, { id: isAgain ? mark : name, project: budget.folder });
  }
}
