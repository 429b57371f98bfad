import type { Agent } from "../../policies/cycle/state.ts";
import { maskProse } from "../../policies/handoff/secrets.ts";
import type { SessionRef } from "../../policies/model/facts.ts";
import type { Rewind } from "../../policies/model/mod-protocol.ts";
import type { Report } from "../../policies/model/reports.ts";
import type { Settings } from "../../policies/model/settings.ts";
import { kindNamed } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import { Keeper } from "./keeper.ts";
import { type Handed, textOf } from "./record.ts";
import type { Thread } from "./thread.ts";

// Writes down in an agent's thread what happens, as it happens.

const MEMO_LENGTH_MAX = 40_000;

/** How far a handoff has covered a thread that is kept. */
export interface ThreadEnd {
  recordId: string;
  node: string | null;
}

export function openThread(runtime: Runtime, agent: Agent, session: SessionRef, { ledger }: Settings): Thread | null {
  return new Keeper(runtime, agent, ledger).open(session);
}

export function followReport(runtime: Runtime, agent: Agent, report: Report, { ledger }: Settings): void {
  const { session } = agent;
  if (report.type === "tools" || report.type === "compacting" || report.sessionId !== session.id) return;
  if (ledger) noteReport(runtime, agent, report);
  else dropRecord(runtime, agent);
}

function noteReport(runtime: Runtime, agent: Agent, report: Report): void {
  const { session } = agent;
  const keeper = new Keeper(runtime, agent, true);
  const turn = report.turnId;
  if (report.type === "start" && report.source !== "compact")
    keeper.mark(session, (where) => ({ type: "opened", ...where }));
  if (turn && (report.type === "prompt" || report.type === "stop"))
    keeper.mark(session, ({ by, file }) => ({ type: "turn", by, file, turn }));
  if (report.type !== "start" && report.type !== "prompt") keeper.open(session);
}

export function followRewind(runtime: Runtime, agent: Agent, rewind: Rewind, { ledger }: Settings): void {
  if (ledger)
    new Keeper(runtime, agent, true).mark(agent.session, (where) => ({ type: "rewound", ...where, ...rewind }));
}

export function followHandoff(
  { threads, system }: Runtime,
  end: ThreadEnd | null,
  path: string,
  memo: Handed["memo"],
): void {
  if (!end) return;
  const kept = memo && { path: memo.path, text: maskProse(memo.text.slice(0, MEMO_LENGTH_MAX)) };
  const line: Handed = { type: "handoff", node: end.node, at: system.clock.now(), path, memo: kept };
  system.files.append(threads.recordPathOf(end.recordId), textOf(line));
}

/** It is made again from the transcripts, should the person want the ledger back. */
function dropRecord({ threads, system }: Runtime, { kind, session }: Agent): void {
  const record = threads
    .sessionsUpTo(session)
    .map(({ id }) => threads.linkOf(id).record)
    .findLast(Boolean);
  if (!record || !system.files.stat(threads.recordPathOf(record))) return;
  if (session.transcriptPath) kindNamed(kind).transcript.eraseWords?.(system.files, session.transcriptPath);
  system.files.remove(threads.recordPathOf(record));
  system.files.remove(threads.picturesFolderOf(record));
}
