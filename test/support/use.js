import { onTestFinished } from "vitest";
import { Fleet } from "./fleet.js";
import { Sandbox } from "./sandbox.js";

/** Closes the thing when the test ends. */
export function use(thing) {
  onTestFinished(() => thing.close(), 60_000);
  return thing;
}

export const useSandbox = () => use(new Sandbox());
export const useFleet = (options) => use(new Fleet()).open(options);
