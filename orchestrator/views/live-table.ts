import { oneLine } from "../../policies/format.ts";
import { nameOf, shortNameOf } from "../fleet/names.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { localTime } from "../platform/time.ts";
import type { LogEvent } from "../store/logs.ts";
import { agentTable, countsOf } from "./agent-table.ts";
import { type Size, truncate, widthOf, wrap } from "./columns.ts";
import type { Paint, Tone } from "./paint.ts";

const NARROW_COLUMNS = 70;
const WARNING_LINES_MAX = 4;
const KEYS = "e explain · m memo · r rotate · s skip · p pause · q quits";
const KEYS_IN_BRIEF = "(e)xplain (m)emo (r)otate (s)kip (p)ause q";

export interface Frame {
  rows: readonly AgentRow[];
  events: readonly LogEvent[];
  /** What this process is doing, and whatever else concerns the whole fleet. */
  notes: readonly string[];
  /** Lines that stay in view until their cause is gone. */
  warnings: readonly string[];
  /** How many agents are scrolled past. */
  scroll: number;
  /** The row that keys act on, once a person has picked one. */
  picked?: number | null;
  /** What the last key did, or a question. It takes the place of the list of keys. */
  message?: string | null;
  home: string;
}

/** The lines of the live table, none wider than the terminal and no more than it has. */
export function renderLiveTable(
  frame: Frame,
  size: Size,
  paint: Paint,
): { lines: string[]; scroll: number; page: number } {
  // Writing to the last column makes some terminals wrap.
  const width = Math.max(1, size.columns - 1);
  const line = (text: string, tone: Tone | null): string => paint(truncate(oneLine(text), width), tone);
  const warnings = frame.warnings.flatMap((text) => wrap(text, width));
  // Where they cannot all be read in full, each is at least begun.
  const warned = warnings.length > WARNING_LINES_MAX ? frame.warnings.slice(0, WARNING_LINES_MAX) : warnings;
  const top = [line(summaryOf(frame, width), "bold"), ...warned.map((text) => line(text, "yellow")), ""];
  const eventsLeast = Math.min(frame.events.length, Math.floor(size.rows / 5));
  const picked = frame.picked ?? null;
  const hint = picked === null ? "↓ picks an agent · q quits" : width < NARROW_COLUMNS ? KEYS_IN_BRIEF : KEYS;
  const message = frame.message ? wrap(frame.message, width).slice(0, Math.min(5, size.rows)) : [];
  const room = Math.max(1, size.rows - top.length - eventsLeast - 2 - Math.max(1, message.length));
  const agents = agentTable(frame.rows, { width, home: frame.home, isLive: true, paint });
  const linesAt = (index: number): string[] => agents.linesOf(frame.rows[index] as AgentRow, index === picked);
  /** How many agents fit, counted from one of them down or up. */
  const fitting = (from: number, step: 1 | -1): number => {
    let count = 0;
    for (let index = from, used = 0; frame.rows[index]; index += step, count++) {
      used += linesAt(index).length;
      if (used > room && count > 0) break;
    }
    return count;
  };
  const topAbove = (last: number): number => last + 1 - fitting(last, -1);
  const wanted = picked === null ? frame.scroll : Math.min(picked, Math.max(frame.scroll, topAbove(picked)));
  const scroll = Math.max(0, Math.min(wanted, topAbove(frame.rows.length - 1)));
  const page = fitting(scroll, 1);
  const shown = Array.from({ length: page }, (_, index) => linesAt(scroll + index));
  const table = page > 0 ? [agents.heading, ...shown.flat()] : [line("No agents are running.", "dim")];
  const eventRoom = Math.max(0, size.rows - top.length - table.length - 1 - Math.max(1, message.length));
  const events = frame.events.slice(Math.max(0, frame.events.length - eventRoom));
  const body = [...top, ...table, "", ...events.map((event) => line(eventLine(event, width), toneOf(event)))];
  const position =
    shown.length < frame.rows.length ? `${scroll + 1}-${scroll + shown.length} of ${frame.rows.length} · ` : "";
  const hasRoom = widthOf(position + hint) <= width;
  const foot =
    message.length > 0 ? message.map((text) => line(text, "yellow")) : [line(hasRoom ? position + hint : hint, "dim")];
  const lines = Array.from({ length: size.rows - foot.length }, (_, index) => body[index] ?? "");
  return { lines: [...lines, ...foot], scroll, page: Math.max(1, page) };
}

export interface Page {
  text: string;
  scroll: number;
  /** Those that it has beyond scrolling and going back. */
  keys?: readonly string[];
}

/** A text that fills the screen, in place of the table. */
export function renderPage(
  { text, scroll: wanted, keys = [] }: Page,
  size: Size,
  paint: Paint,
): { lines: string[]; scroll: number; page: number } {
  const width = Math.max(1, size.columns - 1);
  const all = text.split("\n").flatMap((line) => wrap(line, width));
  const page = size.rows - 1;
  const scroll = Math.max(0, Math.min(wanted, all.length - page));
  const lines = Array.from({ length: page }, (_, index) => truncate(all[scroll + index] ?? "", width));
  const hint = [...(all.length > page ? ["↑↓ scroll"] : []), ...keys, "q goes back"].join(" · ");
  return { lines: [...lines, paint(truncate(hint, width), "dim")], scroll, page };
}

/** What does not fit is left out whole, and the program's name first of all. */
function summaryOf({ rows, notes }: Frame, width: number): string {
  const parts = [...(width < NARROW_COLUMNS ? [] : ["herd-resume"]), ...countsOf(rows), ...notes];
  while (parts.length > 1 && widthOf(parts.join(" · ")) > width) parts.pop();
  return parts.join(" · ");
}

function eventLine(event: LogEvent, width: number): string {
  const isNarrow = width < NARROW_COLUMNS;
  const subject = { host: null, pane: null, name: null, ...event };
  const who = isNarrow ? truncate(oneLine(shortNameOf(subject)), 14) : nameOf(subject);
  const time = localTime(event.at).slice(11, isNarrow ? 16 : undefined);
  return `${time} ${event.type === "alert" ? "ALERT " : ""}${event.kind ? `${who}: ` : ""}${event.message}`;
}

function toneOf({ type }: LogEvent): Tone {
  return type === "alert" || type === "error" ? "red" : type === "rotation" || type === "recovery" ? "green" : "dim";
}
