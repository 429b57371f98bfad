// Adding up the requests of a month takes longer than finding that no transcript has changed.

import { join } from "node:path";
import { entryOf } from "../../policies/cost/tally.ts";
import { encode, readKept, writeKept } from "./cache-files.ts";

/** A setting that a result depends on, such as a project's threshold. It notes what it was asked, and its answers. */
export class Lookup<Key, Value> {
  readonly answers = new Map<Key, Value>();

  constructor(private readonly find: (key: Key) => Value) {}

  of(key: Key): Value {
    return this.answers.get(key) ?? entryOf(this.answers, key, () => this.find(key));
  }

  stillGives(answers: readonly (readonly [unknown, unknown])[]): boolean {
    return answers.every(([key, value]) => this.find(key as Key) === value);
  }
}

export interface Inputs {
  /** Stands for all that the result depends on, beside the lookups. Null where that cannot be told. */
  stamp: string | null;
  lookups: readonly Pick<Lookup<unknown, unknown>, "answers" | "stillGives">[];
}

interface LastResult<Result> {
  result: Result;
  answers: [unknown, unknown][][];
}

/** The result of the last run if its inputs were the same, or else a new one. One with a gap is not kept. */
export function lastOrNew<Result extends { unreadable: readonly string[] }>(
  folder: string,
  { stamp, lookups }: Inputs,
  work: () => Result,
): Result {
  if (stamp === null) return work();
  const path = join(folder, "last");
  const last = readKept<LastResult<Result>>(path, stamp)?.value;
  if (last && lookups.every((lookup, index) => lookup.stillGives(last.answers[index] ?? []))) return last.result;
  const value: LastResult<Result> = { result: work(), answers: lookups.map(({ answers }) => [...answers]) };
  if (value.result.unreadable.length === 0) writeKept(path, encode(stamp, { value, numbers: new Float64Array() }));
  return value.result;
}
