import { OVERRIDE_PERCENT } from "./override-values.ts";
import { piecesIn } from "./sizes.ts";
import type { Engine, Mod } from "./state.ts";

// What Claude Code says of itself. A model, a setting or a policy can change at any time, so it is asked again.

/**
 * The policy that keeps a compaction from a person's mod keeps the settings from it too, and only those can be tried.
 * A mod hears its own call only when it makes that inside a hook.
 */
export async function readWay($: Engine, mod: Mod): Promise<void> {
  const before = mod.settingsHeard;
  await $.settings.read({ key: "model" });
  const isHeard = mod.settingsHeard > before && !mod.wasCompactWithheld;
  mod.way = isHeard && !mod.hearsRequests ? "same-session" : "new-session";
}

/** Gives whether they have changed. */
export async function readLimits($: Engine, mod: Mod): Promise<boolean> {
  if (mod.compactionOverride) return false;
  const [{ context }, percent] = await Promise.all([
    $.session.usage({ breakdown: "summary" }),
    $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
  ]);
  const { window, breakdown } = context;
  mod.pieces = piecesIn(breakdown);
  // While our variables are set, the answer is about those.
  if (mod.compactionOverride || percent === OVERRIDE_PERCENT) return false;
  mod.ownPercent = percent;
  const isOn = breakdown?.isAutoCompactEnabled !== false;
  const before = JSON.stringify(mod.limits);
  const compactsAt = (isOn && breakdown?.autoCompactThreshold) || null;
  mod.limits = { isOn, compactsAt, window, model: breakdown?.model ?? "" };
  return JSON.stringify(mod.limits) !== before;
}
