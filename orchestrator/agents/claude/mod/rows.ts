import type { SessionMessage } from "claude-code";
import { type Engine, FIRST_ROW, type Mod } from "./state.ts";

// Places in the conversation. Not every rewind has an event, but each shows as a row that has gone.

const ROWS_MAX = 4096;

export async function lastRowOf($: Engine): Promise<string> {
  return (await endOf($)).lastRow;
}

/** `isAnswer`: the conversation ends in a reply that calls no tool. */
export async function endOf($: Engine): Promise<{ lastRow: string; isAnswer: boolean }> {
  const rows = await $.session.messages({ last: 1 });
  const last = Array.isArray(rows) ? rows.at(-1) : undefined;
  const lastRow = Array.isArray(rows) && rows.length === 0 ? FIRST_ROW : last?.uuid;
  if (!lastRow) throw new Error("its messages have no ids");
  return { lastRow, isAnswer: last?.role === "assistant" && last.toolUses.length === 0 };
}

/** Null if that row is no longer in the conversation. */
async function rowsAfter($: Engine, row: string): Promise<SessionMessage[] | null> {
  const rows = await $.session.messages(row === FIRST_ROW ? { last: ROWS_MAX } : { after: row });
  return Array.isArray(rows) ? rows : null;
}

/** A fork repeats the latest request, even one that a rewind has taken back. So none is made until the next. */
export async function noticeRewind($: Engine, { context }: Mod): Promise<void> {
  const { forkable, answerRow } = context;
  if (forkable.length === 0 || (await rowsAfter($, answerRow))) return;
  if (context.answerRow === answerRow) context.forkable = [];
}

/** The rows since the request that the job's fork has seen. Null if a rewind took away what its memo may describe. */
export async function rowsSinceCut($: Engine, mod: Mod): Promise<SessionMessage[] | null> {
  const { cut } = mod;
  if (!cut) return null;
  const [rows, sinceFork] = await Promise.all([rowsAfter($, cut.afterRow), rowsAfter($, cut.lastRow)]);
  if (!sinceFork || !rows) await noticeRewind($, mod);
  return sinceFork && rows;
}
