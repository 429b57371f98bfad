import type { ClassicHookInputs, Settings } from "claude-code";
import { runLauncher } from "./link.ts";
import type { Engine, Mod } from "./state.ts";

// Starting any program after a tool call costs the agent more than all else that we do. So while the mod is loaded,
// our tool hook is left out of the settings that this process runs under. No file changes.

interface HookGroup {
  hooks?: { command?: string }[];
}

export function withoutOurToolHook(settings: Settings): Settings {
  const hooks = settings.hooks as Record<string, HookGroup[]> | undefined;
  if (!Array.isArray(hooks?.PostToolBatch)) return settings;
  const others = hooks.PostToolBatch.map((group) => ({
    ...group,
    hooks: group.hooks?.filter(({ command }) => !command?.includes("/herd-resume/hook.sh' claude ")),
  })).filter((group) => group.hooks?.length !== 0);
  return { ...settings, hooks: { ...hooks, PostToolBatch: others } };
}

/** Runs that hook where the other courier needs it. Gives its text for the model. */
export async function runToolHook($: Engine, mod: Mod, e: ClassicHookInputs["PostToolBatch"]): Promise<string | null> {
  const { doorbell } = mod.link;
  if (!mod.isOn || (doorbell && !mod.fault && (await $.fs.exists(doorbell)))) return null;
  // The hook reads nothing of the calls, which can be large.
  const output = await runLauncher($, mod, [], { ...e, tool_calls: [] });
  return JSON.parse(output || "{}").hookSpecificOutput?.additionalContext ?? null;
}
