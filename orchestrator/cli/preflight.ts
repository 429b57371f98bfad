import type { AgentKind } from "../kinds/kind.ts";
import type { Runtime } from "../runtime.ts";
import { UserError } from "../system/text.ts";

/** Faults in the config file, in this process's variables and in those of the agents' settings. */
export function settingProblems(runtime: Runtime): string[] {
  const { fault } = runtime.config.current();
  return [...(fault ? [fault] : []), ...runtime.generalSettings(null, runtime.ownVariables()).problems];
}

export function requireGoodSettings(runtime: Runtime): void {
  const problems = settingProblems(runtime);
  if (problems.length > 0) throw new UserError(problems.join("\n"));
}

export function rivalWarning({ system }: Runtime, kind: AgentKind): string | null {
  const rivals = kind.rivals(system.files, kind.home(system.environment), null);
  if (rivals.length === 0) return null;
  return `Only measuring: ${rivals.join(", ")} would ask and type too, and two tools would clear an agent twice. Run \`herd-resume install --replace-scripts\` to switch over.`;
}
