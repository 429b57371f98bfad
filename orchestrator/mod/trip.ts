import type { Engine, Mod, Trip } from "./state.ts";

// No call swaps a context in mid-turn. So for the moment between two requests, auto-compaction is set to start at any
// size. That takes a variable, which no subagent and no shell may see.

/** A percentage that no person would choose, so that one left by an earlier load of the mod can be told. */
const TRIP_VALUE = "0.000314";
const TRIP_MS = 1500;
const MISSED_TRIPS_MAX = 3;
/** A shell command has read its environment by then. */
const SHELL_START_MS = 300;
/** Nothing of a subagent's is held up for longer. */
const HELD_MS_MAX = 2000;
const SLEEP_STEPS = 4;

export function midTurnObstacleOf({ compaction, context }: Mod): string | null {
  if (compaction?.isOn === false) return "auto-compaction is off";
  return context.missedTrips >= MISSED_TRIPS_MAX ? "auto-compaction does not start when told to" : null;
}

export async function setTrip($: Engine, mod: Mod): Promise<void> {
  if (mod.job?.stage !== "ready" || mod.trip || midTurnObstacleOf(mod)) return;
  const ownValue = await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE");
  let end = (): void => {};
  const over = new Promise<void>((resolve) => {
    end = resolve;
  });
  const trip: Trip = { ownValue, over, end, ending: null };
  mod.trip = trip;
  if (mod.startingShells.size > 0)
    await Promise.race([Promise.all(mod.startingShells), sleepInSteps($, SHELL_START_MS)]);
  // Esc can end the turn during that wait.
  if (trip.ending) return;
  mod.isSwapExpected = true;
  await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", TRIP_VALUE);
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
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", trip.ownValue);
  } finally {
    mod.trip = null;
    trip.end();
  }
}

export async function removeLeftTrip($: Engine): Promise<void> {
  if ((await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")) === TRIP_VALUE)
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", undefined);
}

export async function afterTrip($: Engine, { trip }: Mod): Promise<void> {
  if (trip) await Promise.race([trip.over, sleepInSteps($, HELD_MS_MAX)]);
}

/** Starts a subagent's shell command while no trip is set, and keeps the next trip away from its start. */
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
