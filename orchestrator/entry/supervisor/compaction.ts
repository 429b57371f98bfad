import { isCompactionBegun } from "../../../policies/couriers/summary/state.ts";
import { toolingOf } from "../../agents/registry.ts";
import { announceChange } from "../../engine/autostart.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { messageOf } from "../../platform/text.ts";

/** Carries out the order to have an agent's server compact its session, and tells the record how that goes. */
export async function carryOutCompaction(runtime: Runtime, key: string): Promise<void> {
  const agent = runtime.load(key).value;
  if (!agent) return;
  let reason: string | null = null;
  try {
    await toolingOf(agent.kind)?.compact?.(runtime.system, agent, {
      mayBegin() {
        const current = runtime.apply(key, { type: "compaction", stage: "begun" });
        return current !== null && isCompactionBegun(current);
      },
      ended: (goesOn) => runtime.apply(key, { type: "compaction", stage: "ended", goesOn }),
    });
  } catch (error) {
    reason = messageOf(error);
  }
  const after = runtime.apply(key, { type: "compaction", stage: "dropped", reason });
  if (after) announceChange(runtime, after, runtime.situationOf(after, runtime.supervision()));
}
