import { basename, join } from "node:path";
import type { Agent } from "../../policies/cycle/state.ts";
import type { Picture } from "../../policies/handoff/entries.ts";
import type { SessionRef } from "../../policies/model/facts.ts";
import type { TranscriptFormat } from "../agents/port/transcript-format.ts";
import { kindNamed } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import type { Files } from "../platform/system.ts";
import { orElse, shortHash } from "../platform/text.ts";
import type { SessionLink, Threads } from "../store/threads.ts";
import { takeIn } from "./intake.ts";
import { originOf, turnsIn } from "./origin.ts";
import { positionIn } from "./position.ts";
import { type Conversation, type Line, type Mark, ThreadRecord, textOf } from "./record.ts";
import { rowsOf } from "./rows.ts";
import { isDueToShrink, shrunk } from "./shrinking.ts";
import { locate, type Thread } from "./thread.ts";

const PICTURES_KEPT = 24;
const TURNS_SOUGHT = 3;

/** A record, and the name of one transcript in it. */
interface Entered {
  record: ThreadRecord;
  file: string;
}

/** The record that a fork belongs in, and the node from which it goes on. */
interface ForkStart {
  record: ThreadRecord;
  base: string | null;
}

/** Finds the record of an agent's conversation, and keeps it up with the transcripts. */
export class Keeper {
  private readonly files: Files;
  private readonly threads: Threads;
  private readonly format: TranscriptFormat;
  private readonly records = new Map<string, ThreadRecord>();
  private readonly visited = new Map<string, Entered | null>();

  /** With `mayKeep` false the record is made from the transcripts each time, and nothing is written. */
  constructor(
    runtime: Runtime,
    private readonly agent: Pick<Agent, "key" | "kind" | "home">,
    private readonly mayKeep: boolean,
  ) {
    this.files = runtime.system.files;
    this.threads = runtime.threads;
    this.format = kindNamed(agent.kind).transcript;
  }

  /** Null for a thread of which no transcript has been written. */
  open(session: SessionRef): Thread | null {
    // Oldest first, so that a long thread that has no record yet is not followed by recursion.
    const unknown = new Map<string | null, SessionRef>();
    for (let next: SessionRef | null = session; next && !unknown.has(next.id); ) {
      unknown.set(next.id, next);
      const { record, previous }: SessionLink = this.threads.linkOf(next.id);
      next = record && this.recordOf(record).conversations.size > 0 ? null : previous;
    }
    for (const earlier of [...unknown.values()].reverse()) this.enter(earlier);
    const entered = this.enter(session);
    if (!entered) return null;
    this.keepWithinLimit(entered.record);
    return {
      ...entered,
      format: this.format,
      home: this.agent.home,
      position: positionIn(entered.record, entered.file, this.agent.key),
    };
  }

  /** It reads no transcript, unless the session is new to us. */
  mark(session: SessionRef, markAt: (where: { by: string; file: string; offset: number }) => Mark): void {
    const path = session.transcriptPath;
    const recordId = this.threads.linkOf(session.id).record ?? this.open(session)?.record.id;
    if (!path || !recordId) return;
    const offset = this.files.stat(path)?.size ?? 0;
    this.write(recordId, markAt({ by: this.agent.key, file: basename(path), offset }));
  }

  add(record: ThreadRecord, line: Line): void {
    record.take(line);
    this.write(record.id, line);
  }

  private enter(session: SessionRef): Entered | null {
    const { id } = session;
    const named = session.transcriptPath ?? (id && this.format.find(this.files, this.agent.home, id));
    if (!id || !named) return this.enterPrevious(id);
    const file = basename(named);
    if (this.visited.has(file)) return this.visited.get(file) ?? null;
    this.visited.set(file, null);
    const path = locate(this.files, this.format, this.agent.home, named);
    const link = this.threads.linkOf(id);
    const known = link.record === null ? null : this.recordOf(link.record);
    const record = known?.conversations.has(file) ? known : this.begin(id, path ?? named, known);
    const conversation = record?.conversations.get(file);
    if (!record || !conversation) return null;
    if (path) this.catchUp(record, { ...conversation, path });
    this.visited.set(file, { record, file });
    return { record, file };
  }

  /** A session whose transcript has no name yet stands where the one before it ended. */
  private enterPrevious(id: string | null): Entered | null {
    const { previous } = this.threads.linkOf(id);
    return previous?.transcriptPath ? this.enter(previous) : null;
  }

  /** Notes a transcript in the record of the conversation that it goes on from, or else in a new one. */
  private begin(id: string, path: string, known: ThreadRecord | null): ThreadRecord | null {
    const link = this.threads.linkOf(id);
    const forked = this.startOfFork(id, path, link);
    const previous = !forked && link.previous && this.enter(link.previous);
    const hasRows = !rowsOf(this.files, this.format, path, 0, "lasting").next().done;
    const record = forked?.record ?? (previous ? previous.record : hasRows ? (known ?? this.recordOf(id)) : null);
    if (!record) return null;
    const base = forked
      ? forked.base
      : previous
        ? (positionIn(record, previous.file, link.by).path.at(-1)?.id ?? null)
        : null;
    this.add(record, { type: "conversation", file: basename(path), path, base, isFresh: Boolean(previous), from: 0 });
    if (this.mayKeep && link.record !== record.id)
      orElse(null, () => this.threads.save(id, { ...link, record: record.id }));
    return record;
  }

