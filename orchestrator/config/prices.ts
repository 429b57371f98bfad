import { Prices } from "../../policies/cost/prices.ts";
import type { Config } from "./parse.ts";

const known = new WeakMap<Config, Prices>();

/** The list prices with the config's own. Every row of a large fleet asks, so they are made once for each config. */
export function pricesIn(config: Config): Prices {
  const prices = known.get(config) ?? new Prices(config.prices);
  known.set(config, prices);
  return prices;
}
