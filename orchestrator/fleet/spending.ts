import { costOf, ratesOf } from "../../policies/cost/prices.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { TOOLINGS } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { orElse } from "../platform/text.ts";
import type { OpenSession } from "../usage/read-usage.ts";
import { readUsage } from "../usage/read-usage.ts";
import { usageSource } from "../usage/source.ts";
import { pricesOf } from "./prices.ts";

/** What each agent's thread has cost from a time on. One with a model that has no price is left out. */
export function spendingOf(runtime: Runtime, agents: readonly Agent[], since: number): Map<Agent, number> {
  const { files } = runtime.system;
  const owners = new Map<string, Agent>();
  for (const agent of agents)
    for (const path of runtime.threads
      .sessionsUpTo(agent.session)
      .flatMap(({ transcriptPath }) => transcriptPath ?? []))
      if (path === agent.session.transcriptPath ? files.stat(path) : (files.stat(path)?.modifiedAt ?? 0) >= since)
        owners.set(path, agent);
  const spent = new Map<Agent, number>();
  if (owners.size === 0) return spent;
  const prices = pricesOf(runtime);
  const take: OpenSession = (file) => (request, isCopy) => {
    const agent = owners.get(file);
    const price = prices.of(request.model);
    const usd = price ? costOf(request, ratesOf(price, request, request.context)) : Number.NaN;
    if (agent) spent.set(agent, (spent.get(agent) ?? 0) + (isCopy || (request.at ?? 0) < since ? 0 : usd));
  };
  // Transcripts that hold no request yet are no fault here.
  orElse(null, () => readUsage(usageSource(runtime, [...owners.keys()], TOOLINGS), take));
  return new Map([...spent].filter(([, usd]) => !Number.isNaN(usd)));
}
