import type { Link } from "../agents/port/transcript-format.ts";
import type { Cursor, ThreadRecord } from "./record.ts";

/** The rows of one turn. They count in the order in which they are written, as parallel results hang side by side. */
export interface Branch {
  /** Its latest row, and the node at which that stands. */
  tip: string | null;
  node: string | null;
}

/** A row further back is found only if the record has it. */
const ROWS_KEPT = 4000;
const TIPS_KEPT = 4;

/** Follows the rows of one transcript in order, and tells which branch of the conversation each is on. */
export class Branches {
  private byRow = new Map<string, Branch>();
  private older = new Map<string, Branch>();
  /** The latest is last. */
  private live: Branch[];

  constructor(
    private readonly record: ThreadRecord,
    tips: Cursor["tips"],
  ) {
    this.live = tips.map(([tip, node]) => ({ tip, node }));
    for (const branch of this.live) if (branch.tip) this.byRow.set(branch.tip, branch);
  }

  get tips(): Cursor["tips"] {
    return this.live.map(({ tip, node }) => [tip, node]);
  }

  isKnown(row: string): boolean {
    return this.byRow.has(row) || this.older.has(row) || this.record.placeOf(row) !== undefined;
  }

  /** In doubt a row goes on from the latest, which loses no words. */
  follow({ id, parent, turn, copyOf }: Link): Branch {
    const parents = parent === undefined ? undefined : (this.byRow.get(parent) ?? this.older.get(parent));
    const before = parents ?? this.live.at(-1) ?? { tip: null, node: null };
    const isNext = parents !== undefined && parents.tip === parent;
    const place = isNext ? undefined : this.record.placeOf(parent);
    // After a rewind, a notice can come before the prompt. It then hangs on a row at which a turn has begun before.
    const isReturn = !isNext && this.record.places.has(parent ?? "");
    const begins = (turn !== undefined || isReturn) && copyOf === undefined;
    const branch = begins ? { tip: null, node: place === undefined ? before.node : place } : before;
    if (branch !== this.live.at(-1))
      this.live = [...this.live.filter((other) => other !== branch && !(isNext && other === before)), branch].slice(
        -TIPS_KEPT,
      );
    if (id === undefined) return branch;
    branch.tip = id;
    if (this.record.nodes.has(id)) branch.node = id;
    if (this.byRow.size >= ROWS_KEPT) [this.older, this.byRow] = [this.byRow, new Map()];
    this.byRow.set(id, branch);
    return branch;
  }
}
