import type { Files } from "../system/system.ts";
import { chunksOf, lineEnd } from "./chunks.ts";
import { HEAD_BYTES } from "./read-entries.ts";
import { bytePattern } from "./terms.ts";
import type { Thread } from "./thread.ts";

/** A row whose bytes hold some of a query. */
export interface Candidate {
  path: string;
  offset: number;
  length: number;
}

/**
 * Scans a thread without parsing it, so that no index has to be kept. The rows with the whole query come first, then
 * those with its rarest terms; among equals, the latest.
 */
export function candidatesFor(
  files: Files,
  { paths, format }: Thread,
  query: string,
  terms: readonly string[],
): Candidate[] {
  const patterns = [
    bytePattern(query, "none"),
    bytePattern(query, "both"),
    ...terms.map((term) => bytePattern(term, "start")),
  ];
  const counts = patterns.map(() => 0);
  const byMatches = new Map<number, Candidate[]>();
  for (const path of paths) {
    for (const { text, offset } of chunksOf(files, path)) {
      const matchesByEnd = new Map<number, number>();
      for (const [bit, pattern] of patterns.entries()) {
        for (pattern.lastIndex = 0; pattern.test(text); ) {
          const end = lineEnd(text, pattern.lastIndex);
          matchesByEnd.set(end, (matchesByEnd.get(end) ?? 0) | (1 << bit));
          counts[bit] = (counts[bit] ?? 0) + 1;
          pattern.lastIndex = end + 1;
        }
      }
      for (const [end, matches] of [...matchesByEnd].sort(([one], [other]) => one - other)) {
        const start = text.lastIndexOf("\n", end - 1) + 1;
        if (format.weigh(text.slice(start, Math.min(end, start + HEAD_BYTES))) === "noise") continue;
        if (!byMatches.has(matches)) byMatches.set(matches, []);
        byMatches.get(matches)?.push({ path, offset: offset + start, length: end - start });
      }
    }
  }
  const most = Math.max(...counts);
  const worth = (matches: number): number =>
    counts.reduce(
      (sum, count, bit) => sum + (matches & (1 << bit) ? Math.log(1 + most / count) * (bit < 2 ? 100 : 1) : 0),
      0,
    );
  return [...byMatches].sort(([one], [other]) => worth(other) - worth(one)).flatMap(([, rows]) => rows.reverse());
}
