import { clip } from "../../policies/format.ts";
import { clipPrompt, withoutMiddle } from "../../policies/handoff/clipping.ts";
import type { Entry, Picture, WorkChange } from "../../policies/handoff/entries.ts";
import { maskProse } from "../../policies/handoff/secrets.ts";
import { OPEN_REQUEST_SIZE_MAX } from "../../policies/handoff/words.ts";
import type { TranscriptFormat } from "../agents/port/transcript-format.ts";
import type { Files } from "../platform/system.ts";
import { shortHash, timeIn } from "../platform/text.ts";
import { Branches } from "./branches.ts";
import { chunksOf } from "./chunks.ts";
import type { Conversation, Cursor, Node, Rows, ThreadRecord } from "./record.ts";
import { type Row, rowsOf } from "./rows.ts";

/** So that a hook that is killed on a long way has not read in vain. */
const LINE_EVERY_BYTES = 64 * 1024 * 1024;
const HASHED_BYTES = 64;
/** Rows are taken out only near the end. */
const READ_AGAIN_BYTES = 4 * 1024 * 1024;
const LOOK_BACK_BYTES = [256 * 1024, 8 * 1024 * 1024];
/** Enough for the question that ends an answer, with its options. */
const ANSWER_LENGTH_MAX = 1400;
const INPUT_LENGTH_MAX = 2000;

export interface Intake {
  files: Files;
  format: TranscriptFormat;
  record: ThreadRecord;
  /** Gives the paths at which they are kept. */
  keepPictures(pictures: readonly Picture[]): string[];
}

/** Takes in what a transcript has added since the record last read it. Gives the lines that say so. */
export function* takeIn(intake: Intake, conversation: Conversation): Generator<Rows> {
  const { files, format, record } = intake;
  const { file, path, base, from } = conversation;
  const hashAt = (bytes: number): string =>
    shortHash(
      files.read(path, Math.max(0, bytes - HASHED_BYTES), Math.min(bytes, HASHED_BYTES))?.toString("latin1") ?? "",
    );
  const cursor: Cursor = record.cursors.get(file) ?? { bytes: from, hash: hashAt(from), tips: [[null, base]] };
  const size = files.stat(path)?.size ?? 0;
  let start =
    hashAt(cursor.bytes) === cursor.hash
      ? cursor.bytes
      : Math.max(from, Math.min(size, cursor.bytes) - READ_AGAIN_BYTES);
  let end = start;
  const branches = new Branches(record, cursor.tips);
  let [nodes, places]: [Node[], Rows["places"]] = [[], []];
  const setPlace = (row: string | undefined, node: string | null): void => {
    if (row === undefined || record.placeOf(row) === node) return;
    record.places.set(row, node);
    places.push([row, node]);
  };
  const lineOf = (): Rows => ({
    type: "rows",
    file,
    nodes,
    places,
    cursor: { bytes: end, hash: hashAt(end), tips: branches.tips },
  });

  const take = ({ link, offset, fields }: Row): void => {
    const original = record.nodes.get(record.placeOf(link.copyOf) ?? "");
    const isNewTurn = link.turn !== undefined && !original && !record.nodes.has(link.id ?? "");
    if (isNewTurn && link.parent && !branches.isKnown(link.parent)) {
      // As when a second pane has opened the conversation in the middle of a turn.
      const at = offsetOfRow(intake, path, link.parent, offset);
      if (at !== null) setPlace(link.parent, record.nodeBefore(file, at + 1));
    }
    const branch = branches.follow(link);
    if (original) {
      // A swap writes its tail again. A rewind into that is one to the rows that it was copied from.
      setPlace(link.id, original.id);
      if (link.turn !== undefined) setPlace(link.parent, original.parent);
      return;
    }
    const id = link.id ?? `${shortHash(file)}.${offset}`;
    if (record.nodes.has(id)) branch.node = id;
    const isCopyOfErased = link.copyOf !== undefined && from > 0;
    if (!fields || record.nodes.has(id) || isCopyOfErased) return;
    const entries = format.entriesIn(fields).flatMap((entry) => lastingPart(entry, intake) ?? []);
    if (entries.length === 0 && link.turn === undefined) return;
    const at = timeIn(fields.timestamp);
    const isFirstAgain = link.turn !== undefined && followsEmptying(record, file, branch.node, link.turn, at);
    const parent = isFirstAgain ? base : parentAfterRewinds(record, branch.node, entries);
    if (conversation.isFresh && parent === base) entries.unshift({ type: "work", change: { type: "session" } });
    if (link.turn !== undefined) setPlace(link.parent, parent);
    const node: Node = { id, parent, file, offset, at, turn: link.turn, entries };
    record.nodes.set(id, node);
    nodes.push(node);
    branch.node = id;
  };

  for (const row of rowsOf(files, format, path, start, "lasting")) {
    take(row);
    end = row.end;
    if (end - start < LINE_EVERY_BYTES) continue;
    yield lineOf();
    [nodes, places, start] = [[], [], end];
  }
  if (end > start) yield lineOf();
}

