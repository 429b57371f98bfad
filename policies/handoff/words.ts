import { HANDOFF_MARK } from "../agent/mod-protocol.ts";
import { clip } from "../format.ts";
import type { Placed } from "./branch.ts";
import type { Prompt } from "./entries.ts";
import { largest } from "./largest.ts";
import { PROMPTS, type Prompts } from "./prompts.ts";
import { fenced, inline } from "./quoting.ts";

export const WORDS_SIZE_MAX = 16_000;
/** Where not all fit, the latest prompts stay whole up to this size together. */
const LATEST_SIZE_MAX = 8000;
/** A prompt that would be clipped to less is left out. */
const CLIPPED_LENGTH_MIN = 120;
/** Kept free for the prompts between the first and the latest. */
const MIDDLE_SIZE_MIN = 600;
const OUR_COMMAND = /^\/(?:compact herd-resume|clear\b.*|resume\b.*)$/;

export interface Words {
  /** A heading, then each prompt. */
  blocks: string[];
  whole: number;
  /** Those that are clipped or left out. */
  clipped: number;
}

export function isOurPrompt(text: string): boolean {
  const isFixed = Object.values(PROMPTS).some((ours) => [ours.resume, ours.shortResume, ours.typedAsk].includes(text));
  const hasPointer = / \(herd-resume: [^\n]*\/handoff\/used\/[^\n]*\)$/.test(text);
  return isFixed || hasPointer || text.startsWith(HANDOFF_MARK) || OUR_COMMAND.test(text);
}

/** The prompts that are the person's. `resumePrompt` is the one that is configured. */
export function personsPrompts(entries: readonly Placed[], resumePrompt: string | null): Placed<Prompt>[] {
  let goal = "";
  return entries.filter((entry): entry is Placed<Prompt> => {
    if (entry.type !== "prompt") return false;
    const { text } = entry;
    if (text === resumePrompt || isOurPrompt(text)) return false;
    if (!text.startsWith("/goal ")) return true;
    // We type an open goal again after a clear.
    const before = goal;
    goal = text.replace(/\s+/g, " ");
    return goal !== before;
  });
}

export function wordsOf(said: readonly Placed<Prompt>[], prompts: Prompts): Words {
  if (said.length === 0) return { blocks: [], whole: 0, clipped: 0 };
  const { heading, omitted } = prompts.words;
  const render = (index: number, length: number): string => blockOf(said[index], index, length, prompts);
  const sizeOf = (index: number, length: number): number => (length > 0 ? render(index, length).length + 2 : 0);
  const lengths = lengthsFor(said.length, sizeOf, WORDS_SIZE_MAX - heading.length - omitted(said.length).length - 4);
  const leftOut = lengths.filter((length) => length === 0).length;
  const blocks = lengths.flatMap((length, index) => {
    if (length > 0) return render(index, length);
    return lengths[index - 1] === 0 ? [] : omitted(leftOut);
  });
  const whole = said.filter(({ text }, index) => text.length <= (lengths[index] ?? 0)).length;
  return { blocks: [heading, ...blocks], whole, clipped: said.length - whole };
}

/** How much of each prompt is shown: 0 for none. The first and the latest come first, and the rest share what is left. */
function lengthsFor(count: number, sizeOf: (index: number, length: number) => number, room: number): number[] {
  const lengths = new Array<number>(count).fill(0);
  let left = room;
  const give = (indexes: readonly number[], size: number): void => {
    const total = (length: number): number => indexes.reduce((sum, index) => sum + sizeOf(index, length), 0);
    const length = largest(WORDS_SIZE_MAX, (candidate) => total(candidate) <= size);
    for (const index of indexes) lengths[index] = length;
    left -= total(length);
  };
  const last = count - 1;
  const middleSize = (limit: number): number => {
    let size = 0;
    for (let index = last - 1; index > 0 && size < limit; index--) size += sizeOf(index, WORDS_SIZE_MAX);
    return Math.min(size, limit);
  };
  give([...new Set([0, last])], left - middleSize(MIDDLE_SIZE_MIN));

  let next = last - 1;
  for (let latest = sizeOf(last, lengths[last] ?? 0); next > 0; next--) {
    const size = sizeOf(next, WORDS_SIZE_MAX);
    latest += size;
    if (latest > LATEST_SIZE_MAX || size > left - MIDDLE_SIZE_MIN) break;
    give([next], size);
  }
  const rest: number[] = [];
  for (let size = 0; next > 0; next--) {
    size += sizeOf(next, CLIPPED_LENGTH_MIN);
    if (size > left) break;
    rest.push(next);
  }
  give(rest, left);
  return lengths;
}

function blockOf(prompt: Placed<Prompt> | undefined, index: number, length: number, { words }: Prompts): string {
  if (!prompt) return "";
  const { text, answers, handle } = prompt;
  const shown = clip(text, length);
  const lead = `${index + 1}.${answers?.question ? ` ${words.answering(inline(answers.question, 200))}` : ""}`;
  const pointer = shown === text ? "" : `\n${words.clipped(handle)}`;
  return `${lead}${shown.includes("\n") ? `\n${fenced(shown)}` : ` ${shown}`}${pointer}`;
}
