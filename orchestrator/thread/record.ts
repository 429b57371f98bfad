import type { Entry } from "../../policies/handoff/entries.ts";
import type { Rewind } from "../../policies/model/mod-protocol.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import { parseObject } from "../platform/text.ts";

// A thread's own record: all that has to outlast its transcripts. It is a file of JSON lines that is only added to.
// Each line is whole or is passed over, and may stand twice, so writers need no lock and can be killed at any moment.
// A transcript goes by its file's name here, which stays when the file is moved.

/** A row of a transcript that says something lasting, or at which the conversation could branch. */
export interface Node {
  id: string;
  /** The one before it in its conversation. */
  parent: string | null;
  file: string;
  offset: number;
  at: number | null;
  /** Where it begins a turn: the id by which hooks name that, or "". */
  turn?: string;
  entries: Entry[];
}

/** How far a transcript has been read. */
export interface Cursor {
  bytes: number;
  /** Of the bytes just before, as an agent may take rows back out of its transcript. */
  hash: string;
  /** The last row of each branch that may still grow, and its node. The latest is last. */
  tips: [row: string | null, node: string | null][];
}

export interface Conversation {
  type: "conversation";
  file: string;
  path: string;
  /** The node that it goes on from. */
  base: string | null;
  /** The agent began it with an empty context, and not with a copy. */
  isFresh: boolean;
  /** What came before this offset has been erased, and is not read again. */
  from: number;
}

/** Where an agent process stands in a transcript, of which another may write a branch. */
export type Mark = { by: string; file: string } & (
  | { type: "opened"; offset: number }
  | { type: "turn"; turn: string }
  | ({ type: "rewound"; offset: number } & Rewind)
);

export interface Handed {
  type: "handoff";
  /** The last that it covers. */
  node: string | null;
  at: number;
  /** Where its whole text is kept. */
  path: string;
  memo: { path: string; text: string } | null;
}

export interface Rows {
  type: "rows";
  file: string;
  nodes: Node[];
  /** The node at which a row stands that is none itself. */
  places: [row: string, node: string | null][];
  cursor: Cursor;
}

export type Line = Conversation | Mark | Handed | Rows | { type: "shrunk"; bytes: number };

/** It begins with a line break, which ends what a killed writer has left. */
export function textOf(line: Line): string {
  return `\n${JSON.stringify({ version: VERSIONS.threadRecord, ...line })}`;
}

export class ThreadRecord {
  /** A parent comes before its children. */
  readonly nodes = new Map<string, Node>();
  readonly places = new Map<string, string | null>();
  readonly conversations = new Map<string, Conversation>();
  readonly cursors = new Map<string, Cursor>();
  readonly marks: Mark[] = [];
  readonly handoffs = new Map<string, Handed>();
  /** Its size when it was last made smaller. */
  shrunkTo = 0;

  constructor(
    readonly id: string,
    text = "",
  ) {
    for (const row of text.split("\n").map(parseObject))
      if (row.version === VERSIONS.threadRecord) this.take(row as unknown as Line);
  }

  take(line: Line): void {
    if (line.type === "conversation") this.conversations.set(line.file, line);
    else if (line.type === "handoff") this.handoffs.set(line.path, line);
    else if (line.type === "shrunk") this.shrunkTo = line.bytes;
    else if (line.type !== "rows") this.marks.push(line);
    // A hook that was reading while the record was erased may have written after that.
    else if (line.cursor.bytes > (this.conversations.get(line.file)?.from ?? Infinity)) {
      for (const node of line.nodes) if (!this.nodes.has(node.id)) this.add(node);
      for (const [row, node] of line.places) this.places.set(row, node);
      this.cursors.set(line.file, line.cursor);
    }
  }

  /** Where the line with its parent has been lost, all that came before would be lost with it. */
  private add(node: Node): void {
    const isOrphan = node.parent !== null && !this.nodes.has(node.parent);
    this.nodes.set(node.id, isOrphan ? { ...node, parent: [...this.nodes.keys()].at(-1) ?? null } : node);
  }

  /** The node at which a row stands. Undefined for a row that is not known. */
  placeOf(row: string | undefined): string | null | undefined {
    if (row === undefined) return undefined;
    return this.places.has(row) ? this.places.get(row) : this.nodes.get(row)?.id;
  }

  /** The latest node of a transcript before an offset, on whichever branch. */
  nodeBefore(file: string, offset: number): string | null {
    const node = [...this.nodes.values()].findLast((one) => one.file === file && one.offset < offset);
    return node?.id ?? this.conversations.get(file)?.base ?? null;
  }

  /** A node and all before it, the latest first. */
  *lineageOf(id: string | null): Generator<Node> {
    for (let node = this.nodes.get(id ?? ""); node; node = this.nodes.get(node.parent ?? "")) yield node;
  }
}
