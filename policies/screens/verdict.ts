import type { Row } from "../../pane-io/ansi.ts";
import type { Room } from "../../pane-io/host.ts";

export type ScreenState = "idle" | "working" | "trust-prompt" | "blocked" | "unknown";

export interface Verdict {
  state: ScreenState;
  /** What is typed, with a newline between rows: "" for an empty box, null for no box. */
  draft: string | null;
  safe: boolean;
  /** The id of the rule that decided. */
  rule: string;
  /** Something on screen that a reset would disturb or destroy, in words. */
  atRisk: string | null;
  /** What it says of a request that is being tried again. */
  retry?: string | undefined;
  /** How much text the box can show, where that is limited. */
  room?: Room;
}

export type ScreenRules = (rows: readonly Row[]) => Verdict;

export function verdict(state: ScreenState, rule: string, draft: string | null, atRisk: string | null = null): Verdict {
  return { state, draft, safe: state === "idle" && draft === "", rule, atRisk };
}

/** Whether the box holds this one-line text and nothing else, wrapping and trailing newlines aside. */
export function holdsOnly(draft: string, text: string): boolean {
  let rest = text;
  for (const row of draft.replace(/\n+$/, "").split("\n")) {
    if (row === "" || !rest.startsWith(row)) return false;
    // A wrap can swallow the space that it falls on.
    rest = rest.slice(row.length).replace(/^ /, "");
  }
  return rest === "";
}

/** Text that does not show whole cannot be read back. Wrapping at words leaves the end of each row unused. */
export function fitsIn(text: string, room: Room | undefined): boolean {
  const width = text.length + (text.match(/[^\x20-\u024f]/g)?.length ?? 0);
  return !room || width <= room.columns || width <= room.rows * room.columns * 0.75;
}
