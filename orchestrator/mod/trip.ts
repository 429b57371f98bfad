import { TRIP_PERCENT, TRIP_WINDOW } from "../../policies/agent/mod-protocol.ts";
import type { Engine, Mod, Trip } from "./state.ts";

// No call swaps a context in mid-turn. So for the moment between two requests, auto-compaction is set to start at any
// size. That takes two variables, which no subagent, shell or hook may see.

const TRIP_MS = 1500;
const MISSED_TRIPS_MAX = 3;
/** A shell command has read its environment by then. */
const SHELL_START_MS = 300;
/** Nothing of a subagent's is held up for longer. */
const HELD_MS_MAX = 2000;
const SLEEP_STEPS = 4;

export function midTurnObstacleOf({ way, hearsRequests, limits, context }: Mod): string | null {
  if (way === "new-session") return hearsRequests ? null : "a policy came into force after the mod was loaded";
  if (limits?.isOn === false) return "auto-compaction is off";
  return context.missedTrips >= MISSED_TRIPS_MAX ? "auto-compaction does not start when told to" : null;
}

export async function setTrip($: Engine, mod: Mod): Promise<void> {
  if (mod.job?.stage !== "ready" || mod.way !== "same-session" || mod.trip || midTurnObstacleOf(mod)) return;
  const own = await readVariables($);
  let end = (): void => {};
  const over = new Promise<void>((resolve) => {
    end = resolve;
  });
  const trip: Trip = { own, over, end, setting: null, ending: null };
  mod.trip = trip;
  if (mod.startingShells.size > 0)
    await Promise.race([Promise.all(mod.startingShells), sleepInSteps($, SHELL_START_MS)]);
  // Esc can end the turn during that wait.
  if (trip.ending) return;
  mod.isSwapExpected = true;
  trip.setting = setVariables($, { percent: TRIP_PERCENT, window: own.window || TRIP_WINDOW });
  await trip.setting;
  // If no compaction starts, the request goes out instead, and nothing tells us.
  $.clock.after(TRIP_MS, () => void (mod.trip === trip && endTrip($, mod).catch(() => {})));
}

export async function endTrip($: Engine, mod: Mod): Promise<void> {
  const { trip } = mod;
  if (!trip) return;
  trip.ending ??= restoreVariable($, mod, trip);
  await trip.ending;
}

/** The trip counts as set until this is done, so that subagents go on waiting. */
async function restoreVariable($: Engine, mod: Mod, trip: Trip): Promise<void> {
  try {
    await trip.setting?.catch(() => {});
    await setVariables($, trip.own);
  } finally {
    mod.trip = null;
    trip.end();
  }
}

export async function removeLeftTrip($: Engine): Promise<void> {
  const { percent, window } = await readVariables($);
  if (percent === TRIP_PERCENT)
    await setVariables($, { percent: undefined, window: window === TRIP_WINDOW ? undefined : window });
}

async function readVariables($: Engine): Promise<Trip["own"]> {
  const [percent, window] = await Promise.all([
    $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
  ]);
  return { percent, window };
}

async function setVariables($: Engine, { percent, window }: Trip["own"]): Promise<void> {
  await Promise.all([
    $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent),
    $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window),
  ]);
}

export async function afterTrip($: Engine, { trip }: Mod): Promise<void> {
  if (trip) await Promise.race([trip.over, sleepInSteps($, HELD_MS_MAX)]);
}

/** Starts a shell command or a hook while no trip is set, and keeps the next trip away from its start. */
export async function apartFromTrip<T>($: Engine, mod: Mod, run: () => Promise<T>): Promise<T> {
  if (mod.trip) await afterTrip($, mod);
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
