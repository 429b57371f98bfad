import type { Delivery } from "./delivery.ts";
import type { Prompts } from "./prompts.ts";

/** An agent takes this much from one hook, and this much memo from two. The unit is the agent kind's. */
export const PART_SIZE_MAX = 10_000;
export const MEMO_SIZE_MAX = 18_000;
/** A memo and last answer up to this size leave room for the other notes in a single part. */
const SINGLE_PART_MAX = 6500;
const NEXT_STEP_SIZE_MAX = 3000;

export type SizeOf = (text: string) => number;

export interface InjectionSource {
  delivery: Delivery;
  memo: string;
  answer: string | null;
  prompts: Prompts;
  sizeOf: SizeOf;
}

export function partCount({ delivery, memo, answer, sizeOf }: InjectionSource): 1 | 2 {
  const size = sizeOf(memo + (answer ?? "") + delivery.memo.promptsAfter.join(""));
  return delivery.pathOnly || size <= SINGLE_PART_MAX ? 1 : 2;
}

/** One numbered part of the memo. The last part is followed by the notes, through `withNotes`. */
export function memoPart(source: InjectionSource, part: number): string {
  const { delivery, prompts, sizeOf } = source;
  const path = delivery.memo.archivePath;
  const count = partCount(source);
  const heading = (index: number): string => {
    const title = prompts.memoHeading(count === 1 ? "" : ` (${index}/${count})`, path);
    return `${title}\n${delivery.memo.stale && index === 1 ? `${prompts.stale}\n` : ""}\n`;
  };
  const memo = sizeOf(source.memo.trimEnd()) > MEMO_SIZE_MAX ? abridge(source) : source.memo;
  const room = PART_SIZE_MAX - sizeOf(heading(1));
  const first = count === 1 ? memo : headOf(memo, room, sizeOf);
  const text = heading(part) + (part === 1 ? first : memo.slice(first.length));
  // Only a path of several hundred characters can push the second part past the limit.
  return fit(text, PART_SIZE_MAX, prompts.cut(path), sizeOf);
}

/** Adds the notes in the room that the memo left. `cut` says that the rest has to be put at `notesPath`. */
export function withNotes(
  source: InjectionSource,
  part: string,
  notes: string,
  notesPath: string,
): { text: string; cut: boolean } {
  const { prompts, sizeOf } = source;
  const kept = fit(notes, PART_SIZE_MAX - sizeOf(part) - 1, prompts.cut(notesPath), sizeOf);
  return { text: kept ? `${part}\n${kept}` : part, cut: kept !== notes };
}

/** The head of an overlong memo, the path of the rest, and its next step. */
function abridge({ delivery, memo, prompts, sizeOf }: InjectionSource): string {
  const headings = [...memo.matchAll(/^[#* ]{1,8}(next step|次の一手)/gim)];
  const nextStep = headings.length > 0 ? memo.slice(headings.at(-1)?.index) : memo.slice(-NEXT_STEP_SIZE_MAX / 3);
  const tail = headOf(nextStep.replace(/^[\udc00-\udfff]/, ""), NEXT_STEP_SIZE_MAX, sizeOf);
  const head = headOf(memo, MEMO_SIZE_MAX - NEXT_STEP_SIZE_MAX - 2000, sizeOf);
  return `${head}\n${prompts.cut(delivery.memo.archivePath)}\n\n${tail}`;
}

function fit(text: string, room: number, cutMark: string, sizeOf: SizeOf): string {
  if (sizeOf(text) <= room) return text;
  const left = room - sizeOf(cutMark) - 1;
  return left < 0 ? "" : `${headOf(text, left, sizeOf)}\n${cutMark}`;
}

/** The longest start of a text that fits, ending at a line's end if one is near. */
function headOf(text: string, room: number, sizeOf: SizeOf): string {
  if (sizeOf(text) <= room) return text;
  let end = 0;
  let size = 0;
  for (const character of text) {
    size += sizeOf(character);
    if (size > room) break;
    end += character.length;
  }
  const lineEnd = text.lastIndexOf("\n", end - 1) + 1;
  return text.slice(0, lineEnd > 0 && lineEnd <= end && end - lineEnd < 150 ? lineEnd : end);
}
