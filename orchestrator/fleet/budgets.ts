import { formatUsd } from "../../policies/format.ts";
import { isWithin, tablesFor } from "../config/projects.ts";
import type { Runtime } from "../engine/runtime.ts";
import { type SessionSpend, totalOf } from "./spend-meter.ts";

export const AT_LIST_PRICES = "at list prices, which a subscription does not pay";

/** One budget of the config. `folder` is null for the fleet's. */
export interface Budget {
  folder: string | null;
  usd: number;
  stops: boolean;
}

export function budgetsOf({ config: source, system: { files } }: Runtime): Budget[] {
  const { config } = source.current();
  return [{ folder: null, options: config.options }, ...config.projects].flatMap(({ folder, options }) => {
    if (options.budget === undefined) return [];
    const tables = tablesFor(config, { project: folder, files }).map((table) => table.options);
    const action = [config.options, ...tables].findLast(({ on_budget }) => on_budget)?.on_budget;
    return { folder, usd: options.budget, stops: action === "stop" };
  });
}

export function isUnder({ system }: Runtime, { folder }: Budget, project: string | null): boolean {
  return folder === null || (project !== null && isWithin(folder, project, system.files));
}

export function spentUnder(runtime: Runtime, budget: Budget, sessions: readonly SessionSpend[]): number {
  return totalOf(sessions.filter(({ project }) => isUnder(runtime, budget, project))).usd;
}

export function describeSpending({ folder, usd }: Budget, spentUsd: number): string {
  return `${folder ?? "the fleet"} has spent ${formatUsd(spentUsd)} today, of ${formatUsd(usd)}`;
}
