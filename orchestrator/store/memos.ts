import { dirname, join } from "node:path";
import { type Agent, memoOf } from "../../policies/cycle/state.ts";
import {
  CONVERSATION_MARK,
  FORKED_MARK,
  hasSubstance,
  isMarkedFor,
  MEMO_AGE_MAX_MS,
  type MemoFile,
  nextActionOf,
} from "../../policies/handoff/memo.ts";
import type { System } from "../platform/system.ts";
import { orElse } from "../platform/text.ts";
import type { AgentStore } from "./agents.ts";
import { archivePathOf } from "./memo-paths.ts";

const MEMO_BYTES_MAX = 1024 * 1024;

/** Memo files. One is only ever created or moved to the archive, never overwritten. */
export class MemoStore {
  constructor(
    private readonly system: System,
    private readonly agents: AgentStore,
  ) {}

  folderFault({ memoPath }: Agent): string | null {
    const folder = dirname(memoPath);
    const fault = this.system.files.writeFault(folder) ?? this.system.files.writeFault(join(folder, "used"));
    return fault && `${folder}: ${fault}`;
  }

  /** The newest memo on disk that is this agent's. */
  find(agent: Agent): MemoFile | null {
    const known = memoOf(agent);
    const paths = new Set([agent.memoPath, agent.folderMemoPath, known?.path ?? agent.memoPath]);
    const found = [...paths].flatMap((path) => orElse(null, () => this.at(path, agent)) ?? []);
    // Another agent outside any pane may have saved its own memo at the shared path. One of this agent's at that path
    // is the later, whatever a clock that was set back has made of their times.
    const isReplaced = found.some(({ path }) => path === known?.path);
    if (known && !isReplaced && this.system.files.stat(known.archivePath)) found.push(known);
    return found.sort((one, other) => other.savedAt - one.savedAt)[0] ?? null;
  }

  save(agent: Agent, text: string, path: string): MemoFile | null {
    if (Buffer.byteLength(text) > MEMO_BYTES_MAX) throw new Error(`it is over the limit of ${MEMO_BYTES_MAX} bytes`);
    const known = memoOf(agent);
    if (known) this.archive(known);
    for (let attempt = 0; attempt < 3; attempt++) {
      this.archivePath(path);
      if (this.system.files.create(path, text, "synced")) return this.at(path, agent);
    }
    throw new Error(`${path} is in the way`);
  }

  /** Moves this version to the archive, unless that has happened. */
  archive({ path, stamp }: MemoFile): void {
    if (this.system.files.stat(path)?.stamp === stamp) this.archivePath(path);
  }

  archivePath(path: string): void {
    const { files } = this.system;
    const info = files.stat(path);
    if (!info) return;
    let target = archivePathOf(path, info);
    while (files.stat(target)) target = archivePathOf(path, { ...info, stamp: target });
    files.move(path, target);
  }

  text({ path, archivePath }: Pick<MemoFile, "path" | "archivePath">): string | null {
    return this.textAt(archivePath) ?? this.textAt(path);
  }

  textAt(path: string): string | null {
    return this.wholeTextAt(path)?.replace(FORKED_MARK, "").replace(CONVERSATION_MARK, "") ?? null;
  }

  private wholeTextAt(path: string): string | null {
    const bytes = this.system.files.read(path, 0, MEMO_BYTES_MAX);
    return bytes && new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  }

  private at(path: string, agent: Agent): MemoFile | null {
    const info = this.system.files.stat(path);
    if (!info || info.size === 0 || info.stamp === agent.delivery?.memo?.stamp) return null;
    if (info.stamp === memoOf(agent)?.stamp) return memoOf(agent);
    const abandoned =
      info.modifiedAt < agent.context.startedAt && this.system.clock.now() - info.modifiedAt > MEMO_AGE_MAX_MS;
    if (abandoned || (path === agent.folderMemoPath && this.mayBeAnothers(agent, info.stamp))) return null;
    const text = this.wholeTextAt(path) ?? "";
    const isForked = text.endsWith(FORKED_MARK);
    const isFromBefore = info.modifiedAt < agent.context.startedAt;
    const isCopiedHere = (): boolean =>
      !isFromBefore && agent.pane !== null && !this.isKnownToAnother(agent, info.stamp);
    const isMarked = isMarkedFor(text, agent);
    // Release 0.2 did not say whose a memo was.
    const isOwn = isMarked === null ? !(isForked && isFromBefore) : isMarked || isCopiedHere();
    if (!isOwn || !hasSubstance(text)) return null;
    return {
      path,
      stamp: info.stamp,
      archivePath: archivePathOf(path, info),
      savedAt: info.modifiedAt,
      next: nextActionOf(text),
      isForked,
    };
  }

  private isKnownToAnother({ key }: Agent, stamp: string): boolean {
    return [...this.agents.live(), ...this.agents.ended()].some(
      (other) => other.key !== key && memoOf(other)?.stamp === stamp,
    );
  }

  private mayBeAnothers(agent: Agent, stamp: string): boolean {
    const others = this.agents
      .live()
      .filter((other) => other.key !== agent.key && other.folderMemoPath === agent.folderMemoPath);
    if (agent.pane) return others.length > 0;
    return others.some((other) => memoOf(other)?.stamp === stamp || other.delivery?.memo?.stamp === stamp);
  }
}
