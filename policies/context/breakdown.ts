import { type Group, type Piece, useKey, usesInText } from "./pieces.ts";

const DAY_MS = 86_400_000;
const CHANGES_MAX = 4;
/** A smaller saving is not worth a person's time, nor is halving a smaller file. */
const SAVING_TOKENS_MIN = 100;
const LONG_FILE_TOKENS = 1000;
/** Only these are called by name. Nothing shows whether an instruction was heeded. */
const CALLED: readonly Group[] = ["mcp", "skills", "subagents"];
/** For prose, by a model's name in the price list. Anthropic's count more tokens since 4.7. */
const BYTES_PER_TOKEN: readonly [RegExp, number][] = [
  [/^claude-(\w+)-(3|3-\d|4|4-[1-6])$/, 3.2],
  [/^claude-(\w+)/, 2.4],
];
const OTHER_BYTES_PER_TOKEN = 4;

export interface Share {
  tokens: number;
  /** Null where a model has no price. */
  usdPerDay: number | null;
}

export interface Part extends Share, Pick<Piece, "group" | "name" | "path"> {
  /** By us, from the length of its text. Otherwise the agent gave the size. */
  isEstimate: boolean;
  /** Null where that cannot be told. */
  isUsed: boolean | null;
}

export interface Change extends Share {
  type: "turn-off" | "halve";
  group: Group;
  names: string[];
  how: string;
}

export interface Breakdown {
  /** The measured size of the first request. */
  total: Share;
  /** Largest first. */
  parts: Part[];
  /** The agent's own prompt and tools, the first messages, and the error of the other sizes. */
  remainder: Share;
  changes: Change[];
}

export interface FreshContext {
  tokens: number;
  model: string;
  /** Of two with the same place, the later counts. */
  pieces: readonly Piece[];
  /** By `useKey`. */
  uses: ReadonlySet<string>;
  /** Every call of its sessions and their subagents was read. */
  areUsesWhole: boolean;
  usdPerTokenDay: number | null;
  /** How to take a part out. Parts with the same answer make one change. */
  howToTurnOff(part: Part): string | null;
}

export function breakDown(context: FreshContext): Breakdown {
  const share = (tokens: number): Share => ({
    tokens,
    usdPerDay: context.usdPerTokenDay === null ? null : tokens * context.usdPerTokenDay,
  });
  const sized = sizesOf(context);
  // Only the total is measured, so it wins.
  const scale = Math.min(1, context.tokens / (tokensIn(sized) || 1));
  const parts = sized
    .map((part) => ({
      ...part,
      ...share(Math.floor(part.tokens * scale)),
      isEstimate: part.isEstimate || scale < 1,
      isUsed: wasUsed(part, context),
    }))
    .sort((one, other) => other.tokens - one.tokens);
  const changes = changesTo(parts, context)
    .filter(({ tokens }) => tokens >= SAVING_TOKENS_MIN)
    .sort((one, other) => other.tokens - one.tokens)
    .slice(0, CHANGES_MAX)
    .map((change) => ({ ...change, ...share(change.tokens) }));
  return { total: share(context.tokens), parts, remainder: share(context.tokens - tokensIn(parts)), changes };
}

export function tokensIn(shares: readonly { tokens: number }[]): number {
  return shares.reduce((sum, { tokens }) => sum + tokens, 0);
}

type Sized = Omit<Part, "usdPerDay" | "isUsed">;

function sizesOf({ pieces, model }: FreshContext): Sized[] {
  const bytesPerToken = BYTES_PER_TOKEN.find(([name]) => name.test(model))?.[1] ?? OTHER_BYTES_PER_TOKEN;
  const latest = new Map(pieces.map((piece) => [`${piece.group} ${piece.name}\n${piece.item}`, piece]));
  const parts = new Map<string, Sized>();
  for (const { item: _, size, ...place } of latest.values()) {
    const key = `${place.group} ${place.name}`;
    const part = parts.get(key) ?? { ...place, tokens: 0, isEstimate: false };
    part.tokens += "tokens" in size ? size.tokens : Math.round(size.bytes / bytesPerToken);
    part.isEstimate ||= "bytes" in size;
    parts.set(key, part);
  }
  return [...parts.values()];
}

function wasUsed({ group, name, path = "" }: Sized, { uses, areUsesWhole }: FreshContext): boolean | null {
  if (!CALLED.includes(group)) return null;
  const isSeen = [useKey(group, name), ...usesInText(path)].some((key) => uses.has(key));
  return isSeen || (areUsesWhole ? false : null);
}

function changesTo(parts: readonly Part[], { howToTurnOff }: FreshContext): Omit<Change, "usdPerDay">[] {
  const changes = new Map<string, Omit<Change, "usdPerDay">>();
  for (const part of parts) {
    const { group, name, tokens } = part;
    const how = part.isUsed === false && howToTurnOff(part);
    if (how) {
      const known = changes.get(how) ?? { type: "turn-off", group, names: [], how, tokens: 0 };
      changes.set(how, { ...known, names: [...known.names, name], tokens: known.tokens + tokens });
    } else if ((group === "instructions" || group === "memory") && tokens >= LONG_FILE_TOKENS) {
      const how = "Move what few tasks need to another file, and leave a line that says when to read it.";
      changes.set(name, { type: "halve", group, names: [name], how, tokens: Math.floor(tokens / 2) });
    }
  }
  return [...changes.values()];
}

/** What a request's prompt was billed as, in tokens, or for one token in dollars. */
type Prompt = Record<"cacheRead" | "cacheWrite" | "input", number>;

/**
 * What one token of the start costs a day. The start comes first in a prompt, so it takes a request's cache reads
 * before its writes. Less than a day counts as one: a short burst says nothing of the rest.
 */
export function usdPerTokenDay(
  startTokens: number,
  requests: readonly { tokens: Prompt; rates: Prompt | null }[],
  spanMs: number,
): number | null {
  let usd = 0;
  for (const { tokens, rates } of requests) {
    if (!rates) return null;
    const size = Math.min(startTokens, tokens.cacheRead + tokens.cacheWrite + tokens.input);
    const read = Math.min(size, tokens.cacheRead);
    const written = Math.min(size - read, tokens.cacheWrite);
    usd += (read * rates.cacheRead + written * rates.cacheWrite + (size - read - written) * rates.input) / (size || 1);
  }
  return usd / Math.max(1, spanMs / DAY_MS);
}
