import type { Entry } from "../../policies/handoff/entries.ts";
import type { Files } from "../platform/system.ts";
import { Branches } from "./branches.ts";
import { isLasting } from "./intake.ts";
import type { Position } from "./position.ts";
import type { Node } from "./record.ts";
import { rowsOf } from "./rows.ts";
import { conversationsOf, handleOf, locate, type Thread } from "./thread.ts";

/** Tool calls are read from this much of the transcripts. Of the rows before, the record has all that is needed. */
const RECENT_BYTES = 3 * 1024 * 1024;

/** The entries of a node's own row, and of the rows up to the next node. */
type Recent = Map<string | null, { own?: Entry[]; after: Entry[] }>;

/** What an agent's conversation says, as far as a handoff needs it. Turns that began after `until` are left out. */
export function readEntries(files: Files, thread: Thread, until = Infinity): Entry[] {
  const { record, file, position } = thread;
  const recent = readRecent(files, thread);
  const end = firstNodeAfter(position, file, until);
  const entries = [...(recent.get(null)?.after ?? [])];
  let isPastEnd = false;
  for (const node of record.nodes.values()) {
    const standing = position.standingOf(node);
    isPastEnd ||= node === end;
    const { own, after = [] } = recent.get(node.id) ?? {};
    const withHandle = (entry: Entry): Entry =>
      entry.type === "prompt" ? { ...entry, handle: handleOf(node.file, node.offset) } : entry;
    const kept = (own ? node.entries.filter(isOnlyKept) : node.entries).map(withHandle);
    if (standing === "live" && !isPastEnd) for (const entry of [...(own ?? []), ...kept, ...after]) entries.push(entry);
    // The agent's task list and its jobs are not rewound with the conversation.
    else if (standing !== "other" && node.file === file) entries.push(...node.entries.filter(isAboutWork));
  }
  return entries;
}

/** The last node of those that `readEntries` covers. */
export function lastNodeUntil({ file, position }: Thread, until = Infinity): string | null {
  const end = firstNodeAfter(position, file, until);
  return end ? end.parent : (position.path.at(-1)?.id ?? null);
}

/** Only the record's, which takes no time. */
export function lastingEntries({ position }: Thread): Entry[] {
  return position.path.flatMap(({ entries }) => entries);
}

/** A skill as it was loaded, with its arguments in it, if the transcript is still there. */
export function readSkill(files: Files, { record, format, home }: Thread, folder: string): string | null {
  const isIt = (entry: Entry): boolean =>
    entry.type === "work" && entry.change.type === "skill" && entry.change.folder === folder;
  const node = [...record.nodes.values()].findLast(({ entries }) => entries.some(isIt));
  const path = node && locate(files, format, home, record.conversations.get(node.file)?.path ?? "");
  const [row] = node && path ? rowsOf(files, format, path, node.offset, "all") : [];
  const entry = row?.fields && format.entriesIn(row.fields).find(isIt);
  return entry?.type === "work" && entry.change.type === "skill" ? entry.change.text : null;
}

function firstNodeAfter({ path }: Position, file: string, until: number): Node | undefined {
  return path.find((node) => node.file === file && (node.at ?? 0) > until && node.entries.some(isRequest));
}

function readRecent(files: Files, thread: Thread): Recent {
  const { record, format, home } = thread;
  const stretches: { file: string; path: string; from: number }[] = [];
  let left = RECENT_BYTES;
  for (const { file, path: lastSeen, from } of conversationsOf(thread).reverse()) {
    const path = left > 0 && locate(files, format, home, lastSeen);
    const size = path ? (files.stat(path)?.size ?? 0) : 0;
    if (path) stretches.unshift({ file, path, from: Math.max(from, size - left) });
    left -= Math.max(0, size - from);
  }

  const recent: Recent = new Map();
  // A fork has its origin's rows again.
  const seen = new Set<string | undefined>();
  for (const { file, path, from } of stretches) {
    const branches = new Branches(record, [[null, record.nodeBefore(file, from)]]);
    const byOffset = new Map<number, Node>();
    for (const node of record.nodes.values())
      if (node.file === file && node.offset >= from) byOffset.set(node.offset, node);
    for (const { link, offset, fields } of rowsOf(files, format, path, from, "all")) {
      const branch = branches.follow(link);
      const node = link.id === undefined ? byOffset.get(offset) : record.nodes.get(link.id);
      if (node) branch.node = node.id;
      if (!fields || link.copyOf !== undefined || (link.id && seen.has(link.id))) continue;
      seen.add(link.id);
      const entries = format
        .entriesIn(fields)
        .flatMap((entry) => (isOnlyKept(entry) && (node || entry.type === "prompt") ? [] : entry));
      const ofNode = recent.get(branch.node) ?? { after: [] };
      recent.set(branch.node, ofNode);
      if (node) ofNode.own = entries;
      else ofNode.after.push(...entries);
    }
  }
  return recent;
}

/** The record has an answer only in part. All else that it has is taken from there. */
function isOnlyKept(entry: Entry): boolean {
  return isLasting(entry) && entry.type !== "say";
}

function isRequest(entry: Entry): boolean {
  return entry.type === "prompt" && entry.role === "request";
}

function isAboutWork(entry: Entry): boolean {
  return entry.type === "work" || (entry.type === "call" && entry.action.type === "schedule");
}
