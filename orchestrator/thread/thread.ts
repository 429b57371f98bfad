import { basename } from "node:path";
import type { TranscriptFormat } from "../agents/port/transcript-format.ts";
import type { Files } from "../platform/system.ts";
import { shortHash } from "../platform/text.ts";
import { takeIn } from "./intake.ts";
import { type Position, positionIn } from "./position.ts";
import { type Conversation, ThreadRecord } from "./record.ts";

/** One line of work, as one agent sees it from one of its transcripts. */
export interface Thread {
  record: ThreadRecord;
  file: string;
  format: TranscriptFormat;
  position: Position;
  /** The agent's own folder. Null for transcripts that are read alone. */
  home: string | null;
}

/** What a handle names. `page` counts from 1 through a long passage. */
export interface Place {
  tag: string;
  offset: number;
  page: number;
}

const HANDLE = /^@([a-f\d]{6})\.([a-z\d]{1,9})(?:\.([1-9]\d{0,5}))?$/;

/** Transcripts alone, each going on from the one before. Nothing is kept of them. */
export function threadIn(files: Files, format: TranscriptFormat, paths: readonly string[]): Thread {
  const record = new ThreadRecord("");
  let base: string | null = null;
  for (const path of paths) {
    const conversation: Conversation = {
      type: "conversation",
      file: basename(path),
      path,
      base,
      isFresh: true,
      from: 0,
    };
    record.take(conversation);
    for (const line of takeIn({ files, format, record, keepPictures: () => [] }, conversation)) record.take(line);
    base = record.nodeBefore(conversation.file, Infinity);
  }
  const file = basename(paths.at(-1) ?? "");
  return { record, file, format, position: positionIn(record, file, null), home: null };
}

/** Those that the conversation has lived in, oldest first, each at the path that it was last seen at. */
export function conversationsOf({ record, file, position: { path } }: Thread): Conversation[] {
  const names = new Set([...path.map((node) => node.file).filter((name) => name !== file), file]);
  return [...names].flatMap((name) => record.conversations.get(name) ?? []);
}

/** Where a transcript is now. Null if it has gone. */
export function locate(files: Files, format: TranscriptFormat, home: string | null, path: string): string | null {
  if (files.stat(path)) return path;
  const stem = basename(path, ".jsonl");
  return home === null
    ? null
    : format.find(files, home, /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.exec(stem)?.[0] ?? stem);
}

export function tagOf(path: string): string {
  return shortHash(basename(path)).slice(0, 6);
}

/** As "@3fa9c1.x7k2". It holds no path, so it can name nothing outside the thread that it is looked up in. */
export function handleOf(path: string, offset: number): string {
  return `@${tagOf(path)}.${offset.toString(36)}`;
}

export function parseHandle(text: string): Place | null {
  const [, tag, offset = "", page = "1"] = HANDLE.exec(text) ?? [];
  return tag ? { tag, offset: Number.parseInt(offset, 36), page: Number(page) } : null;
}
