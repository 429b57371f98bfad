// The owner of `mod`.

import { argumentsHoldSecret } from "../handoff/secrets.ts";
import type { Facts } from "../model/facts.ts";
import type { ModLink } from "../model/mod-link.ts";
import type { ModReport } from "../model/mod-protocol.ts";

export function hearMod(agent: Facts, report: ModReport, compactsAt: number | null, now: number): void {
  const { fault, midTurnObstacle, canFork, way, rewinds } = report;
  const args = report.args && argumentsHoldSecret(report.args) ? null : report.args;
  const past = { failure: agent.mod?.failure ?? null, lostJobAt: agent.mod?.lostJobAt ?? null };
  agent.mod = {
    ...past,
    fault,
    midTurnObstacle,
    canFork,
    way,
    rewinds,
    args,
    compactsAt,
    reportedAt: now,
    calledAt: null,
  };
}

/** What we have found out about it, as against what it has said. */
export function noteOfMod(
  { mod }: Facts,
  found: Partial<Pick<ModLink, "calledAt" | "fault" | "failure" | "lostJobAt">>,
): void {
  if (mod) Object.assign(mod, found);
}
