import { type Agent, memoOf } from "../../policies/cycle/state.ts";
import { KINDS } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { orElse, parseObject } from "../platform/text.ts";
import { answerPathsOf } from "../store/notes.ts";
import { rotationsIn } from "./look-back.ts";
import { type Conversation, ThreadRecord, textOf } from "./record.ts";
import { locate } from "./thread.ts";

export interface Erased {
  prompts: number;
  memos: number;
  waitingMemos: number;
}

/** Removes all that we keep of a thread. Only how far its transcripts went stays, or they would be read again. */
export function erase(runtime: Runtime, recordId: string): Erased {
  const { threads, handoffs } = runtime;
  const { files } = runtime.system;
  const path = threads.recordPathOf(recordId);
  const record = new ThreadRecord(recordId, files.read(path)?.toString());
  const rotations = rotationsIn(runtime, recordId);
  const handed = [...record.handoffs.values()];
  // Without the memo of a rotation that is under way, the agent would be left with nothing.
  const needed = new Set(runtime.agents.live().flatMap(memosNeededBy));
  const isInIt = ({ session }: Agent): boolean => threads.linkOf(session.id).record === recordId;
  const [live, ended] = [runtime.agents.live().filter(isInIt), runtime.agents.ended().filter(isInIt)];
  const leftBehind = ended.flatMap((agent) => memoOf(agent) ?? []);
  for (const memo of leftBehind) runtime.memos.archive(memo);
  const memos = new Set([
    ...leftBehind.map(({ archivePath }) => archivePath),
    ...handed.flatMap(({ memo }) => memo?.path ?? []),
    ...rotations.flatMap(({ memoPath }) => memoPath ?? []),
  ]);
  const texts = [
    ...handed.map((one) => one.path),
    ...[...live, ...ended].flatMap((agent) => answerPathsOf(runtime.system, agent)),
    ...rotations.flatMap(({ memoPath, method, answerPath }) =>
      [handoffs.pathOf(memoPath ?? "", method), answerPath ?? []].flat(),
    ),
  ];
  const erasable = [...memos].filter((memo) => !needed.has(memo) && files.stat(memo));
  for (const { path: transcript } of record.conversations.values()) eraseCopy(runtime, transcript);
  // The record names these, so it goes last.
  for (const other of [...erasable, ...texts, threads.picturesFolderOf(recordId)]) files.remove(other);
  files.replace(path, [...record.conversations.values()].map((one) => textOf(atItsEnd(runtime, record, one))).join(""));
  const entries = [...record.nodes.values()].flatMap((node) => node.entries);
  return {
    prompts: entries.filter(({ type }) => type === "prompt").length,
    memos: erasable.length,
    waitingMemos: live.filter(memoOf).length,
  };
}

/** A transcript that we have made is ours to erase. */
function eraseCopy({ system: { files } }: Runtime, path: string): void {
  const row = parseObject(orElse("", () => files.read(path, 0, 8192)?.toString().split("\n")[0]));
  KINDS.find(
    ({ transcript }) => transcript.eraseWords && transcript.entriesIn(row).length > 0,
  )?.transcript.eraseWords?.(files, path);
}

function memosNeededBy(agent: Agent): (string | undefined)[] {
  return [memoOf(agent)?.archivePath, agent.delivery?.pending.length ? agent.delivery.memo?.archivePath : undefined];
}

function atItsEnd({ system, homes }: Runtime, record: ThreadRecord, conversation: Conversation): Conversation {
  const { files } = system;
  const sizes = homes.all().map(({ kind, home }) => {
    const format = KINDS.find(({ name }) => name === kind)?.transcript;
    const path = format && orElse(null, () => locate(files, format, home, conversation.path));
    return (path && files.stat(path)?.size) || 0;
  });
  return {
    ...conversation,
    base: null,
    from: Math.max(conversation.from, record.cursors.get(conversation.file)?.bytes ?? 0, ...sizes),
  };
}
