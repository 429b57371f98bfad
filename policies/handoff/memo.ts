import type { Facts } from "../model/facts.ts";

type Owner = Pick<Facts, "session" | "key">;

export type NextAction = "continue" | "wait" | "done";

/** One version of a memo file. It is at `path` while `stamp` matches, and at `archivePath` ever after. */
export interface MemoFile {
  path: string;
  stamp: string;
  archivePath: string;
  savedAt: number;
  next: NextAction;
  /** A fork wrote it, and did not see the latest messages. */
  isForked?: boolean;
}

export interface Memo extends MemoFile {
  /** The conversation went on after it. */
  stale: boolean;
  promptsAfter: string[];
}

/** Ends the file of a fork's memo, so that this is known whatever becomes of the record. */
export const FORKED_MARK = "<!-- written by a fork -->\n";
export const CONVERSATION_MARK = /^<!-- of the conversation (\S+), in (\S+) -->\n/m;

/** In the same way a memo that we save says whose it is. Its path only names a pane. */
export function conversationMark({ session, key }: Owner): string {
  return session.id ? `<!-- of the conversation ${encodeURIComponent(session.id)}, in ${key} -->\n` : "";
}

/** Null for a memo that does not say. An agent whose record was lost is known only by its process. */
export function isMarkedFor(memo: string, { session, key }: Owner): boolean | null {
  const [, conversation, process] = CONVERSATION_MARK.exec(memo) ?? [];
  if (!conversation) return null;
  return session.id === null ? process === key : conversation === encodeURIComponent(session.id);
}

/** Whether the whole conversation may be dropped for this memo. */
export function coversAll(memo: Memo | null): memo is Memo {
  return memo !== null && !memo.stale && !memo.isForked;
}

/** A memo that belongs to no live agent is archived at this age, and a person's clear shows only its path. */
export const MEMO_AGE_MAX_MS = 6 * 3_600_000;

/** The complete memo in a reply, if there is one. Prose before it, and the memo itself, may mention the tags. */
export function memoInReply(reply: string): string | null {
  const span = memoSpan(reply);
  const body = span && reply.slice(span.start + "<handoff>".length, span.end).trim();
  return body && hasSubstance(body) ? `${body}\n` : null;
}

/** A bare "next:" line, an echo of the ask's empty form or of the tags with dots between them hands nothing over. */
export function hasSubstance(memo: string): boolean {
  const form =
    /^## (Goal|Files in progress|Uncommitted changes|Decisions( and their reasons)?|What failed|Standing rules|Next step|目的|作業中のファイル|未コミットの変更|決定事項(とその理由)?|うまくいかなかったこと|守るべきルール|次の一手)$/gm;
  return /[\p{L}\p{N}]/u.test(
    memo
      .trimStart()
      .replace(NEXT_LINE, "")
      .replace(/^next: (?:…|\.{3})/, "")
      .replace(form, ""),
  );
}

/** What a reply says to the person, outside any memo. */
export function answerInReply(reply: string): string {
  const span = memoSpan(reply);
  return (span ? reply.slice(0, span.start) + reply.slice(span.end + "</handoff>".length) : reply).trim();
}

function memoSpan(reply: string): { start: number; end: number } | null {
  const end = reply.lastIndexOf("</handoff>");
  if (end < 0) return null;
  const ownLine = /^[ \t]{0,8}(?=<handoff>)/m.exec(reply);
  const start = ownLine ? ownLine.index + ownLine[0].length : reply.indexOf("<handoff>");
  // A closing tag in backticks is a quotation in a memo that was cut short.
  const quoted = reply[end + "</handoff>".length] === "`" && reply[start - 1] !== "`";
  return start >= 0 && end > start && !quoted && reply[start - 1] !== "`" ? { start, end } : null;
}

const NEXT_LINE = /^[\s*_`#>-]{0,20}next[*_`]{0,3} ?[:：][\s*_`]{0,6}(continue|wait|done)\b/i;

export function nextActionOf(memo: string): NextAction {
  return (NEXT_LINE.exec(memo.trimStart())?.[1]?.toLowerCase() as NextAction | undefined) ?? "continue";
}

/** A memo's aim or next step, on one line. */
export function sectionOf(memo: string, section: "aim" | "next step"): string | null {
  const names = section === "aim" ? "goal|aim|目的" : "next steps?|次の一手";
  const heading = new RegExp(`^(?:#+ *|\\*\\*)?(?:${names})(?:\\*\\*)? *(?:[:：](?:\\*\\*)?|$)`, "im").exec(memo);
  const body =
    heading &&
    memo
      .slice(heading.index + heading[0].length)
      .trimStart()
      .split(/^#|\n\s*\n/m, 1)[0];
  return body?.replace(/\s+/g, " ").trim() || null;
}
