// Objects cross to another thread, or to a file, field by field, which would cost as much as reading them did.

import { type ApiRequest, OTHER_TIERS } from "../../policies/cost/request.ts";
import { entryOf } from "../../policies/cost/tally.ts";
import type { Scanned } from "./file-scan.ts";

const NUMBERS_PER_REQUEST = 14;
const FLAGS = { fast: 1, isRegional: 2, afterCompaction: 4, endsTurn: 8, isMemo: 16, isCacheImplicit: 32 };

/** Texts are few and repeat, so each stands as its place in `texts`. */
export interface Packed extends Omit<Scanned, "requests"> {
  numbers: Float64Array<ArrayBuffer>;
  texts: (string | null)[];
}

export function pack({ requests, ...rest }: Scanned): Packed {
  const places = new Map<string | null, number>();
  const nextPlace = (): number => places.size;
  const numbers = new Float64Array(requests.length * NUMBERS_PER_REQUEST);
  let index = 0;
  for (const one of requests) {
    numbers[index++] = one.id;
    numbers[index++] = one.at ?? 0;
    numbers[index++] = one.context;
    numbers[index++] = one.input;
    numbers[index++] = one.cacheWrite;
    numbers[index++] = one.cacheRead;
    numbers[index++] = one.output;
    numbers[index++] = one.hourShare;
    numbers[index++] = entryOf(places, one.model, nextPlace);
    numbers[index++] = entryOf(places, one.conversation, nextPlace);
    numbers[index++] = entryOf(places, one.effort, nextPlace);
    numbers[index++] = entryOf(places, one.version, nextPlace);
    numbers[index++] = one.otherTier ? OTHER_TIERS.indexOf(one.otherTier) + 1 : 0;
    numbers[index++] =
      +one.fast * FLAGS.fast +
      +one.isRegional * FLAGS.isRegional +
      +one.afterCompaction * FLAGS.afterCompaction +
      +one.endsTurn * FLAGS.endsTurn +
      +one.isMemo * FLAGS.isMemo +
      +one.isCacheImplicit * FLAGS.isCacheImplicit;
  }
  return { ...rest, numbers, texts: [...places.keys()] };
}

export function requestsOf({ numbers, texts }: Packed): ApiRequest[] {
  const requests: ApiRequest[] = [];
  const tiers = [undefined, ...OTHER_TIERS];
  for (let index = 0; index < numbers.length; index++) {
    const flags = numbers[index + NUMBERS_PER_REQUEST - 1] ?? 0;
    requests.push({
      id: numbers[index++] ?? 0,
      at: numbers[index++] || null,
      context: numbers[index++] ?? 0,
      input: numbers[index++] ?? 0,
      cacheWrite: numbers[index++] ?? 0,
      cacheRead: numbers[index++] ?? 0,
      output: numbers[index++] ?? 0,
      hourShare: numbers[index++] ?? 0,
      model: texts[numbers[index++] ?? 0] ?? "",
      conversation: texts[numbers[index++] ?? 0] ?? null,
      effort: texts[numbers[index++] ?? 0] ?? null,
      version: texts[numbers[index++] ?? 0] ?? null,
      otherTier: tiers[numbers[index++] ?? 0],
      fast: (flags & FLAGS.fast) > 0,
      isRegional: (flags & FLAGS.isRegional) > 0,
      afterCompaction: (flags & FLAGS.afterCompaction) > 0,
      endsTurn: (flags & FLAGS.endsTurn) > 0,
      isMemo: (flags & FLAGS.isMemo) > 0,
      isCacheImplicit: (flags & FLAGS.isCacheImplicit) > 0,
    });
  }
  return requests;
}
