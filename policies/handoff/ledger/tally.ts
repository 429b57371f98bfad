import type { Entry } from "../entries.ts";
import { answerInReply } from "../memo.ts";
import { inline } from "../quoting.ts";
import type { Secrets } from "../secrets.ts";
import { commitsIn, hidesFailure, isSearch, stepsOf, verdictIn } from "./commands.ts";
import { type Mention, mentionsIn } from "./mentions.ts";

/** One thing that the work has used. Its score is the sum over its mentions, of which older ones count less. */
export type Item = { value: string; score: number } & (
  | { kind: "file"; use: "changed" | "read" | "named" }
  /** `homes` has the files that it was seen in, each with a score. */
  | { kind: "name"; homes: Map<FileItem, number> }
  | { kind: "command"; outcome: "passed" | "failed" | "background" | "unknown"; verdict: string }
  | { kind: "hash"; subject: string; isOurs: boolean }
  | { kind: "link" }
);
export type FileItem = Extract<Item, { kind: "file" }>;
type Call = Extract<Entry, { type: "call" }>;
type Result = Extract<Entry, { type: "result" }>;

const WEIGHTS = { said: 1, changed: 1.5, read: 0.7, written: 0.4, output: 0.12, commit: 3 };
/** A mention this many tool calls ago counts half. */
const HALF_AGE = 10;
/** Older output would add next to nothing to any score. */
const OUTPUT_READ_MAX = 1_000_000;
const TEXT_READ_MAX = 20_000;
const ITEMS_MAX = 20_000;

/** Ranks what a thread has used. It is read from its end, so the first that is seen of a thing is its latest state. */
export class Tally {
  private readonly items = new Map<string, Item>();
  private age = 0;
  private outputRead = 0;

  constructor(
    entries: readonly Entry[],
    private readonly secrets: Secrets,
  ) {
    const results = new Map<string, Result>();
    for (const entry of entries.toReversed()) {
      if (entry.type === "result") results.set(entry.callId, entry);
      else if (entry.type === "call") this.takeCall(entry, results.get(entry.id));
      else if (entry.type === "say") this.takeText(answerInReply(entry.text), WEIGHTS.said);
      else if (entry.type === "prompt") this.takeText(entry.text, WEIGHTS.said);
      else if (entry.type === "note") this.takeOutput(entry.text);
      else if (entry.type === "work" && entry.change.type === "link") this.takeText(entry.change.url, WEIGHTS.output);
    }
  }

  all(): Item[] {
    return [...this.items.values()];
  }

  private takeCall({ action, text }: Call, result: Result | undefined): void {
    this.age += 1;
    if (action.type === "recall") return;
    if (action.type === "change" || action.type === "read") {
      const paths = action.type === "read" ? [action.path] : action.paths;
      const use = result?.failed ? "named" : action.type === "read" ? "read" : "changed";
      const [home] = paths.map((path) => this.takeFile(path, use, use === "changed" ? WEIGHTS.changed : WEIGHTS.read));
      if (action.type === "change") this.takeText(text, WEIGHTS.written, home);
      else if (result) this.takeOutput(result.text, home);
      return;
    }
    if (action.type === "command") this.takeCommand(action, result);
    const [file, other] = this.takeText(text, WEIGHTS.said);
    // A search or a listing of one file shows that file's names.
    if (result) this.takeOutput(result.text, other ? undefined : file);
  }

  private takeCommand(action: Extract<Call["action"], { type: "command" }>, result: Result | undefined): void {
    const line = action.command.slice(0, TEXT_READ_MAX);
    const steps = stepsOf(this.secrets.mask(line));
    const isPassKnown = !hidesFailure(line);
    for (const [index, value] of steps.entries()) {
      const isLast = index === steps.length - 1;
      // Which step of a failed line failed is not known, so the failure is told at its end.
      const isKnown = result && (result.failed ? isLast : isPassKnown);
      const outcome = action.inBackground ? "background" : !isKnown ? "unknown" : result.failed ? "failed" : "passed";
      const hasVerdict =
        result &&
        (result.failed || this.outputRead <= OUTPUT_READ_MAX) &&
        isLast &&
        !isSearch(value) &&
        !this.items.has(`command ${value}`);
      const verdict = hasVerdict ? verdictIn(this.secrets.mask(result.text), result.failed) : "";
      const weight = isSearch(value) ? WEIGHTS.output : WEIGHTS.said;
      this.count(value, { kind: "command", value, score: 0, outcome, verdict }, weight);
    }
    for (const { hash, subject } of commitsIn(action.command, result?.text ?? "")) {
      const item = this.takeHash(hash, WEIGHTS.commit);
      Object.assign(item, { subject: inline(this.secrets.mask(subject), 72), isOurs: true });
    }
  }

