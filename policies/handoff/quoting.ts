import { clip, oneLine } from "../format.ts";

/** Tags by which agents tell their own notes, or our memo, from other text. */
const TRUSTED_TAG = /<(?=\/?(?:system|handoff|hook_|task-notification|command-|local-command|user|human|assistant))/gi;

/** Foreign text as one line that cannot open a section or pose as a note of the agent's. */
export function inline(text: string, lengthMax: number): string {
  const line = oneLine(text.trimStart().slice(0, lengthMax * 4)).replace(/\s+/g, " ");
  return withoutTrustedTags(clip(line.trim(), lengthMax));
}

export function withoutTrustedTags(text: string): string {
  return text.replace(TRUSTED_TAG, "‹");
}

/** Text word for word, in a fence that it cannot close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
