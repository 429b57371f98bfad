import { basename } from "node:path";
import type { SessionRef } from "../../policies/agent/facts.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { TranscriptFormat } from "../kinds/transcript-format.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { shortHash } from "../system/text.ts";

/** The transcripts of one line of work, oldest first. */
export interface Thread {
  paths: string[];
  format: TranscriptFormat;
}

/** A row of one of them. `page` counts from 1 through a long row. */
export interface Place {
  path: string;
  offset: number;
  page: number;
}

const HANDLE = /^@([a-f\d]{6})\.([a-z\d]{1,9})(?:\.([1-9]\d{0,5}))?$/;

export function threadOf({ threads }: Runtime, kind: AgentKind, latest: SessionRef): Thread {
  const paths = threads.sessionsUpTo(latest).flatMap(({ transcriptPath }) => transcriptPath ?? []);
  return { paths: [...new Set(paths)], format: kind.transcript };
}

export function tagOf(path: string): string {
  return shortHash(basename(path)).slice(0, 6);
}

/** As "@3fa9c1.x7k2". It holds no path, so it can name nothing outside the thread that it is looked up in. */
export function handleOf(tag: string, offset: number, page = 1): string {
  return `@${tag}.${offset.toString(36)}${page > 1 ? `.${page}` : ""}`;
}

export function isHandle(text: string): boolean {
  return HANDLE.test(text);
}

export function placeOf({ paths }: Thread, handle: string): Place | null {
  const [, tag, offset = "", page = "1"] = HANDLE.exec(handle) ?? [];
  const path = paths.find((candidate) => tagOf(candidate) === tag);
  return path ? { path, offset: Number.parseInt(offset, 36), page: Number(page) } : null;
}
