import type { Entry } from "../entries.ts";
import { largest } from "../largest.ts";
import type { Prompts } from "../prompts.ts";
import { Secrets } from "../secrets.ts";
import { sectionsOf } from "./sections.ts";
import { type FileItem, type Item, Tally } from "./tally.ts";

export interface Ledger {
  blocks: string[];
  files: number;
  commands: number;
}

export interface LedgerOptions {
  room: number;
  /** The rest of the handoff, whose names need no repeating. */
  beside: string;
  /** Paths below it are given from there. */
  folder: string | null;
  prompts: Prompts;
}

/** No ledger has room for more. */
const CANDIDATES_MAX = 1500;

/** The things that the work has used most and latest, as many as fit. */
export function ledgerOf(entries: readonly Entry[], { room, beside, folder, prompts }: LedgerOptions): Ledger {
  const secrets = new Secrets();
  const given = new Set(beside.match(/\w+/g));
  const ranked = withoutBareTwins(new Tally(entries, secrets).all())
    .filter(({ kind, value }) => kind !== "name" || !given.has(value))
    .map((item) => ({ item, worth: item.score / Math.sqrt(sizeOf(item)) }))
    .sort((one, other) => other.worth - one.worth)
    .slice(0, CANDIDATES_MAX)
    .map(({ item }) => item)
    .filter(({ kind, value }) => kind === "command" || secrets.maskSeen(value) === value);
  const blocksOf = (count: number): string[] =>
    count === 0 ? [] : sectionsOf(ranked.slice(0, count), folder, prompts).map((block) => secrets.maskSeen(block));
  const count = largest(ranked.length, (candidate) => blocksOf(candidate).join("\n\n").length <= room);
  const counted = (wanted: Item["kind"]): number => ranked.slice(0, count).filter(({ kind }) => kind === wanted).length;
  return { blocks: blocksOf(count), files: counted("file"), commands: counted("command") };
}

function sizeOf(item: Item): number {
  if (item.kind === "file") return item.value.length - item.value.lastIndexOf("/") + 8;
  if (item.kind === "command") return item.value.length + item.verdict.length + 12;
  return item.value.length + (item.kind === "hash" ? item.subject.length : 0) + 2;
}

/** A file that is named without its folder is taken for the most used one of that name. */
function withoutBareTwins(items: readonly Item[]): Item[] {
  const byName = new Map<string, FileItem>();
  for (const item of items.toSorted((one, other) => one.score - other.score))
    if (item.kind === "file" && item.value.includes("/")) byName.set(item.value.replace(/^.*\//s, ""), item);
  const twinOf = (file: FileItem): FileItem | undefined => (file.use === "named" ? byName.get(file.value) : undefined);
  return items.filter((item) => {
    if (item.kind === "name")
      item.homes = new Map([...item.homes].map(([file, score]) => [twinOf(file) ?? file, score]));
    const twin = item.kind === "file" && twinOf(item);
    if (twin) twin.score += item.score;
    return !twin;
  });
}
