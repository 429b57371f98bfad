import { HANDOFF_MARK } from "../../../policies/agent/mod-protocol.ts";
import type { Entry, Prompt } from "../../../policies/handoff/entries.ts";
import { Secrets } from "../../../policies/handoff/secrets.ts";
import { type JsonObject, objectIn } from "../../system/text.ts";
import { textBlocksIn } from "../transcript-format.ts";

// Claude Code stores much as a user's message that no person typed. Newer releases say who wrote a row; of older ones
// only the text tells.

const NOT_TYPED =
  /^(?:<(?:local-command|task-notification|bash-std|teammate|system-reminder|scheduled|cross-session|channel)|\[Request interrupted|Operation stopped by hook|Caveat:|Stop hook feedback:)/;
const ADDED_AT_EDGE = /^\s*<(ide_\w+|system-reminder)>[\s\S]*?<\/\1>/;

/** A prompt if a person typed this content, and a note if not. `source` is what says where it came from. */
export function promptEntries(content: unknown, source: JsonObject, marks: Pick<Prompt, "id" | "follows">): Entry[] {
  const blocks = textBlocksIn(content);
  const whole = blocks.join("\n").trim();
  if (whole === "" || whole.startsWith(HANDOFF_MARK)) return [];
  const author = objectIn(source.origin).kind ?? (source.promptSource === "system" ? "system" : "human");
  const text = author === "human" && !source.isMeta && !source.isCompactSummary ? typedIn(blocks) : "";
  return [text ? { type: "prompt", text, ...marks } : { type: "note", text: whole }];
}

function typedIn(blocks: readonly string[]): string {
  const text = blocks.map(withoutAdded).join("\n").trim();
  const tagged = (tag: string): string => new RegExp(`<${tag}>([\\s\\S]*?)</${tag}>`).exec(text)?.[1]?.trim() ?? "";
  if (text.startsWith("<bash-input>")) return `! ${new Secrets().mask(tagged("bash-input"))}`;
  if (!text.startsWith("<command-")) return NOT_TYPED.test(text) ? "" : text;
  // A command with no arguments has none of the person's words.
  return tagged("command-args") && `${tagged("command-name")} ${tagged("command-args")}`;
}

function withoutAdded(block: string): string {
  let rest = block;
  while (ADDED_AT_EDGE.test(rest)) rest = rest.replace(ADDED_AT_EDGE, "");
  return rest;
}
