import { clipPrompt } from "./clipping.ts";
import { largest } from "./largest.ts";
import type { SizeOf } from "./parts.ts";
import type { Prompts } from "./prompts.ts";
import { questionBefore } from "./questions.ts";
import { fenced, inline, withoutTrustedTags } from "./quoting.ts";
import type { Request } from "./requests.ts";

/** All of the person's words together, unless the open request alone takes more. */
const WORDS_SIZE_MAX = 20_000;
export const OPEN_REQUEST_SIZE_MAX = 40_000;
/** The others keep this much, however long the open request is. */
const OTHERS_SIZE_MIN = 4000;
const OPEN_TOGETHER_MAX = 10_000;
/** Where not all fit, the latest prompts stay whole up to this size together. */
const LATEST_SIZE_MAX = 8000;
/** A prompt that would be clipped to less is left out. */
const CLIPPED_LENGTH_MIN = 120;
/** Kept free for the prompts between the first and the latest. */
const MIDDLE_SIZE_MIN = 600;
const PICTURES_SHOWN_MAX = 24;

export interface Words {
  open: string[];
  /** A heading, then each prompt that is not open. */
  earlier: string[];
  whole: number;
  /** Those that are clipped or left out. */
  clipped: number;
}

/** A prompt as it is shown, at most this long. */
type Form = (length: number) => string;

/** What the open request may take, where a hook has to carry it. */
export interface OpenRoom {
  size: number;
  sizeOf: SizeOf;
}

export function wordsOf(requests: readonly Request[], room: OpenRoom, prompts: Prompts): Words {
  const { heading, omitted } = prompts.words;
  const forms = new Map<number, Form>();
  const render = (index: number, length: number): string => {
    const form = forms.get(index) ?? formOf(requests[index], index, prompts);
    forms.set(index, form);
    return form(length);
  };
  const sizeOf = (index: number, length: number): number => (length > 0 ? render(index, length).length + 2 : 0);
  const lengths = new Array<number>(requests.length).fill(0);

  let [openLeft, left] = [room.size, WORDS_SIZE_MAX];
  const open: number[] = [];
  for (let index = requests.length - 1; index >= 0; index--) {
    if (requests[index]?.state !== "open") continue;
    const length = largest(OPEN_REQUEST_SIZE_MAX, (candidate) => room.sizeOf(render(index, candidate)) <= openLeft);
    // Many that are open at once share the room of the others.
    if (
      open.length > 0 &&
      (length < CLIPPED_LENGTH_MIN || sizeOf(index, length) > left - (WORDS_SIZE_MAX - OPEN_TOGETHER_MAX))
    )
      break;
    lengths[index] = Math.max(length, CLIPPED_LENGTH_MIN);
    openLeft -= room.sizeOf(render(index, length));
    left -= sizeOf(index, length);
    open.unshift(index);
  }

  const others = [...requests.keys()].filter((index) => lengths[index] === 0);
  const othersRoom = Math.max(left, OTHERS_SIZE_MIN) - heading.length - omitted(others.length).length - 4;
  share(others, lengths, sizeOf, othersRoom);
  const leftOut = lengths.filter((length) => length === 0).length;
  const earlier = others.flatMap((index, at) => {
    if (lengths[index]) return render(index, lengths[index]);
    return lengths[others[at - 1] ?? -1] === 0 ? [] : omitted(leftOut);
  });
  const whole = requests.filter(({ text }, index) => text.length <= (lengths[index] ?? 0)).length;
  return {
    open: open.map((index) => render(index, lengths[index] ?? 0)),
    earlier: earlier.length > 0 ? [heading, ...earlier] : [],
    whole,
    clipped: requests.length - whole,
  };
}

/** Sets how much of each is shown: 0 for none. The first and the latest come first, and the rest share what is left. */
function share(
  indexes: readonly number[],
  lengths: number[],
  sizeOf: (index: number, length: number) => number,
  room: number,
): void {
  let left = room;
  const sizeOfAll = (some: readonly number[], length: number): number =>
    some.reduce((sum, index) => sum + sizeOf(index, length), 0);
  const give = (some: readonly number[], size: number): void => {
    const length = largest(WORDS_SIZE_MAX, (candidate) => sizeOfAll(some, candidate) <= size);
    for (const index of some) lengths[index] = length;
    left -= sizeOfAll(some, length);
  };
  const middle = indexes.slice(1, -1).reverse();
  const middleSize = Math.min(MIDDLE_SIZE_MIN, sizeOfAll(middle.slice(0, 100), WORDS_SIZE_MAX));
  give([...new Set([...indexes.slice(0, 1), ...indexes.slice(-1)])], left - middleSize);

  let latest = sizeOfAll(indexes.slice(-1), lengths[indexes.at(-1) ?? 0] ?? 0);
  let whole = 0;
  for (const index of middle) {
    const size = sizeOf(index, WORDS_SIZE_MAX);
    latest += size;
    if (latest > LATEST_SIZE_MAX || size > left - MIDDLE_SIZE_MIN) break;
    give([index], size);
    whole += 1;
  }
  const rest: number[] = [];
  let size = 0;
  for (const index of middle.slice(whole)) {
    size += sizeOf(index, CLIPPED_LENGTH_MIN);
    if (size > left) break;
    rest.push(index);
  }
  give(rest, left);
}

function formOf(request: Request | undefined, index: number, { words }: Prompts): Form {
  if (!request) return () => "";
  const { text, state, answers, source, picturePaths = [], isAltered, handle = "" } = request;
  const question = questionBefore(request);
  const lead = [
    `${index + 1}.`,
    state === "answered" || answers ? [] : words.states[state],
    source ? words.through(inline(source, 100)) : [],
    question ? words.answering(question) : [],
  ]
    .flat()
    .join(" ");
  const paths = picturePaths.slice(0, state === "open" ? PICTURES_SHOWN_MAX : 1).map((path) => inline(path, 500));
  const pictures = paths.length > 0 ? `\n${words.pictures(paths.join(", "), handle)}` : "";
  return (length) => {
    const clipped = clipPrompt(text, length);
    const shown = source ? withoutTrustedTags(clipped) : clipped;
    const pointer = clipped !== text || isAltered ? `\n${words.clipped(handle)}` : "";
    return `${lead}${shown.includes("\n") ? `\n${fenced(shown)}` : ` ${shown}`}${pointer}${pictures}`;
  };
}
