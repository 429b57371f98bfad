import { HANDOFF_MARK } from "../agent/mod-protocol.ts";
import { formatTokens } from "../format.ts";
import type { Prompts } from "./prompts.ts";

export interface SwapSource {
  tokens: number;
  path: string;
  memo: string;
  notes: string;
}

/** The one message that takes the place of all that the fork saw. No hook carries it, so nothing is cut to fit. */
export function swapText({ tokens, path, memo, notes }: SwapSource, prompts: Prompts): string {
  return [`${HANDOFF_MARK}${prompts.swapped(formatTokens(tokens), path)}`, memo.trimEnd(), notes].join("\n\n");
}
