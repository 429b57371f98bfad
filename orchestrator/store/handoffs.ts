import { basename } from "node:path";
import type { HandoffCounts } from "../../policies/handoff/additions.ts";
import { METHODS, type Method } from "../../policies/model/methods.ts";
import { VERSIONS } from "../platform/format-versions.ts";
import type { System } from "../platform/system.ts";
import { parseObject, shortHash } from "../platform/text.ts";
import { notesFolder } from "./notes.ts";

export interface Handoff {
  blocks: string[];
  held: HandoffCounts;
  /** In place the session goes on, and the conversation before it is this much of its transcript. */
  earlier?: { path: string; bytes: number } | undefined;
}

/** The whole text of each handoff, for the hooks that share it out, for an agent that got a part, and for looking back. */
export class Handoffs {
  constructor(private readonly system: System) {}

  /** `name` is the memo's archive path, or else anything that tells this handoff from others. */
  pathOf(name: string, method: Method | null): string {
    const stem = `${shortHash(name)}${shortHash(basename(name))}`;
    return `${notesFolder(this.system.environment)}/${stem}-${method ? METHODS[method].handoffName : "handoff"}.md`;
  }

  /** Of several writers the first wins, so all go on with what `load` gives. */
  saveOnce(path: string, handoff: Handoff): void {
    this.system.files.create(path, fileOf(handoff));
  }

  replace(path: string, handoff: Handoff): void {
    this.system.files.replace(path, fileOf(handoff));
  }

  load(path: string): Handoff | null {
    const text = this.system.files.read(path)?.toString() ?? "";
    const bodyEnd = text.lastIndexOf("\n\n<!-- ");
    const { version, lengths, ...facts } = parseObject(text.slice(bodyEnd + "\n\n<!-- ".length, -" -->\n".length));
    if (version !== VERSIONS.handoff || !Array.isArray(lengths)) return null;
    let start = 0;
    const blocks = lengths.map((length: number) => {
      start += length + 2;
      return text.slice(start - length - 2, start - 2);
    });
    return { ...(facts as Omit<Handoff, "blocks">), blocks };
  }
}

/** It reads as it is. A closing comment has the counts, and where the paragraphs end. */
function fileOf({ blocks, ...facts }: Handoff): string {
  const index = { version: VERSIONS.handoff, ...facts, lengths: blocks.map(({ length }) => length) };
  return `${blocks.join("\n\n")}\n\n<!-- ${JSON.stringify(index)} -->\n`;
}
