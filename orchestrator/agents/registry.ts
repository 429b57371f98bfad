// The one place outside its own folder that names an agent. Three lists, so that each bundle gets only what it uses.

import { UserError } from "../platform/text.ts";
import { claude } from "./claude/kind.ts";
import { claudeTooling } from "./claude/tooling.ts";
import { claudeUsage } from "./claude/usage-scan.ts";
import { codex } from "./codex/kind.ts";
import { codexTooling } from "./codex/tooling.ts";
import { codexUsage } from "./codex/usage-scan.ts";
import { opencode } from "./opencode/kind.ts";
import { opencodeTooling } from "./opencode/tooling.ts";
import { opencodeUsage } from "./opencode/usage-scan.ts";
import { pi } from "./pi/kind.ts";
import { piTooling } from "./pi/tooling.ts";
import { piUsage } from "./pi/usage-scan.ts";
import type { AgentKind } from "./port/kind.ts";
import type { Tooling } from "./port/tooling.ts";
import type { UsageFormat } from "./port/usage.ts";

export { VARIABLE_NAMES, variablesIn } from "./claude/shell-scripts.ts";

/** The first is the default. */
type Each<T> = readonly [T, ...T[]];

export const KINDS: Each<AgentKind> = [claude, codex, pi, opencode];
export const TOOLINGS: Each<Tooling> = [claudeTooling, codexTooling, piTooling, opencodeTooling];
export const USAGE_FORMATS: Each<UsageFormat> = [claudeUsage, codexUsage, piUsage, opencodeUsage];

export function kindNamed(name: string): AgentKind {
  const kind = KINDS.find((candidate) => candidate.name === name);
  if (!kind)
    throw new UserError(`Unknown agent kind "${name}". Allowed: ${KINDS.map((known) => known.name).join(", ")}.`);
  return kind;
}

/** Undefined for a program that herdr knows and we do not. */
export function toolingOf(name: string | null): Tooling | undefined {
  return TOOLINGS.find(({ kind }) => kind.name === name);
}
