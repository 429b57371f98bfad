// Objects cross from one thread to another field by field, which would cost as much as reading them did.

import type { ApiRequest } from "../../policies/cost/request.ts";
import { entryOf } from "../../policies/cost/tally.ts";
import type { Scanned } from "./file-scan.ts";

/** Texts are few and repeat, so each stands as its place in `texts`. */
export interface Packed extends Omit<Scanned, "requests"> {
  numbers: Float64Array<ArrayBuffer>;
  texts: (string | null)[];
}

export function pack({ requests, ...rest }: Scanned): Packed {
  const places = new Map<string | null, number>();
  const text = (value: string | null): number => entryOf(places, value, () => places.size);
  const numbers: number[] = [];
  for (const one of requests) {
    numbers.push(
      one.id,
      text(one.model),
      one.at ?? 0,
      one.context,
      one.input,
      one.cacheWrite,
      one.cacheRead,
      one.output,
    );
    numbers.push(
      one.hourShare,
      +one.fast,
      +one.isRegional,
      text(one.conversation),
      +one.afterCompaction,
      +one.endsTurn,
    );
    numbers.push(+one.isMemo, +one.isCacheImplicit, text(one.effort), text(one.version));
  }
  return { ...rest, numbers: new Float64Array(numbers), texts: [...places.keys()] };
}

export function unpack({ numbers, texts, ...rest }: Packed): Scanned {
  const requests: ApiRequest[] = [];
  let index = 0;
  const number = (): number => numbers[index++] ?? 0;
  const flag = (): boolean => number() === 1;
  const text = (): string | null => texts[number()] ?? null;
  while (index < numbers.length)
    requests.push({
      id: number(),
      model: text() ?? "",
      at: number() || null,
      context: number(),
      input: number(),
      cacheWrite: number(),
      cacheRead: number(),
      output: number(),
      hourShare: number(),
      fast: flag(),
      isRegional: flag(),
      conversation: text(),
      afterCompaction: flag(),
      endsTurn: flag(),
      isMemo: flag(),
      isCacheImplicit: flag(),
      effort: text(),
      version: text(),
    });
  return { ...rest, requests };
}
