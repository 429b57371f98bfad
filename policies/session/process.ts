// The owner of `life`, `variables`, `input`, `pane` and `foundIn`: the agent's process, and where it runs.

import type { AgentPane, Facts, Input } from "../model/facts.ts";
import type { Variables } from "../model/settings.ts";

export function setLife(agent: Facts, life: Facts["life"]): void {
  agent.life = life;
}

export function takeSetUp(agent: Facts, variables: Variables, input?: Input | null): void {
  agent.variables = variables;
  agent.input = input ?? agent.input;
}

export function seePane(agent: Facts, seen: Partial<Omit<AgentPane, "host" | "id">>): void {
  agent.pane &&= { ...agent.pane, ...seen };
}

export function disownPane(agent: Facts, foundIn: NonNullable<Facts["foundIn"]>): void {
  agent.pane = null;
  agent.foundIn = foundIn;
}
