import { KINDS } from "../kinds/index.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { hasOurHooks } from "../setup/install.ts";

/** What keeps a whole fleet from rotating. */
export function fleetWarnings(runtime: Runtime): string[] {
  const installed = KINDS.some((kind) => hasOurHooks(runtime.system, kind));
  return [
    installed ? null : "The hooks are not installed, so no agent is measured. Run `herd-resume install`.",
    ...KINDS.map((kind) => rivalWarning(runtime, kind)),
    runtime.config.current().problem,
    runtime.holds.isAllPaused() ? "All rotation is paused. `herd-resume unpause` ends that." : null,
  ].filter((warning) => warning !== null);
}

export function rivalWarning({ system }: Runtime, kind: AgentKind): string | null {
  const rivals = kind.otherRotators(system.files, kind.home(system.environment), null);
  if (rivals.length === 0) return null;
  return `Only measuring: ${rivals.join(", ")} would ask and type too, and two tools would clear an agent twice. Run \`herd-resume install --replace-scripts\` to switch over.`;
}
