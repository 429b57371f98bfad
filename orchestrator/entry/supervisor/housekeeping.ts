import { join } from "node:path";
import { type Agent, memoOf } from "../../../policies/cycle/state.ts";
import { MEMO_AGE_MAX_MS } from "../../../policies/handoff/memo.ts";
import { lastUnconfirmedAt } from "../../../policies/model/keys.ts";
import { KINDS } from "../../agents/registry.ts";
import { mayBeStranded } from "../../engine/exits.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { statePath } from "../../platform/folders.ts";
import { TEMPORARY_SUFFIX } from "../../platform/node-files.ts";
import type { System } from "../../platform/system.ts";
import { isOurArchive, memoFolder } from "../../store/memo-paths.ts";
import { notesFolder } from "../../store/notes.ts";

const ARCHIVE_AGE_MAX_MS = 30 * 86_400_000;
export const ARCHIVE_FILES_MAX = 5000;
/** An idle rotation is over by then. */
const UNSHOWN_IDLE_MS_MAX = 3 * 3_600_000;
/** An agent that ended on Friday night is still in Monday's report. */
const ENDED_KEPT_MS = 3 * 86_400_000;
const LEFTOVER_AGE_MS = 3_600_000;

/** Archives memos that nobody will come for, and keeps every folder of ours from growing without end. */
export function keepHouse(runtime: Runtime): void {
  const { system, agents, memos } = runtime;
  const { files, clock, environment } = system;
  const now = clock.now();
  const live = agents.live();
  const ended = agents.ended();

  const inUse = new Set(
    live.flatMap((agent) => [
      memoOf(agent)?.path,
      memoOf(agent)?.archivePath,
      agent.delivery?.memo?.archivePath,
      agent.delivery?.work.answerPath,
      agent.work.answerPath,
    ]),
  );
  for (const kind of KINDS) {
    const homes = [...live, ...ended].filter((agent) => agent.kind === kind.name).map((agent) => agent.home);
    for (const home of new Set([kind.home(environment), ...homes])) {
      // While another tool does our job, the folder is its own.
      if (kind.ownFiles?.rivals?.(files, home, null).length) continue;
      const folder = memoFolder(home);
      for (const { path, modifiedAt } of filesIn(
        system,
        folder,
        (name) => name.startsWith("-") && name.endsWith(".md"),
      )) {
        const owned =
          inUse.has(path) ||
          live.some(
            (agent) => [agent.memoPath, agent.folderMemoPath].includes(path) && modifiedAt >= agent.context.startedAt,
          );
        if (!owned && now - modifiedAt > MEMO_AGE_MAX_MS) memos.archivePath(path);
      }
      prune(system, join(folder, "used"), isOurArchive, inUse);
      removeLeftovers(system, folder);
    }
  }
  // A server keeps a session for long after its pane has left it.
  for (const { key, servedSession, process, turn } of live)
    if (
      servedSession &&
      turn.state !== "running" &&
      now - turn.at > UNSHOWN_IDLE_MS_MAX &&
      !system.processes.describe(process.pid)?.hasKeyboard
    )
      runtime.apply(key, { type: "left" });
  prune(system, notesFolder(environment), () => true, inUse);
  pruneThreads(runtime, live);
  prune(system, agents.damagedFolder, () => true, inUse);

  for (const name of files.list(runtime.doorbells.folder))
    if (!system.processes.describe(Number.parseInt(name, 10))) files.remove(join(runtime.doorbells.folder, name));

  for (const key of files.list(statePath(environment, "reopen")))
    if (agents.latestRevision(key) === 0) files.remove(statePath(environment, "reopen", key));

  for (const key of agents.keys()) {
    if (live.some((agent) => agent.key === key) || (agents.isRunning(key) && !agents.load(key).value?.servedSession))
      continue;
    const changedAt = files.stat(join(agents.folder, key))?.modifiedAt ?? now;
    if (now - changedAt <= ENDED_KEPT_MS) continue;
    const agent = agents.load(key).value;
    if (agent && (isUnfinished(agent, now) || mayBeStranded(agent))) continue;
    if (agent && !agent.pane && !agent.foundIn) runtime.holds.unskip(agent);
    agents.remove(key);
  }
}

/** A thread goes as a whole, once nothing has been added to it for that long. */
function pruneThreads({ system, threads }: Runtime, live: readonly Agent[]): void {
  const { files, clock } = system;
  const links = live.flatMap(({ session }) => threads.linksOf(session));
  const running = new Set(links.map((path) => threads.linkAt(path).record));
  const isKept = (record: string | null): boolean => {
    const modifiedAt = record === null ? undefined : files.stat(threads.recordPathOf(record))?.modifiedAt;
    return modifiedAt !== undefined && (running.has(record) || clock.now() - modifiedAt <= ARCHIVE_AGE_MAX_MS);
  };
  for (const record of threads.recordIds().filter((id) => !isKept(id))) {
    files.remove(threads.picturesFolderOf(record));
    files.remove(threads.recordPathOf(record));
  }
  const inUse = new Set(links);
  const isLoose = (name: string): boolean =>
    name.endsWith(".json") && !isKept(threads.linkAt(join(threads.folder, name)).record);
  prune(system, threads.folder, isLoose, inUse);
  removeLeftovers(system, threads.folder);
}

/** Keys that a host never confirmed can arrive after any length of sleep, and the pane's next agent has to know. */
function isUnfinished(agent: Agent, now: number): boolean {
  return agent.outbox.length > 0 || now - (lastUnconfirmedAt(agent.keys) ?? -Infinity) < ARCHIVE_AGE_MAX_MS;
}

function prune(system: System, folder: string, isOurs: (name: string) => boolean, inUse: ReadonlySet<unknown>): void {
  const newestFirst = filesIn(system, folder, isOurs).sort((one, other) => other.changedAt - one.changedAt);
  for (const [index, { path, changedAt }] of newestFirst.entries()) {
    const expired = index >= ARCHIVE_FILES_MAX || system.clock.now() - changedAt > ARCHIVE_AGE_MAX_MS;
    if (expired && !inUse.has(path)) system.files.remove(path);
  }
}

/** What a process killed in the middle of a write left behind. */
function removeLeftovers(system: System, folder: string): void {
  for (const { path, modifiedAt } of filesIn(system, folder, (name) => name.endsWith(TEMPORARY_SUFFIX))) {
    if (system.clock.now() - modifiedAt > LEFTOVER_AGE_MS) system.files.remove(path);
  }
}

function filesIn(
  { files }: System,
  folder: string,
  wanted: (name: string) => boolean,
): { path: string; modifiedAt: number; changedAt: number }[] {
  return files
    .list(folder)
    .filter(wanted)
    .flatMap((name) => {
      const info = files.stat(join(folder, name));
      return info ? [{ path: join(folder, name), ...info }] : [];
    });
}