  private takeOutput(text: string, home?: FileItem): void {
    if (this.outputRead > OUTPUT_READ_MAX) return;
    this.outputRead += Math.min(text.length, TEXT_READ_MAX);
    this.takeText(text, WEIGHTS.output, home);
  }

  /** Gives the files that the text names. A name belongs to `home`, or else to the file that was last named near it. */
  private takeText(whole: string, weight: number, home?: FileItem): FileItem[] {
    const files = new Set<FileItem>();
    const text = this.secrets.mask(whole.slice(0, TEXT_READ_MAX));
    const seen = new Set<string>();
    let near: { file: FileItem; until: number } | undefined;
    for (const mention of mentionsIn(text)) {
      const { kind, value, index } = mention;
      // A thing counts once in a text.
      const share = seen.has(value) ? 0 : weight;
      seen.add(value);
      if (kind === "file") near = { file: this.takeFile(value, "named", share), until: paragraphEnd(text, index) };
      else if (kind === "link") this.count(value, { kind, value, score: 0 }, share);
      else if (kind === "hash") this.takeListedHash(mention, text, share);
      else if (share > 0) this.takeName(value, share, home ?? (near && index < near.until ? near.file : null));
      if (near) files.add(near.file);
    }
    return [...files];
  }

  private takeName(value: string, weight: number, home: FileItem | null): void {
    const { homes } = this.count(value, { kind: "name", value, score: 0, homes: new Map<FileItem, number>() }, weight);
    if (home) homes.set(home, (homes.get(home) ?? 0) + this.aged(weight));
  }

  /** Paths that end in the same folder and name are taken for one file. */
  private takeFile(path: string, use: FileItem["use"], weight: number): FileItem {
    const key = path.split("/").slice(-2).join("/");
    const file = this.count<FileItem>(key, { kind: "file", value: path, score: 0, use }, weight);
    if (file.use === "named" && (use !== "named" || path.length > file.value.length)) file.value = path;
    if (use === "changed" || file.use === "named") file.use = use;
    return file;
  }

  /** As `git log --oneline` lists them, a hash has its subject after it. */
  private takeListedHash({ value, index }: Mention, text: string, weight: number): void {
    const item = this.takeHash(value, weight);
    if (!item.subject && (index === 0 || text[index - 1] === "\n") && text[index + value.length] === " ")
      item.subject = inline(text.slice(index + value.length, lineEnd(text, index)), 40);
  }

  /** Twelve digits name a commit, and are of no use as a key. */
  private takeHash(hash: string, weight: number): Extract<Item, { kind: "hash" }> {
    const blank = { kind: "hash" as const, value: hash.slice(0, 12), score: 0, subject: "", isOurs: false };
    return this.count(hash.slice(0, 7), blank, weight);
  }

  private count<Counted extends Item>(key: string, blank: Counted, weight: number): Counted {
    const id = `${blank.kind} ${key}`;
    const item = (this.items.get(id) as Counted | undefined) ?? blank;
    item.score += this.aged(weight);
    if (this.items.size < ITEMS_MAX) this.items.set(id, item);
    return item;
  }

  private aged(weight: number): number {
    return weight / (1 + this.age / HALF_AGE);
  }
}

function lineEnd(text: string, index: number): number {
  const end = text.indexOf("\n", index);
  return end < 0 ? text.length : end;
}

/** A diff or a report names a file, and then goes on about it. */
function paragraphEnd(text: string, index: number): number {
  const end = text.indexOf("\n\n", index);
  return end < 0 ? text.length : end;
}
