import MiniSearch from "minisearch";
import type { Files } from "../system/system.ts";
import { parseObject, UserError } from "../system/text.ts";
import { candidatesFor } from "./candidates.ts";
import { chunksOf, lineEnd } from "./chunks.ts";
import { type Passage, passagesIn } from "./passages.ts";
import { exactPattern, QUERY_LENGTH_MAX, termsOf, textPattern } from "./terms.ts";
import { handleOf, isHandle, placeOf, type Thread, tagOf } from "./thread.ts";

export const HITS_MAX = 8;
const EXCERPT_LENGTH = 500;
const PAGE_LENGTH = 8000;
/** Each costs a scan of the thread. The longest are kept. */
const TERMS_MAX = 8;
/** Ranking stops at whichever comes first. */
const RANKED_MAX = 300;
const PARSED_BYTES_MAX = 24 * 1024 * 1024;
const BOOSTS: Readonly<Record<Passage["speaker"], number>> = {
  user: 2,
  agent: 1.3,
  "tool call": 1,
  "tool output": 1,
  system: 0.7,
};

export interface Recalled {
  hits: Passage[];
  /** The handle of the next page, where one row was asked for and goes on. */
  more: string | null;
}

/** The best passages for some words, or the whole of one for its handle. */
export function recall(files: Files, thread: Thread, text: string): Recalled {
  const query = text.normalize().trim();
  if (query === "") throw new UserError("The query is empty. Give some words, a name or a path.");
  if (query.length > QUERY_LENGTH_MAX)
    throw new UserError(`The query is over the limit of ${QUERY_LENGTH_MAX} characters. Give its rarest words.`);
  if (isHandle(query)) return readWhole(files, thread, query);
  return { hits: search(files, thread, query.replace(/^"([^"]+)"$/, "$1")), more: null };
}

function search(files: Files, thread: Thread, query: string): Passage[] {
  const terms = [...new Set(termsOf(query))].sort((one, other) => other.length - one.length).slice(0, TERMS_MAX);
  const whole = textPattern(query);
  const asTyped = exactPattern(query);
  const patterns = terms.map(textPattern);
  const excerpts = new Map<string, Passage>();
  let parsedBytes = 0;
  for (const { path, offset, length } of candidatesFor(files, thread, query, terms)) {
    const row = parseObject(files.read(path, offset, length)?.toString());
    for (const passage of passagesIn(thread, row, handleOf(tagOf(path), offset))) {
      const excerpt = excerptOf(passage.text, asTyped.test(passage.text) ? asTyped : whole, patterns);
      if (excerpt && !excerpts.has(excerpt)) excerpts.set(excerpt, { ...passage, text: excerpt });
    }
    parsedBytes += length;
    if (excerpts.size >= RANKED_MAX || parsedBytes > PARSED_BYTES_MAX) break;
  }

  const passages = [...excerpts.values()];
  const index = new MiniSearch({ fields: ["text"], tokenize: termsOf });
  index.addAll(passages.map(({ text }, id) => ({ id, text })));
  const boostDocument = (id: number): number => BOOSTS[passages[id]?.speaker ?? "system"];
  const ranked = index.search(query, { prefix: true, boostDocument }).flatMap(({ id }) => passages[id] ?? []);
  // The index knows words, and neither their order nor a match inside one.
  const holding = (pattern: RegExp): Passage[] => [...ranked, ...passages].filter(({ text }) => pattern.test(text));
  return [...new Set([...holding(asTyped), ...holding(whole), ...ranked])].slice(0, HITS_MAX);
}

/** The text around the whole query, or else around the term that has the most others near it. */
function excerptOf(text: string, whole: RegExp, patterns: readonly RegExp[]): string | null {
  const around = (match: RegExpExecArray): string => {
    const start = Math.max(0, match.index - Math.max(0, EXCERPT_LENGTH - match[0].length) / 3);
    const end = start + Math.max(EXCERPT_LENGTH, Math.min(match[0].length, 2 * QUERY_LENGTH_MAX));
    return `${start > 0 ? "…" : ""}${wholeLetters(text.slice(start, end)).trim()}${end < text.length ? "…" : ""}`;
  };
  const match = whole.exec(text);
  if (match) return around(match);
  const held = (excerpt: string): number => patterns.filter((pattern) => pattern.test(excerpt)).length;
  const excerpts = patterns.flatMap((pattern) => {
    const found = pattern.exec(text);
    return found ? around(found) : [];
  });
  return excerpts.sort((one, other) => held(other) - held(one))[0] ?? null;
}

function readWhole(files: Files, thread: Thread, handle: string): Recalled {
  const place = placeOf(thread, handle);
  const [chunk] = place ? chunksOf(files, place.path, place.offset) : [];
  const row = parseObject(chunk?.bytes.toString("utf8", 0, lineEnd(chunk.text, 0)));
  const pages = passagesIn(thread, row, handle).flatMap((passage) =>
    (passage.text.match(new RegExp(`[^]{1,${PAGE_LENGTH}}`, "gu")) ?? []).map((text) => ({ ...passage, text })),
  );
  const page = place && pages[place.page - 1];
  if (!place || !page) throw new UserError(`${handle} names nothing in this thread. Search by words instead.`);
  const more = place.page < pages.length ? handleOf(tagOf(place.path), place.offset, place.page + 1) : null;
  return { hits: [page], more };
}

function wholeLetters(text: string): string {
  return text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}
