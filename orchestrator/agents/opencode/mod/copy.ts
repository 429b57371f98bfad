import { Database } from "bun:sqlite";
import { join } from "node:path";
import { nodeFiles as files } from "../../../platform/node-files.ts";
import { rowsWith } from "../../../platform/tail.ts";
import { countIn, objectIn, parseObject } from "../../../platform/text.ts";
import { dataFolder, transcriptsFolder } from "../folders.ts";
import { withoutWords } from "../rows.ts";

// Writes the messages of a session from OpenCode's database to a transcript, each once it has its final form.

const AGE_MAX_MS = 30 * 86_400_000;

interface Row {
  id: string;
  type: string;
  seq: number;
  data: string;
}

export function transcriptOf(sessionId: string, parentId?: string): string {
  const name = parentId ? `${parentId}/subagents/agent-${sessionId}` : sessionId;
  return join(transcriptsFolder(process.env), `${name}.jsonl`);
}

/** Gives the id of the session's last row. */
export function copySession(sessionId: string, path: string, cwd: string, keepsWords: boolean): string | null {
  const [last] = rowsWith(files, path, '"seq":');
  const database = new Database(join(dataFolder(process.env), "opencode.db"), { readonly: true });
  try {
    const values = [sessionId, last ? countIn(last.seq) : -1];
    const select = (rest: string): Row[] =>
      database
        .query<Row>(`select id, type, seq, data from session_message where session_id = ? and seq ${rest}`)
        .all(...values);
    // After a revert this is not the last row that we have written.
    let parentId = select("<= ? order by seq desc limit 1")[0]?.id ?? null;
    const lines: object[] = files.stat(path) ? [] : [{ type: "opencode-session", cwd }];
    for (const { id, type, seq, data } of finished(select("> ? order by seq"))) {
      const { created, completed = created } = objectIn(data.time);
      const timestamp = new Date(countIn(completed)).toISOString();
      const row = { type: `opencode-${type}`, id, parentId, seq, timestamp, data };
      lines.push(keepsWords ? row : withoutWords(row));
      parentId = id;
    }
    // A row that a kill has cut short must not take the next one with it.
    const isTorn = (files.read(path, (files.stat(path)?.size || 1) - 1, 1)?.[0] ?? 10) !== 10;
    if (lines.length > 0)
      files.append(path, `${isTorn ? "\n" : ""}${lines.map((line) => `${JSON.stringify(line)}\n`).join("")}`);
    return parentId;
  } finally {
    database.close();
  }
}

export function removeCopies(sessionId: string): void {
  files.remove(transcriptOf(sessionId));
  files.remove(transcriptOf(sessionId).replace(/\.jsonl$/, ""));
}

/** One that is wanted again is written anew. */
export function pruneCopies(): void {
  for (const [, id = ""] of files.list(transcriptsFolder(process.env)).map((name) => /^(\w+)\.jsonl$/.exec(name) ?? []))
    if (id && Date.now() - (files.stat(transcriptOf(id))?.modifiedAt ?? 0) > AGE_MAX_MS) removeCopies(id);
}

/** A reply that was never completed is final too, once another has followed it. */
function finished(rows: readonly Row[]): (Omit<Row, "data"> & { data: ReturnType<typeof parseObject> })[] {
  const parsed = rows.map((row) => ({ ...row, data: parseObject(row.data) }));
  const latest = parsed.findLastIndex(({ type }) => ["assistant", "compaction", "idle"].includes(type));
  const { type, data } = parsed[latest] ?? {};
  const isOpen = type === "assistant" ? !objectIn(data?.time).completed : data?.status === "running";
  return isOpen ? parsed.slice(0, latest) : parsed;
}
