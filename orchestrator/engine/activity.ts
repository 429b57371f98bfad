import { join } from "node:path";
import { activityIn } from "../../policies/attention/loops.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { Entry } from "../../policies/handoff/entries.ts";
import { type Activity, isStopped } from "../../policies/model/attention.ts";
import { HEAD_BYTES, type TranscriptFormat } from "../agents/port/transcript-format.ts";
import { kindNamed } from "../agents/registry.ts";
import type { Files, System } from "../platform/system.ts";
import { linesFromEnd } from "../platform/tail.ts";
import { parseObject } from "../platform/text.ts";
import { Barriers } from "../store/barriers.ts";
import { transcriptOf } from "./evidence.ts";

const ROWS_MAX = 600;
/** Only a turn that has been silent for this long is worth a look at its subagents' files. */
const SILENT_MS = 60_000;

/** What the end of its transcript shows of a turn that is running. */
export function activityOf(system: System, agent: Agent): Activity | null {
  const { files, clock } = system;
  const path = agent.turn.state === "running" ? transcriptOf(files, agent) : null;
  if (!path) return null;
  const ownAt = files.stat(path)?.modifiedAt ?? 0;
  const others = clock.now() - ownAt > SILENT_MS ? subagentFilesOf(files, path) : [];
  const movedAt = Math.max(ownAt, ...others.map((other) => files.stat(other)?.modifiedAt ?? 0));
  const isAtBarrier = isStopped(agent) && new Barriers(system).hasWaiter(agent.session.id ?? "");
  return { ...activityIn(entriesFromEnd(files, kindNamed(agent.kind).transcript, path)), isAtBarrier, movedAt };
}

export function subagentFilesOf(files: Files, transcriptPath: string): string[] {
  const walk = (folder: string): string[] =>
    files
      .list(folder)
      .flatMap((name) =>
        name.endsWith(".jsonl") ? join(folder, name) : name.includes(".") ? [] : walk(join(folder, name)),
      );
  return walk(transcriptPath.replace(/\.jsonl$/, "/subagents"));
}

function* entriesFromEnd(files: Files, format: TranscriptFormat, path: string): Generator<Entry> {
  let rows = 0;
  for (const line of linesFromEnd(files, path)) {
    if (++rows > ROWS_MAX) return;
    if (format.weigh(line.toString("latin1", 0, HEAD_BYTES)) !== "noise")
      yield* format.entriesIn(parseObject(line.toString())).reverse();
  }
}
