import type { Settings } from "../agent/settings.ts";
import { clip } from "../format.ts";
import type { Placed } from "./branch.ts";
import { largest } from "./largest.ts";
import { ledgerOf } from "./ledger/ledger.ts";
import { type NotesSource, notesOf } from "./notes.ts";
import { PROMPTS } from "./prompts.ts";
import { personsPrompts, wordsOf } from "./words.ts";

export const ADDITIONS_SIZE_MAX = 24_000;
const LEDGER_SIZE_MAX = 9000;
/** What the person's words leave of the whole, less a short ledger. */
const NOTES_SIZE_MAX = 6000;

/** The parts of a handoff that code makes. Each is a list of paragraphs. */
export interface Additions {
  notes: string[];
  words: string[];
  ledger: string[];
  held: Held;
}

/** How much of each a handoff holds. */
export interface Held {
  prompts: number;
  clippedPrompts: number;
  files: number;
  commands: number;
}

export function additionsOf(entries: readonly Placed[], source: NotesSource, settings: Settings): Additions {
  const prompts = PROMPTS[settings.language];
  const notes = fitted(notesOf(source, prompts));
  const said = personsPrompts(entries, settings.resumePrompt);
  const words = wordsOf(said, prompts);
  const recall = entries.length > 0 ? [prompts.recall] : [];
  const beside = [...notes, ...words.blocks, ...recall].join("\n\n");
  const room = Math.min(LEDGER_SIZE_MAX, ADDITIONS_SIZE_MAX - beside.length - 4);
  const { blocks, files, commands } = ledgerOf(entries, { room, beside, folder: source.folder, prompts });
  const held = { prompts: words.whole, clippedPrompts: words.clipped, files, commands };
  return { notes, words: words.blocks, ledger: [...blocks, ...recall], held };
}

export function blocksOf({ notes, words, ledger }: Additions): string[] {
  return [...notes, ...words, ...ledger];
}

/** The longest notes are clipped first. */
function fitted(notes: readonly string[]): string[] {
  const longest = notes.reduce((most, note) => Math.max(most, note.length), 0);
  const clipped = (length: number): string[] => notes.map((note) => clip(note, length));
  return clipped(largest(longest, (length) => clipped(length).join("\n\n").length <= NOTES_SIZE_MAX));
}
