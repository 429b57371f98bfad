import type { Node, ThreadRecord } from "./record.ts";

/** What a node is to one agent. `other`: another pane's, or of a conversation that has only its past in common. */
export type Standing = "live" | "taken-back" | "other";

/** Where one agent stands in a thread. */
export interface Position {
  /** The nodes of its conversation, oldest first. */
  path: Node[];
  standingOf(node: Node): Standing;
}

/** `by`: the agent's key. With none, the conversation is the one that was written last. */
export function positionIn(record: ThreadRecord, file: string, by: string | null): Position {
  const owners = ownersIn(record);
  const marks = record.marks.filter((mark) => mark.by === by && mark.file === file);
  const openedAt = marks.findLast((mark) => mark.type === "opened")?.offset ?? 0;
  const isOwn = (node: Node): boolean => by === null || node.offset < openedAt || (owners.get(node.id) ?? by) === by;
  const own = [...record.nodes.values()].filter((node) => node.file === file && isOwn(node));
  const base = record.conversations.get(file)?.base ?? null;
  // A fork that has added nothing stands at a node of the transcript that it was copied from.
  const latest = record.nodes.get(record.cursors.get(file)?.tips.at(-1)?.[1] ?? "");
  const leaf = (latest && latest.file !== file ? latest : own.at(-1))?.id ?? base;

  // A transcript shows a rewind only with the next prompt.
  const rewind = marks.findLast((mark) => mark.type === "rewound");
  const isRewound =
    rewind &&
    rewind.offset >= openedAt &&
    !own.some(({ offset, turn, at }) => turn !== undefined && (offset >= rewind.offset || (at ?? 0) >= rewind.at));
  const rewoundTo = !isRewound ? undefined : rewind.row === null ? base : record.placeOf(rewind.row);
  const path = [...record.lineageOf(rewoundTo === undefined ? leaf : rewoundTo)].reverse();

  const live = new Set(path);
  const files = new Set([file, ...path.map((node) => node.file)]);
  const speakers = new Set([by, undefined, ...path.map(({ id }) => owners.get(id))]);
  const isAnothers = (node: Node): boolean =>
    !files.has(node.file) || (by !== null && (node.file === file ? !isOwn(node) : !speakers.has(owners.get(node.id))));
  return { path, standingOf: (node) => (live.has(node) ? "live" : isAnothers(node) ? "other" : "taken-back") };
}

/** The agent that each node came from. A turn that no hook reported belongs to whoever had the one before. */
function ownersIn({ marks, nodes }: ThreadRecord): Map<string, string | undefined> {
  const byTurn = new Map(
    marks.flatMap((mark) => (mark.type === "turn" ? [[mark.turn, mark.by] as const] : [])).reverse(),
  );
  const owners = new Map<string, string | undefined>();
  for (const { id, parent, turn, file } of nodes.values()) {
    const inherited = nodes.get(parent ?? "")?.file === file ? owners.get(parent ?? "") : undefined;
    owners.set(id, byTurn.get(turn ?? "") ?? inherited);
  }
  return owners;
}
