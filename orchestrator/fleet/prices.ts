import type { Prices } from "../../policies/cost/prices.ts";
import { pricesIn } from "../config/prices.ts";
import type { Runtime } from "../engine/runtime.ts";

export function pricesOf(runtime: Runtime): Prices {
  return pricesIn(runtime.config.current().config);
}
