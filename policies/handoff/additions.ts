import { clip } from "../format.ts";
import type { Settings } from "../model/settings.ts";
import type { Entry } from "./entries.ts";
import { largest } from "./largest.ts";
import { ledgerOf } from "./ledger/ledger.ts";
import { type NotesSource, notesOf } from "./notes.ts";
import { openNowOf } from "./open-now.ts";
import { PROMPTS } from "./prompts.ts";
import { type Request, requestsIn } from "./requests.ts";
import type { CommandResult } from "./results/results.ts";
import { Secrets } from "./secrets.ts";
import { OPEN_REQUEST_SIZE_MAX, type OpenRoom, wordsOf } from "./words.ts";

const LEDGER_SIZE_MAX = 4600;
const NOTES_SIZE_MAX = 6000;
const ANY_ROOM: OpenRoom = { size: OPEN_REQUEST_SIZE_MAX + 2000, sizeOf: (text) => text.length };

/** The parts of a handoff that code makes, in their order. Each is a list of paragraphs. */
export interface Additions {
  open: string[];
  words: string[];
  results: string[];
  rest: string[];
  held: HandoffCounts;
  /** The same as data, with nothing left out for room. */
  facts: { requests: Request[]; results: CommandResult[] };
}

/** How much of each a handoff holds. */
export interface HandoffCounts {
  prompts: number;
  clippedPrompts: number;
  files: number;
  commands: number;
}

export function additionsOf(
  entries: readonly Entry[],
  source: NotesSource,
  settings: Settings,
  openRoom = ANY_ROOM,
): Additions {
  const prompts = PROMPTS[settings.language];
  const { folder } = source;
  const secrets = new Secrets();
  const requests = requestsIn(entries, settings.resumePrompt);
  const words = wordsOf(requests, openRoom, prompts);
  const { resultBlocks, itemBlocks, results, files, commands } = ledgerOf(entries, {
    room: LEDGER_SIZE_MAX,
    folder,
    secrets,
    prompts,
  });
  return {
    open: openNowOf(entries, { requests, shown: words.open, folder, secrets }, prompts),
    words: words.earlier,
    results: resultBlocks,
    rest: [
      ...fitted(notesOf(source, secrets, prompts)),
      ...itemBlocks,
      ...(entries.length > 0 ? [prompts.recall] : []),
    ],
    held: { prompts: words.whole, clippedPrompts: words.clipped, files, commands },
    facts: { requests, results },
  };
}

/** The memo stands between what is open and what is past. */
export function blocksOf({ open, words, results, rest }: Additions, memo: readonly string[] = []): string[] {
  return [...open, ...memo, ...words, ...results, ...rest];
}

/** The longest notes are clipped first. */
function fitted(notes: readonly string[]): string[] {
  const longest = notes.reduce((most, note) => Math.max(most, note.length), 0);
  const clipped = (length: number): string[] => notes.map((note) => clip(note, length));
  return clipped(largest(longest, (length) => clipped(length).join("\n\n").length <= NOTES_SIZE_MAX));
}
