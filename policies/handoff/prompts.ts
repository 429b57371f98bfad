import type { Language } from "../model/settings.ts";
import { ENGLISH } from "./prompts-en.ts";
import { JAPANESE } from "./prompts-ja.ts";

/** Everything that a model is told. It is worded as fact, since text that poses as a system command is distrusted. */
export interface Prompts {
  resume: string;
  /** For a box that cannot show that. The prompt hook adds the rest. */
  shortResume: string;
  /** Ends the resume prompt where no hook has handed the memo over. */
  typedPointer(path: string): string;
  /** Typed by the supervisor, and expanded into the ask by the prompt hook. */
  typedAsk: string;
  /** These start stopped work again. Each is one line, as it may be typed. */
  goOn: { afterError: string; afterStop: string; afterExit: string };
  situation(tokens: string): string;
  wrapUp: string;
  /** Takes that back. */
  calledOff: string;
  checkpoint(action: string): string;
  /** `hasLedger`: code carries the facts, so the memo need not. */
  ask(hasLedger: boolean): string;
  shorten(size: number, limit: number): string;
  reminder(tokens: string, threshold: string, room: string | null): string;
  memoHeading(part: string, path: string): string;
  stale: string;
  promptsAfter: string;
  pathOnly(path: string): string;
  pointer(path: string): string;
  /** Goes with the `/goal` that is typed in place of the resume prompt. */
  goalResume(path: string): string;
  cut(path: string): string;
  /** In place. The first line of `swapped` is all that the pane shows. */
  checkpointFirst(action: string): string;
  forked: string;
  swapped(tokens: string, path: string): string;
  /** The same, where the handoff begins a new session. */
  moved(tokens: string, path: string): string;
  tail: Record<"heading" | "assistant" | "call" | "result" | "user", string>;
  loaded: Record<"heading" | "planMode" | "notShown", string> &
    Record<"plan" | "instructions" | "skill", (path: string) => string>;
  /** Goes in after the agent's own compaction, where there is no memo. */
  afterCompaction(part: string, path: string): string;
  open: Record<"heading" | "requests" | "answerBefore" | "lastSaid" | "lastSteps" | "noResult" | "error", string> & {
    /** Nothing is open, and this became of the request with that number. */
    none: Record<"answered" | "interrupted", (number: number) => string>;
    question(text: string): string;
  };
  memo: string;
  words: {
    heading: string;
    states: Record<"open" | "interrupted", string>;
    through(channel: string): string;
    answering(question: string): string;
    clipped(handle: string): string;
    pictures(paths: string, handle: string): string;
    omitted(count: number): string;
  };
  results: {
    heading: string;
    outcomes: Record<"passed" | "failed" | "unknown", string>;
    stale: string;
    others: string;
    inFolder(folder: string): string;
    runs(count: number): string;
  };
  ledger: Record<"heading" | "changed" | "read" | "named" | "commits" | "otherCommits" | "links", string>;
  recall: string;
  notes: Record<
    | "heading"
    | "goal"
    | "todo"
    | "earlierTodo"
    | "plan"
    | "folder"
    | "git"
    | "tasks"
    | "doneTodo"
    | "branch"
    | "endedTasks"
    | "jobs"
    | "session"
    | "answer",
    string
  >;
}

export const PROMPTS: Readonly<Record<Language, Prompts>> = { en: ENGLISH, ja: JAPANESE };
