import { OVERRIDE_PERCENT, OVERRIDE_WINDOW } from "./override-values.ts";
import type { CompactionOverride, Engine, Mod } from "./state.ts";

// No call swaps a context in mid-turn. So for the moment between two requests, auto-compaction is set to start at any
// size. That takes two variables, which no subagent, shell or hook may see.

const OVERRIDE_MS = 1500;
const MISSED_OVERRIDES_MAX = 3;
/** A shell command has read its environment by then, on a busy machine too. */
const SHELL_START_MS = 1000;
/** Nothing of a subagent's is held up for longer. */
const HELD_MS_MAX = 3000;
const SLEEP_STEPS = 4;

export function midTurnObstacleOf({ way, hearsRequests, limits, context }: Mod): string | null {
  if (way === "new-session") return hearsRequests ? null : "a policy came into force after the mod was loaded";
  if (limits?.isOn === false) return "auto-compaction is off";
  return context.missedOverrides >= MISSED_OVERRIDES_MAX ? "auto-compaction does not start when told to" : null;
}

export async function setOverride($: Engine, mod: Mod): Promise<void> {
  if (mod.job?.stage !== "ready" || mod.way !== "same-session" || mod.compactionOverride || midTurnObstacleOf(mod))
    return;
  const own = await readVariables($);
  let end = (): void => {};
  const over = new Promise<void>((resolve) => {
    end = resolve;
  });
  const override: CompactionOverride = { own, over, end, setting: null, ending: null };
  mod.compactionOverride = override;
  if (mod.startingShells.size > 0)
    await Promise.race([Promise.all(mod.startingShells), sleepInSteps($, SHELL_START_MS)]);
  // Esc can end the turn during that wait.
  if (override.ending) return;
  mod.isSwapExpected = true;
  override.setting = setVariables($, { percent: OVERRIDE_PERCENT, window: own.window || OVERRIDE_WINDOW });
  await override.setting;
  // If no compaction starts, the request goes out instead, and nothing tells us.
  $.clock.after(OVERRIDE_MS, () => void (mod.compactionOverride === override && endOverride($, mod).catch(() => {})));
}

export async function endOverride($: Engine, mod: Mod): Promise<void> {
  const override = mod.compactionOverride;
  if (!override) return;
  override.ending ??= restoreVariable($, mod, override);
  await override.ending;
}

/** The override counts as set until this is done, so that subagents go on waiting. */
async function restoreVariable($: Engine, mod: Mod, override: CompactionOverride): Promise<void> {
  try {
    await override.setting?.catch(() => {});
    await setVariables($, override.own);
  } finally {
    mod.compactionOverride = null;
    override.end();
  }
}

export async function removeLeftOverride($: Engine): Promise<void> {
  const { percent, window } = await readVariables($);
  if (percent === OVERRIDE_PERCENT)
    await setVariables($, { percent: undefined, window: window === OVERRIDE_WINDOW ? undefined : window });
}

async function readVariables($: Engine): Promise<CompactionOverride["own"]> {
  const [percent, window] = await Promise.all([
    $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
  ]);
  return { percent, window };
}

async function setVariables($: Engine, { percent, window }: CompactionOverride["own"]): Promise<void> {
  await Promise.all([
    $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent),
    $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window),
  ]);
}

export async function afterOverride($: Engine, { compactionOverride: override }: Mod): Promise<void> {
  if (override) await Promise.race([override.over, sleepInSteps($, HELD_MS_MAX)]);
}

/** Starts a shell command or a hook while no override is set, and keeps the next override away from its start. */
export async function apartFromOverride<T>($: Engine, mod: Mod, run: () => Promise<T>): Promise<T> {
  if (mod.compactionOverride) await afterOverride($, mod);
  const running = run();
  const started = Promise.race([running, sleepInSteps($, SHELL_START_MS)]).catch(() => {});
  mod.startingShells.add(started);
  void started.then(() => mod.startingShells.delete(started));
  return running;
}

/** A process that was stopped or busy for the whole time has used up one step, and not the wait. */
async function sleepInSteps($: Engine, ms: number): Promise<void> {
  for (let step = 0; step < SLEEP_STEPS; step++) await $.clock.sleep(ms / SLEEP_STEPS);
}
