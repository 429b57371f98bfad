import type { Files } from "../../platform/system.ts";
import { rowsWith } from "../../platform/tail.ts";
import { arrayIn, countIn, objectIn, stringIn, timeIn } from "../../platform/text.ts";
import type { Reading } from "../port/transcript-format.ts";
import { cacheUseOf, contextSize } from "./context-size.ts";

/** The context size, from the last response or compaction of the main conversation. */
export function readTokens(files: Files, path: string): Reading | null {
  for (const row of rowsWith(files, path, '"usage"', '"compact_boundary"')) {
    const at = timeIn(row.timestamp);
    if (row.isSidechain === true) continue;
    if (row.subtype === "compact_boundary") {
      return {
        tokens: countIn(objectIn(row.compactMetadata).postTokens),
        at,
        model: null,
        estimate: true,
        finalText: null,
      };
    }
    const message = objectIn(row.message);
    const tokens = contextSize(objectIn(message.usage));
    if (row.type !== "assistant" || message.model === "<synthetic>" || tokens === 0) continue;
    const finalText = message.stop_reason === "tool_use" ? null : textOf(message.content);
    const model = stringIn(message.model)?.slice(0, 100) ?? null;
    return { tokens, at, model, estimate: false, finalText, cacheUse: cacheUseOf(objectIn(message.usage)) };
  }
  return null;
}

export function heardPrompt(files: Files, path: string, prompt: string): boolean {
  // A command is stored as its name and its arguments.
  if (prompt.startsWith("/goal ")) return !rowsWith(files, path, '"goal_status"').next().done;
  for (const row of rowsWith(files, path, JSON.stringify(prompt))) {
    if (row.type === "user" && textOf(objectIn(row.message).content) === prompt) return true;
  }
  return false;
}

function textOf(content: unknown): string {
  return stringIn(content) ?? stringIn(objectIn(arrayIn(content).at(-1)).text) ?? "";
}
