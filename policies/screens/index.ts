import { classifyClaude } from "./claude.ts";
import { classifyCodex } from "./codex.ts";
import type { ScreenRules } from "./verdict.ts";

export const SCREEN_RULES: ReadonlyMap<string, ScreenRules> = new Map([
  ["claude", classifyClaude],
  ["codex", classifyCodex],
]);
