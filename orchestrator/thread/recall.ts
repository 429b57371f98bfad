import MiniSearch from "minisearch";
import stripAnsi from "strip-ansi";
import { maskProse } from "../../policies/handoff/secrets.ts";
import type { Files } from "../platform/system.ts";
import { UserError } from "../platform/text.ts";
import { candidatesFor } from "./candidates.ts";
import { chunksOf, lineEnd } from "./chunks.ts";
import { type Memo, type Passage, type Source, Sources } from "./sources.ts";
import { exactPattern, normalized, QUERY_LENGTH_MAX, termsOf, textPattern } from "./terms.ts";
import { handleOf, type Place, parseHandle, type Thread, tagOf } from "./thread.ts";

const HITS_MAX = 8;
const EXCERPT_LENGTH = 500;
const PAGE_LENGTH = 8000;
/** Each costs a scan of the thread. The longest are kept. */
const TERMS_MAX = 8;
/** Ranking stops at whichever comes first. */
const RANKED_MAX = 300;
const PARSED_BYTES_MAX = 24 * 1024 * 1024;
const BOOSTS: Readonly<Record<Passage["speaker"], number>> = {
  user: 2,
  memo: 1.5,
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
export function recall(files: Files, thread: Thread, text: string, olderMemos: readonly Memo[] = []): Recalled {
  const query = normalized(text).trim();
  if (query === "") throw new UserError("The query is empty. Give some words, a name or a path.");
  if (query.length > QUERY_LENGTH_MAX)
    throw new UserError(`The query is over the limit of ${QUERY_LENGTH_MAX} characters. Give its rarest words.`);
  const sources = new Sources(files, thread, olderMemos);
  const place = parseHandle(query);
  if (place) return readWhole(files, sources, query, place);
  return { hits: search(files, sources, query.replace(/^"([^"]+)"$/, "$1")), more: null };
}

function search(files: Files, sources: Sources, query: string): Passage[] {
  const terms = [...new Set(termsOf(query))].sort((one, other) => other.length - one.length).slice(0, TERMS_MAX);
  const whole = textPattern(query);
  const asTyped = exactPattern(query);
  const patterns = terms.map(textPattern);
  const excerpts = new Map<string, Passage>();
  const wholeTexts = new Map<Passage, string>();
  const excerptIn = (text: string): string | null => excerptOf(text, asTyped.test(text) ? asTyped : whole, patterns);
  const take = (passage: Passage): void => {
    const text = normalized(passage.text);
    const excerpt = excerptIn(text);
    if (!excerpt || (excerpts.has(excerpt) && !excerpts.get(excerpt)?.takenBack)) return;
    const hit = { ...passage, text: excerpt };
    excerpts.set(excerpt, hit);
    wholeTexts.set(hit, text);
  };
  for (const passage of sources.kept.toReversed()) take(passage);
  const rankedMax = excerpts.size + RANKED_MAX;
  let parsedBytes = 0;
  for (const { source, offset, length } of candidatesFor(files, sources, query, terms)) {
    for (const passage of sources.passagesIn(source, offset, files.read(source.path, offset, length)?.toString() ?? ""))
      take(passage);
    parsedBytes += length;
    if (excerpts.size >= rankedMax || parsedBytes > PARSED_BYTES_MAX) break;
  }

  const passages = [...excerpts.values()];
  const index = new MiniSearch({ fields: ["text"], tokenize: termsOf });
  index.addAll(passages.map(({ text }, id) => ({ id, text })));
  const boostDocument = (id: number): number => BOOSTS[passages[id]?.speaker ?? "system"];
  const ranked = index.search(query, { prefix: true, boostDocument }).flatMap(({ id }) => passages[id] ?? []);
  // The index knows words, and neither their order nor a match inside one.
  const holding = (pattern: RegExp): Passage[] => [...ranked, ...passages].filter(({ text }) => pattern.test(text));
  const best = [...new Set([...holding(asTyped), ...holding(whole), ...ranked])].slice(0, HITS_MAX);
  // An excerpt can begin after the name that gives a secret away, so it is cut again from the masked text.
  return best.flatMap((hit) => {
    const text = excerptIn(maskProse(wholeTexts.get(hit) ?? ""));
    return text ? { ...hit, text } : [];
  });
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

function readWhole(files: Files, sources: Sources, handle: string, { tag, offset, page }: Place): Recalled {
  const first = handle.split(".").slice(0, 2).join(".");
  const source = sources.files.find(({ path, from }) => tagOf(path) === tag && offset >= from);
  if (source && !source.isTranscript) return readSideFile(files, sources, source, offset);
  const [chunk] = source ? chunksOf(files, source.path, offset, () => true) : [];
  const passages =
    source && chunk
      ? sources.passagesIn(source, offset, chunk.bytes.toString("utf8", 0, lineEnd(chunk.text, 0)))
      : sources.kept.filter((one) => one.handle === first);
  const pages = passages.flatMap((passage) => {
    // What the person gave the agent to use, it gets back when it asks for just that. We keep no copy.
    const whole = passage.speaker === "user" ? passage.text : maskProse(passage.text);
    return (whole.match(new RegExp(`[^]{1,${PAGE_LENGTH}}`, "gu")) ?? [""]).map((text) => ({
      ...passage,
      text,
      handle,
    }));
  });
  const shown = pages[page - 1];
  if (!shown) throw new UserError(`${handle} names nothing in this thread. Search by words instead.`);
  return { hits: [shown], more: page < pages.length ? `${first}.${page + 1}` : null };
}

/** Its pages go by bytes, as it can be of any size. */
function readSideFile(files: Files, sources: Sources, source: Source, offset: number): Recalled {
  const bytes = files.read(source.path, offset, PAGE_LENGTH + 1) ?? Buffer.alloc(0);
  const isLast = bytes.length <= PAGE_LENGTH;
  const end = isLast
    ? bytes.length
    : bytes.lastIndexOf(10, PAGE_LENGTH - 1) + 1 || bytes.findLastIndex((byte) => byte >> 6 !== 2);
  const hits = sources.passagesIn(source, offset, maskProse(stripAnsi(bytes.toString("utf8", 0, end))));
  return { hits, more: isLast ? null : handleOf(source.path, offset + end) };
}

function wholeLetters(text: string): string {
  return text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}