  private startOfFork(id: string, path: string, link: SessionLink): ForkStart | null {
    const origin = originOf(this.files, this.format, path, id);
    const isOurs = link.previous !== null;
    if (!origin || (origin === "unnamed" && isOurs)) return null;
    if (origin === "unnamed") {
      const turns = turnsIn(this.files, this.format, path);
      return sharedStart(this.possibleOrigins(undefined, turns), turns);
    }
    const { sessionId, fileId, bytes } = origin;
    const recordId = this.threads.linkOf(sessionId).record;
    const noted =
      recordId &&
      [...this.recordOf(recordId).conversations.values()].find(({ file }) => file.endsWith(`${fileId}.jsonl`));
    const entered = this.enter({
      id: sessionId,
      transcriptPath: noted ? noted.path : this.format.find(this.files, this.agent.home, fileId),
    });
    if (entered && bytes !== null)
      return { record: entered.record, base: entered.record.nodeBefore(entered.file, bytes) };
    const turns = turnsIn(this.files, this.format, path);
    // Rows that have no ids are taken at their word.
    if (turns.length === 0)
      return entered && { record: entered.record, base: entered.record.conversations.get(entered.file)?.base ?? null };
    // Rows name the first session of the process that wrote them, which need not be the one that was copied.
    return sharedStart(isOurs ? [entered?.record] : this.possibleOrigins(entered?.record, turns), turns);
  }

  /** The cheapest first. */
  private *possibleOrigins(named: ThreadRecord | undefined, turns: readonly string[]): Generator<ThreadRecord> {
    if (named) {
      yield named;
      // A turn that was cut off may not have been read yet.
      for (const one of [...named.conversations.values()]) if (this.files.stat(one.path)) this.catchUp(named, one);
      yield named;
    }
    for (const id of this.threads.recordIds()) {
      const bytes = orElse(null, () => this.files.read(this.threads.recordPathOf(id)));
      if (turns.slice(0, TURNS_SOUGHT).some((turn) => bytes?.includes(`"id":"${turn}"`))) yield this.recordOf(id);
    }
  }

  private catchUp(record: ThreadRecord, conversation: Conversation): void {
    if (conversation.path !== record.conversations.get(conversation.file)?.path) this.add(record, conversation);
    const keepPictures = (pictures: readonly Picture[]): string[] =>
      this.mayKeep ? orElse([], () => this.keepPictures(record, pictures)) : [];
    for (const line of takeIn({ files: this.files, format: this.format, record, keepPictures }, conversation))
      this.add(record, line);
  }

  /** The file that a picture was pasted from is often a temporary one. */
  private keepPictures({ id }: ThreadRecord, pictures: readonly Picture[]): string[] {
    const folder = this.threads.picturesFolderOf(id);
    const paths = pictures.slice(0, PICTURES_KEPT).map(({ mediaType, base64 }) => {
      const path = join(
        folder,
        `${shortHash(base64)}-${base64.length}.${/\/(png|jpeg|gif|webp)$/.exec(mediaType)?.[1] ?? "png"}`,
      );
      this.files.replace(path, Buffer.from(base64, "base64"));
      return path;
    });
    const timeOf = (path: string): number => this.files.stat(path)?.changedAt ?? 0;
    const others = this.files
      .list(folder)
      .map((name) => join(folder, name))
      .filter((path) => !paths.includes(path));
    for (const path of others.sort((one, other) => timeOf(other) - timeOf(one)).slice(PICTURES_KEPT - paths.length))
      this.files.remove(path);
    return paths;
  }

  private recordOf(id: string): ThreadRecord {
    const text = (): string | undefined =>
      orElse(undefined, () => this.files.read(this.threads.recordPathOf(id))?.toString());
    const record = this.records.get(id) ?? new ThreadRecord(id, text());
    this.records.set(id, record);
    return record;
  }

  /** On a full disk the handoff is still made, from what has been read. */
  private write(recordId: string, line: Line): void {
    if (this.mayKeep) orElse(null, () => this.files.append(this.threads.recordPathOf(recordId), textOf(line)));
  }

  /** Rows that another writer adds meanwhile are lost with their cursor, and so are read again. */
  private keepWithinLimit(record: ThreadRecord): void {
    const path = this.threads.recordPathOf(record.id);
    if (this.mayKeep && isDueToShrink(record, this.files.stat(path)?.size ?? 0))
      orElse(null, () => this.files.replace(path, shrunk(record)));
  }
}

/** In the first record that has one of a copy's turns. */
function sharedStart(records: Iterable<ThreadRecord | undefined>, turns: readonly string[]): ForkStart | null {
  for (const record of records) {
    const shared = record?.nodes.get(turns.find((turn) => record.nodes.has(turn)) ?? "");
    if (record && shared) return { record, base: shared.parent };
  }
  return null;
}
