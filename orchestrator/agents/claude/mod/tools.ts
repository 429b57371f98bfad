import type { SessionEndReason, ToolCallResult } from "claude-code";
import type { Engine, Mod } from "./state.ts";

// A compaction keeps the tools that were loaded on demand. A new session would have to search for them again, so after
// a rotation they are offered from the start.

export function noteSearch({ tools }: Mod, { result }: ToolCallResult): void {
  const { matches } = (result ?? {}) as { matches?: unknown };
  for (const name of Array.isArray(matches) ? matches : []) tools.loaded.add(String(name));
}

/** While we are in charge, a clear that we did not make is a person's, and means "forget". */
export async function carryTools($: Engine, mod: Mod, reason: SessionEndReason): Promise<void> {
  const { tools, link, loading } = mod;
  // A branch ends its session as a resume does.
  if (reason !== "clear" || tools.loaded.size === 0) return;
  const isInCharge = !loading && link.doorbell !== null && (await $.fs.exists(link.doorbell));
  if (isInCharge) tools.loaded.clear();
  tools.kept = new Set(tools.loaded);
}
