import type { HandoffCounts } from "../../policies/handoff/additions.ts";
import type { SessionRef } from "../../policies/model/facts.ts";
import { KINDS } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { shellQuote } from "../platform/text.ts";
import type { Handoff } from "../store/handoffs.ts";
import type { HistoryEntry } from "../store/logs.ts";
import type { Memo } from "./sources.ts";

/** What is still known of a past rotation, beside its line in the history. */
export interface LookBack {
  /** Null once it has been pruned, and for a rotation by release 0.1. */
  handoff: (HandoffCounts & { path: string; characters: number }) | null;
  /** A shell command that opens the conversation as it was before. */
  reopenCommand: string | null;
}

export function lookBack({ handoffs }: Runtime, entry: HistoryEntry): LookBack {
  const path = handoffs.pathOf(entry.memoPath ?? "", entry.method);
  const kept = handoffs.load(path);
  const words = reopening(entry, kept, path.replace(/\.md$/, ".jsonl"));
  return {
    handoff: kept && { path, characters: kept.blocks.join("\n\n").length, ...kept.held },
    reopenCommand: words && `${entry.project ? `cd ${quoted(entry.project)} && ` : ""}${words}`,
  };
}

/** Release 0.1 noted no thread. */
export function threadIdOf({ threads }: Runtime, { thread, sessionAfter }: HistoryEntry): string | null {
  return thread ?? threads.idOf(sessionAfter);
}

/** Those of every session in a record, also from before there were records. */
export function rotationsIn({ threads, history }: Runtime, recordId: string): HistoryEntry[] {
  const records = new Map<string | null, string | null>();
  const rotations: HistoryEntry[] = [];
  for (const entry of history.oldestFirst()) {
    const { sessionBefore: id } = entry;
    if (!records.has(id)) records.set(id, threads.linkOf(id).record);
    if (records.get(id) === recordId) rotations.push(entry);
  }
  return rotations;
}

/** The memos of a thread's rotations that are still on disk. A record has none from before it was begun. */
export function memosInHistory({ threads, history, memos }: Runtime, latest: SessionRef): Memo[] {
  const sessions = new Set(threads.sessionsUpTo(latest).map(({ id }) => id));
  const found: Memo[] = [];
  for (const { sessionBefore, memoPath: path, at } of history.oldestFirst()) {
    const text = sessionBefore && sessions.has(sessionBefore) && path && memos.textAt(path);
    if (text) found.push({ path, at, text });
  }
  return found;
}

function reopening(entry: HistoryEntry, kept: Handoff | null, copyPath: string): string | null {
  const kind = KINDS.find(({ name }) => name === entry.kind);
  const { sessionBefore, sessionAfter } = entry;
  if (!kind || !sessionBefore) return null;
  if (sessionBefore !== sessionAfter) return kind.reopenCommand(sessionBefore).map(quoted).join(" ");
  if (!kept?.earlier || !kind.openCopyCommand) return null;
  // The session itself would open at its latest context, so a copy of its beginning is opened.
  const copy = `(umask 077; head -c ${kept.earlier.bytes} ${quoted(kept.earlier.path)} > ${quoted(copyPath)})`;
  return `${copy} && ${kind.openCopyCommand(copyPath).map(quoted).join(" ")}`;
}

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : shellQuote(word);
}
