import { namedSecretsIn, type Range, shapedSecretsIn } from "./secret-rules.ts";

export const MASK = "[masked]";
const LONG_WORD = /(?<![\w+])[\w+]{24,}=*/g;
/** A shorter or plainer value may also be an ordinary word. */
const UNMISTAKABLE = /^(?=.*\d)(?=.*\D).{8,200}$/;
/** What a sentence or code may well put after such a name: a number, a word, an identifier or a path. */
const ORDINARY = /^(?:[\d._]+k?|[A-Za-z_. -]{1,19}|[a-z_.-]+|[A-Z_]+|[~.]*\/[\w./-]+)$/;

/** For what a person or a model wrote, which has to stay word for word wherever there is doubt. */
export function maskProse(text: string): string {
  const isPassword = (start: number): boolean =>
    /pass(?:w(?:or)?d|phrase)[ =]["']?$/i.test(text.slice(Math.max(0, start - 12), start)) && text[start - 1] !== " ";
  const named = namedSecretsIn(text).filter(
    ([start, end]) => isPassword(start) || !ORDINARY.test(text.slice(start, end)),
  );
  return masked(text, [...shapedSecretsIn(text), ...named]);
}

/** For commands and their output. It remembers each value, which may show again with nothing to tell it by. */
export class Secrets {
  private readonly seen = new Set<string>();

  mask(text: string): string {
    const ranges = [...shapedSecretsIn(text), ...namedSecretsIn(text)];
    for (const [start, end] of ranges)
      if (UNMISTAKABLE.test(text.slice(start, end))) this.seen.add(text.slice(start, end));
    return this.maskSeen(masked(text, ranges).replace(LONG_WORD, (word) => (looksRandom(word) ? MASK : word)));
  }

  maskSeen(text: string): string {
    return [...this.seen].reduce((rest, value) => rest.replaceAll(value, MASK), text);
  }
}

function masked(text: string, ranges: readonly Range[]): string {
  let [result, done] = ["", 0];
  for (const [start, end] of ranges.toSorted(([one], [other]) => one - other)) {
    if (start >= done) result += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** A name changes between capitals, small letters and digits at its words. A key does so all the time. */
function looksRandom(word: string): boolean {
  if (!/\d/.test(word) || !/[a-z]/.test(word) || !/[A-Z]/.test(word)) return false;
  return (word.match(/[A-Z]?[a-z]+|[A-Z]|\d+/g)?.length ?? 0) > word.length * 0.4;
}

export function argumentsHoldSecret(args: readonly string[]): boolean {
  const line = args.join(" ");
  return maskProse(line) !== line || /--api-key\b/.test(line);
}
