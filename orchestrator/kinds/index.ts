import { UserError } from "../system/text.ts";
import { claude } from "./claude/kind.ts";
import { codex } from "./codex/kind.ts";
import type { AgentKind } from "./kind.ts";

export const KINDS: readonly AgentKind[] = [claude, codex];

export const DEFAULT_KIND: AgentKind = claude;

export function kindNamed(name: string): AgentKind {
  const kind = KINDS.find((candidate) => candidate.name === name);
  if (!kind)
    throw new UserError(`Unknown agent kind "${name}". Allowed: ${KINDS.map((known) => known.name).join(", ")}.`);
  return kind;
}
