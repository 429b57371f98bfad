import type { Entry, Result } from "../entries.ts";
import { answerInReply } from "../memo.ts";
import { resolved } from "../results/shell.ts";
import { mentionsIn } from "./mentions.ts";

/** One thing that the work has used. Its score is the sum over its mentions, of which older ones count less. */
export type Item = { value: string; score: number } & (
  | { kind: "file"; use: "changed" | "read" | "named" }
  /** `saidIn`: the words around it, where the agent or the person has named it. */
  | { kind: "hash"; subject: string; saidIn: string; isOurs: boolean }
  | { kind: "link" }
);
export type FileItem = Extract<Item, { kind: "file" }>;
type Call = Extract<Entry, { type: "call" }>;

const WEIGHTS = { said: 1, changed: 1.5, read: 0.7, written: 0.4, output: 0.12, commit: 3 };
/** A mention this many tool calls ago counts half. */
const HALF_AGE = 10;
/** Older output would add next to nothing to any score. */
const OUTPUT_READ_MAX = 200_000;
const ALL_READ_MAX = 400_000;
const TEXT_READ_MAX = 20_000;
const ITEMS_MAX = 20_000;

export function weightAt(age: number): number {
  return 1 / (1 + age / HALF_AGE);
}

/** Ranks what a thread has used. It is read from its end, so the first that is seen of a thing is its latest state. */
export class Tally {
  private readonly items = new Map<string, Item>();
  private age = 0;
  private outputRead = 0;
  private textRead = 0;

  /** `folder`: where a path begins that does not say. */
  constructor(
    entries: readonly Entry[],
    private readonly folder: string | null,
  ) {
    const results = new Map<string, Result>();
    for (const entry of entries.toReversed()) {
      if (this.textRead > ALL_READ_MAX) break;
      if (entry.type === "result") results.set(entry.callId, entry);
      else if (entry.type === "call") this.takeCall(entry, results.get(entry.id));
      else if (entry.type === "say") this.takeText(answerInReply(entry.text), WEIGHTS.said);
      else if (entry.type === "prompt") this.takeText(entry.text, WEIGHTS.said);
      else if (entry.type === "note") this.takeOutput(entry.text);
      else if (entry.type === "work" && entry.change.type === "link") this.takeText(entry.change.url, WEIGHTS.output);
    }
  }

  /** A path that is the end of a longer one stands for that. A hash is told only with what it is. */
  all(): Item[] {
    const items = [...this.items.values()];
    const byName = new Map<string, FileItem[]>();
    const files = items.filter((item) => item.kind === "file");
    for (const file of files.sort((one, other) => other.value.length - one.value.length)) {
      const name = file.value.slice(file.value.lastIndexOf("/") + 1);
      const namesakes = byName.get(name) ?? [];
      const longer =
        file.use === "named" ? namesakes.filter(({ value }) => value.endsWith(file.value.replace(/^\/?/, "/"))) : [];
      const [likeliest] = longer.sort((one, other) => other.score - one.score);
      if (likeliest) likeliest.score += file.score;
      else byName.set(name, [...namesakes, file]);
    }
    return [
      ...byName.values(),
      items.filter((item) => item.kind === "link" || (item.kind === "hash" && (item.subject || item.saidIn))),
    ].flat();
  }

  private takeCall({ action, text }: Call, result: Result | undefined): void {
    this.age += 1;
    if (action.type === "recall") return;
    const paths = action.type === "read" ? [action.path] : action.type === "change" ? action.paths : [];
    const use = result?.failed ? "named" : action.type === "read" ? "read" : "changed";
    for (const path of paths)
      this.takeFile(resolved(this.folder, path), use, use === "changed" ? WEIGHTS.changed : WEIGHTS.read);
    if (action.type === "command" && /\bgit\b.*\b(?:commit|cherry-pick|revert)\b/.test(action.command))
      for (const [, hash = "", subject] of result?.text.matchAll(/^\[[^\]\n]{1,200} ([a-f\d]{7,40})\] (.+)/gm) ?? [])
        Object.assign(this.takeHash(hash, WEIGHTS.commit), { subject, isOurs: true });
    if (action.type !== "read") this.takeText(text, paths.length > 0 ? WEIGHTS.written : WEIGHTS.said);
    if (result && !(action.type === "change" && paths.length > 0)) this.takeOutput(result.text);
  }

  private takeOutput(text: string): void {
    if (this.outputRead > OUTPUT_READ_MAX) return;
    this.outputRead += Math.min(text.length, TEXT_READ_MAX);
    this.takeText(text, WEIGHTS.output);
  }

  private takeText(whole: string, weight: number): void {
    const text = whole.slice(0, TEXT_READ_MAX);
    this.textRead += text.length;
    const seen = new Set<string>();
    for (const { kind, value, index } of mentionsIn(text)) {
      // A thing counts once in a text.
      const share = seen.has(value) ? 0 : weight;
      seen.add(value);
      if (kind === "file") this.takeFile(value, "named", share);
      else if (kind === "link") this.count(value, { kind, value, score: 0 }, share);
      else {
        const hash = this.takeHash(value, share);
        hash.subject ||= subjectAt(text, index, value);
        if (weight === WEIGHTS.said) hash.saidIn ||= lineAround(text, index);
      }
    }
  }

  private takeFile(path: string, use: FileItem["use"], weight: number): void {
    const file = this.count<FileItem>(path, { kind: "file", value: path, score: 0, use }, weight);
    if (use === "changed" || file.use === "named") file.use = use;
  }

  /** Twelve digits name a commit, and are of no use as a key. */
  private takeHash(hash: string, weight: number): Extract<Item, { kind: "hash" }> {
    const blank = { kind: "hash" as const, value: hash.slice(0, 12), score: 0, subject: "", saidIn: "", isOurs: false };
    return this.count(hash.slice(0, 7), blank, weight);
  }

  private count<Counted extends Item>(key: string, blank: Counted, weight: number): Counted {
    const id = `${blank.kind} ${key}`;
    const item = (this.items.get(id) as Counted | undefined) ?? blank;
    item.score += weight * weightAt(this.age);
    if (this.items.size < ITEMS_MAX) this.items.set(id, item);
    return item;
  }
}

/** As `git log --oneline` lists them, a hash has its subject after it. */
function subjectAt(text: string, index: number, hash: string): string {
  const isListed = /(?:^|\n)[*|\\/ -]*$/.test(text.slice(Math.max(0, index - 8), index));
  return (isListed && /^ (\S.*[a-z]{3}.*)/.exec(text.slice(index + hash.length, index + 400))?.[1]) || "";
}

function lineAround(text: string, index: number): string {
  const start = text.lastIndexOf("\n", index) + 1;
  return text.slice(start, start + TEXT_READ_MAX).split("\n", 1)[0] ?? "";
}
