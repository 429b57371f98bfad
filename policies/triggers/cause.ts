import type { Facts } from "../agent/facts.ts";
import type { Settings } from "../agent/settings.ts";

/** Why a rotation is due. */
export type Cause = "size" | "request";

export type Trigger = (agent: Facts, settings: Settings, now: number) => Cause | null;
