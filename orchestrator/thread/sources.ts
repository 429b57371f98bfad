import { basename, join } from "node:path";
import type { Entry } from "../../policies/handoff/entries.ts";
import { isOurPrompt } from "../../policies/handoff/requests.ts";
import type { Files } from "../platform/system.ts";
import { parseObject, timeIn } from "../platform/text.ts";
import type { Standing } from "./position.ts";
import type { Node } from "./record.ts";
import { conversationsOf, handleOf, locate, type Thread } from "./thread.ts";

/** Something that was said or shown in a thread. */
export interface Passage {
  at: number | null;
  speaker: "user" | "agent" | "tool call" | "tool output" | "memo" | "system";
  text: string;
  /** Given to recall, it shows more. */
  handle: string;
  /** A rewind has taken it out of the conversation. */
  takenBack: boolean;
  /** The channel that a person's message came through. */
  source?: string | undefined;
  pictures?: string[] | undefined;
}

export interface Memo {
  path: string;
  at: number;
  text: string;
}

/** A file to search: a transcript, or an output that was too long for one. */
export interface Source {
  path: string;
  from: number;
  isTranscript: boolean;
}

/** How each answer of recall begins, so that it is not found again. */
export const RECALL_MARK = "Recalled from ";

/** All that can be recalled of one agent's conversation. */
export class Sources {
  /** Oldest first. */
  readonly files: Source[] = [];
  /** The memos, and what the record has of transcripts that are gone. */
  readonly kept: Passage[] = [];
  private readonly nodesByFile = new Map<string, Node[]>();

  /** `olderMemos`: those that the record may lack. */
  constructor(
    files: Files,
    readonly thread: Thread,
    olderMemos: readonly Memo[],
  ) {
    const { record, format, home } = thread;
    const conversations = conversationsOf(thread);
    for (const { file } of conversations) this.nodesByFile.set(file, []);
    for (const node of record.nodes.values()) this.nodesByFile.get(node.file)?.push(node);
    for (const { file, path: lastSeen, from } of conversations) {
      const path = locate(files, format, home, lastSeen);
      // What is in the folder cannot be told by when it was written, so after an erasure none of it is read.
      const folder = path && from === 0 && format.sideFolderOf?.(path);
      if (path) this.files.push({ path, from, isTranscript: true });
      else
        for (const node of this.nodesByFile.get(file) ?? [])
          this.kept.push(...this.passagesOf(node.entries, node, node.at, handleOf(file, node.offset)));
      for (const name of folder ? files.list(folder).filter((one) => /\.(?:txt|json|log)$/.test(one)) : [])
        this.files.push({ path: join(folder || "", name), from: 0, isTranscript: false });
    }
    const handed = [...record.handoffs.values()].flatMap(({ node, at, memo }) =>
      memo?.text ? { ...memo, at, node } : [],
    );
    const memos = new Map(
      [...olderMemos.map((memo) => ({ ...memo, node: null })), ...handed].map((memo) => [memo.path, memo]),
    );
    for (const { path, at, text, node } of memos.values()) {
      const standing = this.standingOf(record.nodes.get(node ?? ""));
      if (standing !== "other")
        this.kept.push({ at, speaker: "memo", text, handle: handleOf(path, 0), takenBack: standing === "taken-back" });
    }
  }

  passagesIn({ path, isTranscript }: Source, offset: number, line: string): Passage[] {
    const handle = handleOf(path, offset);
    if (!isTranscript) return [{ at: null, speaker: "tool output", text: line, handle, takenBack: false }];
    const { format, record } = this.thread;
    const row = parseObject(line);
    const { id = "", parent, copyOf } = format.linkOf(row);
    if (copyOf !== undefined) return [];
    const own = record.nodes.get(id) ?? this.nodesByFile.get(basename(path))?.find((node) => node.offset === offset);
    const node =
      own ??
      record.nodes.get(record.placeOf(parent) ?? "") ??
      this.nodesByFile.get(basename(path))?.findLast((one) => one.offset <= offset);
    const pictures = own?.entries.flatMap((entry) => (entry.type === "prompt" && entry.picturePaths) || []);
    const entries = format
      .entriesIn(row)
      .map((entry) => (entry.type === "prompt" ? { ...entry, picturePaths: pictures } : entry));
    return this.passagesOf(entries, node, timeIn(row.timestamp), handle);
  }

  private standingOf(node: Node | undefined): Standing {
    return node ? this.thread.position.standingOf(node) : "live";
  }

  private passagesOf(entries: readonly Entry[], node: Node | undefined, at: number | null, handle: string): Passage[] {
    const standing = this.standingOf(node);
    return entries.flatMap((entry) => {
      const speaker = standing !== "other" && speakerOf(entry);
      if (!speaker || !("text" in entry) || (entry.text === "" && speaker !== "user")) return [];
      const text = entry.type === "call" ? `${entry.tool}: ${entry.text}` : entry.text;
      const { source, picturePaths = [] } = entry.type === "prompt" ? entry : { source: undefined };
      const more = { ...(source && { source }), ...(picturePaths.length > 0 && { pictures: picturePaths }) };
      return { at, speaker, text, handle, takenBack: standing === "taken-back", ...more };
    });
  }
}

function speakerOf(entry: Entry): Passage["speaker"] | null {
  switch (entry.type) {
    case "prompt":
      // An answer is also in its tool's output, and only the whole thread tells whether a person gave it.
      return entry.answers || isOurPrompt(entry.text) ? null : "user";
    case "say":
      return "agent";
    case "call":
      return entry.action.type === "recall" ? null : "tool call";
    case "ran":
    case "result":
      return entry.text.slice(0, 200).includes(RECALL_MARK) ? null : "tool output";
    default:
      return entry.type === "note" ? "system" : null;
  }
}
