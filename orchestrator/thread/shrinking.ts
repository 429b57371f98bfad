import { clipPrompt } from "../../policies/handoff/clipping.ts";
import type { Entry } from "../../policies/handoff/entries.ts";
import { memoInReply } from "../../policies/handoff/memo.ts";
import { SHORT_REPLY_LENGTH } from "../../policies/handoff/questions.ts";
import { type Handed, type Line, type Node, type ThreadRecord, textOf } from "./record.ts";

const RECORD_BYTES_MAX = 8 * 1024 * 1024;
const TIDY_FROM_BYTES = 1024 * 1024;
/** These latest stay as they are, so that a rewind finds its place. */
const NODES_KEPT = 200;
const MARKS_KEPT = 400;
const MEMO_BYTES_KEPT = 1024 * 1024;
const HANDOFFS_KEPT = 2000;
const FIRST_PROMPTS_KEPT = 50;
const PROMPT_LENGTH_KEPT = 2000;
const SOON_OUTDATED = ["plan-mode", "link", "started", "ended"];

/** Every handoff reads the record whole, so it is made small again whenever it has doubled. */
export function isDueToShrink({ shrunkTo }: ThreadRecord, bytes: number): boolean {
  return bytes > Math.min(RECORD_BYTES_MAX, Math.max(TIDY_FROM_BYTES, 2 * shrunkTo));
}

/** Without what no handoff needs any more, and at half its limit at most. The person's words are the last to go. */
export function shrunk(record: ThreadRecord): string {
  const all = [...record.nodes.values()];
  const [old, latest] = [all.slice(0, -NODES_KEPT), all.slice(-NODES_KEPT)];
  const hasWords = ({ entries }: Node): boolean => entries.some(({ type }) => type === "prompt");
  const worded = worthKeeping(old);
  const firstLater = worded.filter(hasWords)[FIRST_PROMPTS_KEPT];
  const firstEnd = firstLater ? worded.indexOf(firstLater) : worded.length;
  const clipped = worded.map(withClippedPrompts);
  function* ways(): Generator<Node[]> {
    yield [...worded, ...latest];
    yield [...clipped, ...latest];
    const later = [...clipped.slice(firstEnd), ...latest.map(withClippedPrompts)];
    for (let count = later.length; count > 0; count = Math.floor(count * 0.75))
      yield [...clipped.slice(0, firstEnd), ...later.slice(later.length - count)];
  }
  let text = "";
  for (const nodes of ways()) {
    text = linesWith(record, nodes).map(textOf).join("");
    if (Buffer.byteLength(text) <= RECORD_BYTES_MAX / 2) break;
  }
  return text + textOf({ type: "shrunk", bytes: Buffer.byteLength(text) });
}

/** What was said and changed. Of the answers, that a request had one, and the text that a short reply takes up. */
function worthKeeping(nodes: readonly Node[]): Node[] {
  const spoken = nodes.flatMap(({ entries }) => entries.filter(({ type }) => type === "prompt" || type === "say"));
  const kept = new Map<Entry, Entry>();
  for (const [index, entry] of spoken.entries()) {
    if (entry.type !== "say") continue;
    const next = spoken[index + 1];
    const isTakenUp = next === undefined || (next.type === "prompt" && next.text.length <= SHORT_REPLY_LENGTH);
    if (isTakenUp || memoInReply(entry.text)) kept.set(entry, entry);
    else if (next.type === "prompt") kept.set(entry, { ...entry, text: "" });
  }
  const keep = (entry: Entry): Entry | [] => {
    if (entry.type === "say") return kept.get(entry) ?? [];
    return entry.type === "work" && SOON_OUTDATED.includes(entry.change.type) ? [] : entry;
  };
  const worded: Node[] = [];
  /** The ids of the last of them, and of those that have been folded into it. */
  let folded = new Set<string | null>();
  for (const node of nodes) {
    const entries = node.entries.flatMap(keep);
    const last = worded.at(-1);
    const hasOwnRow = entries.some(
      (entry) => entry.type === "prompt" || (entry.type === "work" && entry.change.type === "skill"),
    );
    if (last && folded.has(node.parent) && !hasOwnRow) {
      last.entries.push(...entries);
      folded.add(node.id);
    } else if (entries.length > 0) {
      worded.push({ ...node, entries });
      folded = new Set([node.id]);
    }
  }
  return worded;
}

function withClippedPrompts(node: Node): Node {
  const clipped = (entry: Entry): Entry =>
    entry.type === "prompt" && entry.text.length > PROMPT_LENGTH_KEPT
      ? { ...entry, text: clipPrompt(entry.text, PROMPT_LENGTH_KEPT), isAltered: true }
      : entry;
  return { ...node, entries: node.entries.map(clipped) };
}

function linesWith(record: ThreadRecord, kept: readonly Node[]): Line[] {
  const nearest = new Map<string | null, string | null>(kept.map(({ id }) => [id, id]));
  for (const { id, parent } of record.nodes.values())
    if (!nearest.has(id)) nearest.set(id, nearest.get(parent) ?? null);
  const moved = (id: string | null): string | null => nearest.get(id) ?? null;
  const nodes = kept.map((node) => ({ ...node, parent: moved(node.parent) }));
  const places = [...record.places]
    .slice(-NODES_KEPT)
    .map(([row, node]): [string, string | null] => [row, moved(node)]);
  return [
    ...[...record.conversations.values()].map((one) => ({ ...one, base: moved(one.base) })),
    ...[...record.cursors].map(([file, cursor], index): Line => {
      const tips = cursor.tips.map(([row, node]): [string | null, string | null] => [row, moved(node)]);
      return {
        type: "rows",
        file,
        ...(index === 0 ? { nodes, places } : { nodes: [], places: [] }),
        cursor: { ...cursor, tips },
      };
    }),
    ...record.marks.filter(({ type }, index, { length }) => type === "opened" || index >= length - MARKS_KEPT),
    ...withLatestMemos([...record.handoffs.values()].map((one) => ({ ...one, node: moved(one.node) }))),
  ];
}

/** The others stay by their paths, so that they are erased with the rest. */
function withLatestMemos(handoffs: readonly Handed[]): Handed[] {
  let left = MEMO_BYTES_KEPT;
  const shrink = (one: Handed): Handed => {
    left -= Buffer.byteLength(one.memo?.text ?? "");
    return left < 0 && one.memo ? { ...one, memo: { ...one.memo, text: "" } } : one;
  };
  return handoffs.slice(-HANDOFFS_KEPT).reverse().map(shrink).reverse();
}
