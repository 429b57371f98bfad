import type { SessionMessage } from "claude-code";
import { type Engine, FIRST_ROW, type Mod } from "./state.ts";

// Places in the conversation. No event tells a mod of a rewind: it shows only as a row that has gone.

const ROWS_MAX = 4096;

export async function lastRowOf($: Engine): Promise<string> {
  const rows = await $.session.messages({ last: 1 });
  const lastRow = Array.isArray(rows) && (rows.length === 0 ? FIRST_ROW : rows.at(-1)?.uuid);
  if (!lastRow) throw new Error("its messages have no ids");
  return lastRow;
}

/** Null if that row is no longer in the conversation. */
export async function rowsAfter($: Engine, row: string): Promise<SessionMessage[] | null> {
  const rows = await $.session.messages(row === FIRST_ROW ? { last: ROWS_MAX } : { after: row });
  return Array.isArray(rows) ? rows : null;
}

/** A fork repeats the latest request, even one that a rewind has taken back. So none is made until the next. */
export async function noticeRewind($: Engine, { context }: Mod): Promise<void> {
  const { forkableRow, answerRow } = context;
  if (forkableRow === null || (await rowsAfter($, answerRow))) return;
  if (context.answerRow === answerRow) context.forkableRow = null;
}
