// Parsing is most of the time that `cost` takes, and a reply's content is most of the parsing. The rows that one
// release writes have the same fields in the same order, so one parsed row gives a pattern for both ends of the next.

import { entryOf } from "../../../policies/cost/tally.ts";
import type { JsonObject } from "../../platform/text.ts";
import { objectIn } from "../../platform/text.ts";
import { CHANGING_FIELDS, STEADY_FIELDS } from "./usage-rows.ts";

/** A row's ends may be this much longer than those of the row that gave the pattern. */
const SLACK_BYTES = 80;
const ENDS_LENGTH_MAX = 4096;
const PATTERNS_KEPT = 500;
const CONTENT = "\0";
const compiled = new Map<string, RegExp>();

type Fields = Record<string, unknown>;

interface Slot {
  holder: Fields;
  name: string;
  isCount: boolean;
}

interface End {
  pattern: RegExp;
  slots: Slot[];
  bytes: number;
}

export class RowShape {
  private constructor(
    private readonly row: JsonObject,
    private readonly head: End,
    private readonly tail: End,
  ) {}

  /** Takes the row over, to fill it anew at each `read`. Null for one that has no content, or too much beside it. */
  static of(row: JsonObject): RowShape | null {
    const message = objectIn(row.message) as Fields;
    if (!Array.isArray(message.content)) return null;
    const mark = ["content goes here"];
    message.content = mark;
    const [before = "", after = ""] = JSON.stringify(row).split(JSON.stringify(mark));
    if (before.length + after.length > ENDS_LENGTH_MAX) return null;
    const slots: Slot[][] = [[]];
    const [head, tail] = patternOf(row, mark, slots).split(CONTENT);
    const endOf = (source: string, text: string, own: Slot[] = []): End => {
      return { pattern: compile(source), slots: own, bytes: Buffer.byteLength(text) + SLACK_BYTES };
    };
    return new RowShape(row, endOf(`^${head}\\[`, before, slots[0]), endOf(`\\]${tail}\\r?$`, after, slots[1]));
  }

  /** A line of this shape, with all the fields that are read and no content. It holds until the next call. */
  read(bytes: Buffer, start: number, end: number, lineHead: string): JsonObject | null {
    const { head, tail } = this;
    const isEnough = lineHead.length >= head.bytes;
    const first = head.pattern.exec(
      isEnough ? lineHead : bytes.toString("latin1", start, Math.min(end, start + head.bytes)),
    );
    const last = first && tail.pattern.exec(bytes.toString("latin1", Math.max(start, end - tail.bytes), end));
    if (!first || !last) return null;
    fill(head.slots, first);
    fill(tail.slots, last);
    return this.row;
  }
}

function fill(slots: readonly Slot[], match: RegExpExecArray): void {
  let group = 0;
  for (const { holder, name, isCount } of slots) holder[name] = isCount ? Number(match[++group]) : match[++group];
}

/** Adds a slot for each group to the last list of `slots`, and begins a new list at the content. */
function patternOf(value: unknown, content: unknown, slots: Slot[][]): string {
  if (value === content) {
    slots.push([]);
    return CONTENT;
  }
  if (Array.isArray(value)) return `\\[${value.map((item) => patternOf(item, content, slots)).join(",")}\\]`;
  if (typeof value !== "object" || value === null) return '(?:"[^"\\\\]*"|[\\w.+-]+)';
  const holder = value as Fields;
  const members = Object.entries(holder).map(([name, member]) => {
    const isChanging = CHANGING_FIELDS.has(name);
    const isCount = typeof member === "number";
    if (!isChanging && !STEADY_FIELDS.has(name)) return `${literal(name)}:${patternOf(member, content, slots)}`;
    if (!isChanging || !(isCount || typeof member === "string")) return `${literal(name)}:${literal(member)}`;
    slots.at(-1)?.push({ holder, name, isCount });
    return `${literal(name)}:${isCount ? "(\\d{1,15})" : '"([ !#-[\\]-~]*)"'}`;
  });
  return `\\{${members.join(",")}\\}`;
}

function literal(value: unknown): string {
  return JSON.stringify(value).replace(/[^\w"]/g, "\\$&");
}

function compile(source: string): RegExp {
  if (compiled.size > PATTERNS_KEPT) compiled.clear();
  return entryOf(compiled, source, () => new RegExp(source));
}