/** Looks back from an offset, in ever larger steps. */
function offsetOfRow({ files, format }: Intake, path: string, id: string, before: number): number | null {
  for (const bytes of LOOK_BACK_BYTES) {
    for (const { text, offset: start } of chunksOf(files, path, Math.max(0, before - bytes))) {
      if (start >= before) break;
      if (!text.includes(id)) continue;
      for (const { link, offset } of rowsOf(files, format, path, start, "lasting")) {
        if (offset >= Math.min(before, start + text.length)) break;
        if (link.id === id) return offset;
      }
    }
    if (bytes >= before) break;
  }
  return null;
}

/** Whether the record has such an entry, so that a row need not be read for it. */
export function isLasting(entry: Entry): boolean {
  if (entry.type === "call") return entry.action.type === "question" || entry.action.type === "schedule";
  if (entry.type === "work") return entry.change.type !== "place";
  if (entry.type === "say") return entry.isFinal;
  return entry.type === "note" ? entry.isOtherWork : entry.type !== "result" && entry.type !== "ran";
}

/** What the record keeps of an entry: no secret, and nothing at length that only a transcript's reader needs. */
function lastingPart(entry: Entry, { keepPictures }: Intake): Entry | null {
  if (!isLasting(entry)) return null;
  // The copy lets go of the row, which a slice would hold in memory.
  const masked = (text: string): string => structuredClone(maskProse(text));
  switch (entry.type) {
    case "prompt": {
      const { pictures, answers, ...prompt } = entry;
      const text = masked(clipPrompt(entry.text, OPEN_REQUEST_SIZE_MAX));
      return {
        ...{ ...prompt, text },
        ...(text !== entry.text && { isAltered: true }),
        ...(answers && { answers: { ...answers, question: masked(answers.question) } }),
        ...(pictures && { picturePaths: keepPictures(pictures) }),
      };
    }
    case "say":
      return { ...entry, text: masked(withoutMiddle(entry.text, ANSWER_LENGTH_MAX)) };
    case "call": {
      const action =
        entry.action.type === "schedule" ? { ...entry.action, prompt: masked(entry.action.prompt) } : entry.action;
      return { ...entry, action, text: masked(clip(entry.text, INPUT_LENGTH_MAX)) };
    }
    case "note":
      return { ...entry, text: "" };
    case "work":
      return { type: "work", change: lastingChange(entry.change, masked) };
    default:
      return entry;
  }
}

function lastingChange(change: WorkChange, masked: (text: string) => string): WorkChange {
  // Each compaction writes a skill again.
  if (change.type === "skill") return { ...change, text: "" };
  return JSON.parse(JSON.stringify(change), (_, value) => (typeof value === "string" ? masked(value) : value));
}

/** After a rewind to its very start, an agent can hang the next prompt on the last row that was taken back. */
function followsEmptying(
  record: ThreadRecord,
  file: string,
  latest: string | null,
  turn: string,
  at: number | null,
): boolean {
  const { marks } = record;
  const emptying = marks.findLast((mark) => mark.type === "rewound" && mark.file === file && mark.at <= (at ?? 0));
  if (emptying?.type !== "rewound" || emptying.row !== null) return false;
  if (marks.some((mark) => mark.type === "turn" && mark.turn === turn && mark.by !== emptying.by)) return false;
  for (const node of record.lineageOf(latest)) if (node.turn !== undefined) return (node.at ?? 0) < emptying.at;
  return false;
}

function parentAfterRewinds(record: ThreadRecord, latest: string | null, entries: readonly Entry[]): string | null {
  let turns = entries.reduce((sum, entry) => sum + (entry.type === "rewind" ? entry.turns : 0), 0);
  let parent = latest;
  for (const node of turns > 0 ? record.lineageOf(latest) : []) {
    if (!node.entries.some((entry) => entry.type === "prompt" && entry.role === "request")) continue;
    parent = node.parent;
    if (--turns === 0) break;
  }
  return parent;
}
