import type { Entry } from "./entries.ts";

/** An entry, and where recall finds its row. */
export type Placed<Kind = Entry> = Kind & { handle: string; at: number | null };

/** Collects a thread's entries in order, less what was stored twice and what a rewind took back. */
export class Branch {
  readonly entries: Placed[] = [];
  private readonly turnStarts: { follows: string; index: number }[] = [];
  private readonly turnAfter = new Map<string, number>();
  private readonly promptIds = new Set<string>();
  private readonly questionIds = new Set<string>();

  add(entry: Placed): void {
    if (entry.type === "rewind") this.rewindTo(Math.max(0, this.turnStarts.length - entry.turns));
    else if (entry.type !== "prompt" || this.admit(entry)) this.entries.push(entry);
    if (entry.type === "call" && entry.action.type === "question") this.questionIds.add(entry.id);
  }

  private admit({ id, follows, answers }: Extract<Entry, { type: "prompt" }>): boolean {
    // Any tool can print what looks like an answer.
    if ((answers && !this.questionIds.has(answers.callId)) || (id && this.promptIds.has(id))) return false;
    if (id) this.promptIds.add(id);
    if (follows === undefined) return true;
    this.rewindTo(this.turnAfter.get(follows) ?? this.turnStarts.length);
    if (follows) this.turnAfter.set(follows, this.turnStarts.length);
    this.turnStarts.push({ follows, index: this.entries.length });
    return true;
  }

  private rewindTo(turn: number): void {
    const undone = this.turnStarts.splice(turn);
    for (const { follows } of undone) this.turnAfter.delete(follows);
    if (!undone[0]) return;
    // The agent's task list and its jobs are not rewound with the conversation.
    for (const entry of this.entries.splice(undone[0].index)) if (entry.type === "work") this.entries.push(entry);
  }
}
