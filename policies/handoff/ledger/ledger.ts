import type { Entry } from "../entries.ts";
import { largest } from "../largest.ts";
import type { Prompts } from "../prompts.ts";
import { inline } from "../quoting.ts";
import { type CommandResult, resultsOf, type ScoredResult } from "../results/results.ts";
import type { Secrets } from "../secrets.ts";
import { itemSections, resultsSection } from "./sections.ts";
import { type Item, Tally } from "./tally.ts";

export interface Ledger {
  resultBlocks: string[];
  itemBlocks: string[];
  /** Also those that the text has no room for. */
  results: CommandResult[];
  files: number;
  commands: number;
}

export interface LedgerOptions {
  room: number;
  /** Paths below it are given from there. */
  folder: string | null;
  secrets: Secrets;
  prompts: Prompts;
}

/** No ledger has room for more. */
const CANDIDATES_MAX = 300;
/** So many of the latest checks are told whatever else is left out. */
const CHECKS_TOLD = 4;
/** Less is something that one output has named, some steps ago. */
const SCORE_MIN = 0.01;
/** A longer list of what has only come up is a heap that nobody reads. Recall finds the rest. */
const MENTIONED_MAX = { file: 50, link: 14, hash: 16 };
const WORDS_BEFORE_MAX = 24;
const SUBJECT_LENGTH_MAX = { ours: 72, other: 50 };

/** The commands and things that the work has used most and latest, as many as fit. */
export function ledgerOf(entries: readonly Entry[], { room, folder, secrets, prompts }: LedgerOptions): Ledger {
  const results = resultsOf(entries, secrets);
  const latestChecks = results.filter(({ isCheck }) => isCheck).slice(0, CHECKS_TOLD);
  // The lines of an old failure are of no use once the files are others.
  const told = results.map((result) =>
    result.stale && !latestChecks.includes(result) ? { ...result, lines: [] } : result,
  );
  const ranked = [...told, ...withoutHeaps(new Tally(entries, folder).all())]
    .filter(
      (one) => one.score >= SCORE_MIN || ("kind" in one ? one.kind === "file" && one.use !== "named" : one.isCheck),
    )
    .map((one) => ({
      one,
      worth: latestChecks.includes(one as ScoredResult) ? Number.MAX_VALUE : one.score / sizeOf(one) ** 0.7,
    }))
    .sort((one, other) => other.worth - one.worth)
    .slice(0, CANDIDATES_MAX)
    .flatMap(({ one }): ScoredResult | Item | [] => ("kind" in one ? (withoutSecrets(one, secrets) ?? []) : one));
  const ledgerAt = (count: number): Omit<Ledger, "results"> => {
    const chosen = new Set(ranked.slice(0, count));
    const commands = told.filter((result) => chosen.has(result));
    const items = [...chosen].filter((one) => "kind" in one);
    return {
      resultBlocks: resultsSection(commands, folder, prompts).map((block) => secrets.maskSeen(block)),
      itemBlocks: itemSections(items, folder, prompts),
      files: items.filter(({ kind }) => kind === "file").length,
      commands: commands.length,
    };
  };
  const fits = (count: number): boolean => {
    const { resultBlocks, itemBlocks } = ledgerAt(count);
    return [...resultBlocks, ...itemBlocks].join("\n\n").length <= room;
  };
  return {
    ...ledgerAt(largest(ranked.length, fits)),
    results: results.map(({ isCheck, score, command, lines, ...rest }) => ({
      command: secrets.maskSeen(command),
      ...rest,
      lines: lines.map((line) => secrets.maskSeen(line)),
    })),
  };
}

function withoutHeaps(items: readonly Item[]): Item[] {
  const left = { ...MENTIONED_MAX };
  const isUsed = (item: Item): boolean =>
    item.kind === "file" ? item.use !== "named" : item.kind === "hash" && item.isOurs;
  return items
    .toSorted((one, other) => other.score - one.score)
    .filter((item) => isUsed(item) || left[item.kind]-- > 0);
}

function sizeOf(one: ScoredResult | Item): number {
  if (!("kind" in one)) return one.command.length + one.lines.join().length + 14;
  if (one.kind === "file") return one.value.length - one.value.lastIndexOf("/") + 8;
  return (
    one.value.length +
    (one.kind === "hash" ? Math.min((one.subject || one.saidIn).length, SUBJECT_LENGTH_MAX.other) : 0) +
    4
  );
}

/** A link or a path with a mask in it leads nowhere. */
function withoutSecrets(item: Item, secrets: Secrets): Item | null {
  if (item.kind !== "hash")
    return (item.kind === "link" ? secrets.mask(item.value) : secrets.maskSeen(item.value)) === item.value
      ? item
      : null;
  const line = secrets.mask(item.subject || item.saidIn);
  const at = item.subject ? 0 : line.indexOf(item.value);
  // It was itself a secret.
  if (at < 0) return null;
  const words = at > WORDS_BEFORE_MAX ? line.slice(at - WORDS_BEFORE_MAX).replace(/^\S*/, "…") : line;
  return { ...item, subject: inline(words, SUBJECT_LENGTH_MAX[item.isOurs ? "ours" : "other"]) };
}
