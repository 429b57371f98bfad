import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** Polls until `check` gives something truthy, and gives that. */
export async function until(what, check, { timeout = 40_000, every = 50, explain = () => "" } = {}) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await sleep(every)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for ${what}.\n${await explain()}`);
}
