import { clip } from "../format.ts";
import type { TailPiece } from "../model/mod-protocol.ts";
import type { Entry } from "./entries.ts";
import type { Prompts } from "./prompts.ts";
import { fenced, inline, withoutTrustedTags } from "./quoting.ts";

// The agent's own compaction puts back the instructions, skills and plan that it had loaded. A new session gets none
// of them, so there they go with the handoff.

/** About what the agent's own compaction keeps of one skill. */
export const LOADED_TEXT_SIZE_MAX = 20_000;
const LOADED_MAX = 40;
const TOOLS_LINE = /^<!-- herd-resume tools: ([\w .-]+) -->$/m;

export interface Loaded {
  type: "plan" | "instructions" | "skill";
  path: string;
  /** Null until it has been read, and where it cannot be. */
  text: string | null;
  /** It was last loaded in an earlier session of the thread, so this one has it only from a handoff. */
  isInherited: boolean;
}

/** Plans, and then the rest, each the latest first. */
export function loadedIn(entries: readonly Entry[]): { loaded: Loaded[]; isPlanning: boolean } {
  const byPath = new Map<string, Loaded>();
  let isPlanning = false;
  for (const entry of entries) {
    const change = entry.type === "work" ? entry.change : null;
    if (change?.type === "session") for (const one of byPath.values()) one.isInherited = true;
    if (change?.type === "plan-mode") isPlanning = change.isOn;
    if (change?.type !== "plan" && change?.type !== "instructions" && change?.type !== "skill") continue;
    const path = change.type === "skill" ? change.folder : change.path;
    byPath.delete(path);
    byPath.set(path, { type: change.type, path, text: null, isInherited: false });
  }
  const latest = [...byPath.values()].reverse().slice(0, LOADED_MAX);
  return {
    loaded: latest.sort((one, other) => Number(other.type === "plan") - Number(one.type === "plan")),
    isPlanning,
  };
}

/** What a compaction of this session does not put back. */
export function inheritedOf(loaded: readonly Loaded[]): Loaded[] {
  const hasOwnPlan = loaded.some(({ type, text, isInherited }) => type === "plan" && !isInherited && text?.trim());
  return loaded.filter(({ type, isInherited }) => isInherited && !(type === "plan" && hasOwnPlan));
}

export function toolsIn(entries: readonly Entry[]): string[] {
  const names = entries.flatMap((entry) =>
    entry.type === "work" && entry.change.type === "tools" ? entry.change.names : [],
  );
  return [...new Set(names.reverse())].slice(0, LOADED_MAX);
}

/** A fork of the new session has only its note to learn them from. */
export function toolsBlocks(names: readonly string[]): string[] {
  return names.length > 0 ? [`<!-- herd-resume tools: ${names.join(" ")} -->`] : [];
}

export function toolsInNote(note: string): string[] {
  return TOOLS_LINE.exec(note)?.[1]?.split(" ") ?? [];
}

/** What does not fit into `room` is named by its path. */
export function loadedBlocks(loaded: readonly Loaded[], isPlanning: boolean, room: number, prompts: Prompts): string[] {
  const words = prompts.loaded;
  let left = room;
  // Each session names a plan file of its own, which may never be written.
  const plan = loaded.find(({ type, text }) => type === "plan" && text?.trim());
  const blocks = loaded.flatMap(({ type, path, text }) => {
    if (!text?.trim() || (type === "plan" && path !== plan?.path)) return [];
    const title = words[type](inline(path, 1000));
    const shown = clip(text.trim(), LOADED_TEXT_SIZE_MAX);
    if (shown.length > left) return `${title} ${words.notShown}`;
    left -= shown.length;
    return `${title}\n${fenced(withoutTrustedTags(shown))}`;
  });
  if (isPlanning) blocks.unshift(words.planMode);
  return blocks.length > 0 ? [words.heading, ...blocks] : [];
}

/** The messages that the memo may not cover, where they cannot stay as messages. */
export function tailBlocks(tail: readonly TailPiece[], { tail: words }: Prompts): string[] {
  return [words.heading, ...tail.map(({ from, text }) => `${words[from]}\n${fenced(withoutTrustedTags(text))}`)];
}
