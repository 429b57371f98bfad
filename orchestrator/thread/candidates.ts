import { HEAD_BYTES } from "../agents/port/transcript-format.ts";
import type { Files } from "../platform/system.ts";
import { type Chunk, chunksOf, lineEnd } from "./chunks.ts";
import type { Source, Sources } from "./sources.ts";
import { bytePattern, MAY_NEED_NORMALIZING, normalized } from "./terms.ts";

/** A line whose bytes hold some of a query. */
export interface Candidate {
  source: Source;
  offset: number;
  length: number;
}

/**
 * Scans a thread without parsing it, so that no index has to be kept. The lines with the whole query come first, then
 * those with its rarest terms; among equals, the latest.
 */
export function candidatesFor(files: Files, sources: Sources, query: string, terms: readonly string[]): Candidate[] {
  const patterns = [
    bytePattern(query, "none"),
    bytePattern(query, "both"),
    ...terms.map((term) => bytePattern(term, "start")),
  ];
  const counts = patterns.map(() => 0);
  const byMatches = new Map<number, Candidate[]>();
  for (const source of sources.files) {
    const isNoise = (head: string): boolean => source.isTranscript && sources.thread.format.weigh(head) === "noise";
    for (const chunk of chunksOf(
      files,
      source.path,
      source.from,
      (head) => sources.thread.format.weigh(head) === "lasting",
    )) {
      for (const { start, end, matches } of matchingLines(chunk, patterns, isNoise)) {
        for (const bit of counts.keys()) if (matches & (1 << bit)) counts[bit] = (counts[bit] ?? 0) + 1;
        if (!byMatches.has(matches)) byMatches.set(matches, []);
        byMatches.get(matches)?.push({ source, offset: chunk.offset + start, length: end - start });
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

/** `matches` has a bit for each pattern. */
function matchingLines(
  { text, bytes }: Chunk,
  patterns: readonly RegExp[],
  isNoise: (head: string) => boolean,
): { start: number; end: number; matches: number }[] {
  const byEnd = new Map<number, number>();
  const note = (end: number, bit: number): unknown => byEnd.set(end, (byEnd.get(end) ?? 0) | (1 << bit));
  const startOf = (end: number): number => text.lastIndexOf("\n", end - 1) + 1;
  const isWanted = (end: number): boolean =>
    !isNoise(text.slice(startOf(end), Math.min(end, startOf(end) + HEAD_BYTES)));
  for (const [bit, pattern] of patterns.entries()) for (const end of lineEndsWith(text, pattern)) note(end, bit);
  for (const end of [...lineEndsWith(text, MAY_NEED_NORMALIZING)].filter(isWanted)) {
    const line = bytes
      .toString("utf8", startOf(end), end)
      .replace(/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
    const plain = Buffer.from(normalized(line)).toString("latin1");
    for (const [bit, pattern] of patterns.entries()) if (plain.search(pattern) >= 0) note(end, bit);
  }
  return [...byEnd]
    .sort(([one], [other]) => one - other)
    .flatMap(([end, matches]) => (isWanted(end) ? { start: startOf(end), end, matches } : []));
}

function* lineEndsWith(text: string, pattern: RegExp): Generator<number> {
  for (pattern.lastIndex = 0; pattern.test(text); ) {
    const end = lineEnd(text, pattern.lastIndex);
    pattern.lastIndex = end + 1;
    yield end;
  }
}
