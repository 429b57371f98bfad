import { formatTokens } from "../format.ts";
import { HANDOFF_MARK, type SwapWay } from "../model/mod-protocol.ts";
import type { Prompts } from "./prompts.ts";

/** Begins the one message that takes the place of all that the fork saw. No hook carries it, so nothing is cut to fit. */
export function swapHeading(way: SwapWay, tokens: number, memoPath: string, prompts: Prompts): string {
  return `${HANDOFF_MARK}${prompts[way === "new-session" ? "moved" : "swapped"](formatTokens(tokens), memoPath)}`;
}
