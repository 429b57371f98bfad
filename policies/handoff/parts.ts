import { PARTS } from "./delivery.ts";
import type { Prompts } from "./prompts.ts";

/** An agent takes this much from one hook, and this much memo from two. The unit is the agent kind's. */
export const PART_SIZE_MAX = 10_000;
export const MEMO_SIZE_MAX = 18_000;
const PARTS_MAX = PARTS.length;
const NEXT_STEP_SIZE_MAX = 3000;

export type SizeOf = (text: string) => number;

export interface Packing {
  /** The first line of a part, given its number as " (1/3)", or "" if it is the only one. */
  heading(number: string): string;
  /** Ends the last part, if that is not the end. */
  cutMark: string;
  sizeOf: SizeOf;
}

/** The paragraphs of a handoff, in parts that each fit one hook. A paragraph is split only where that saves a cut. */
export function partsOf(blocks: readonly string[], packing: Packing): string[] {
  const { heading, cutMark, sizeOf } = packing;
  const room = PART_SIZE_MAX - sizeOf(`${heading(" (1/1)")}\n\n`);
  const loose = pack(blocks, room, sizeOf);
  const bodies = loose.length > PARTS_MAX ? pack([blocks.join("\n\n")], room, sizeOf) : loose;
  return bodies.slice(0, PARTS_MAX).map((body, index, { length }) => {
    const isCut = index === PARTS_MAX - 1 && bodies.length > PARTS_MAX;
    const text = isCut ? `${headOf(body, room - sizeOf(cutMark) - 1, sizeOf)}\n${cutMark}` : body;
    return `${heading(length === 1 ? "" : ` (${index + 1}/${length})`)}\n\n${text}`;
  });
}

/** Stops at one part more than there are hooks. */
function pack(blocks: readonly string[], room: number, sizeOf: SizeOf): string[] {
  const bodies: string[] = [];
  for (const block of blocks) {
    const joined = `${bodies.at(-1)}\n\n${block}`;
    const goesOn = bodies.length > 0 && (sizeOf(joined) <= room || sizeOf(block) > room);
    if (goesOn) bodies.pop();
    for (let rest = goesOn ? joined : block; rest !== "" && bodies.length <= PARTS_MAX; ) {
      const head = headOf(rest, room, sizeOf);
      bodies.push(head);
      rest = rest.slice(head.length);
    }
    if (bodies.length > PARTS_MAX) break;
  }
  return bodies;
}

/** Of an overlong memo: its head, the path of the rest, and its next step. */
export function abridged(memo: string, path: string, prompts: Prompts, sizeOf: SizeOf): string {
  if (sizeOf(memo) <= MEMO_SIZE_MAX) return memo;
  const headings = [...memo.matchAll(/^[#* ]{1,8}(next step|次の一手)/gim)];
  const nextStep = headings.length > 0 ? memo.slice(headings.at(-1)?.index) : memo.slice(-NEXT_STEP_SIZE_MAX / 3);
  const tail = headOf(nextStep.replace(/^[\udc00-\udfff]/, ""), NEXT_STEP_SIZE_MAX, sizeOf);
  const head = headOf(memo, MEMO_SIZE_MAX - NEXT_STEP_SIZE_MAX - 2000, sizeOf);
  return `${head}\n${prompts.cut(path)}\n\n${tail}`;
}

/** The longest start of a text that fits, ending at the end of a line or word if one is near. */
function headOf(text: string, room: number, sizeOf: SizeOf): string {
  if (sizeOf(text) <= room) return text;
  let end = 0;
  let size = 0;
  for (const character of text) {
    size += sizeOf(character);
    if (size > room) break;
    end += character.length;
  }
  const ends = ["\n", " "].map((gap) => text.lastIndexOf(gap, end - 1) + 1);
  return text.slice(0, ends.find((at) => at > 0 && at <= end && end - at < 150) ?? end);
}
