import { basename } from "node:path";
import { counted, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import { localTime } from "../platform/time.ts";
import type { LogEvent } from "../store/logs.ts";
import { pad, truncate, widthOf, withTilde, wrap } from "./columns.ts";
import { columnsFor, NARROW_COLUMNS } from "./live-columns.ts";
import type { Paint, Tone } from "./paint.ts";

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

export interface Size {
  columns: number;
  rows: number;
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
  const top = [line(summaryOf(frame), "bold"), ...frame.warnings.slice(0, 3).map((text) => line(text, "yellow")), ""];
  const eventsLeast = Math.min(frame.events.length, Math.floor(size.rows / 5));
  const picked = frame.picked ?? null;
  const hint = picked === null ? "↓ picks an agent · q quits" : width < 70 ? KEYS_IN_BRIEF : KEYS;
  const message = frame.message ? wrap(frame.message, width).slice(0, Math.min(3, size.rows)) : [];
  const page = Math.max(1, size.rows - top.length - eventsLeast - 2 - Math.max(1, message.length));
  const wanted = picked === null ? frame.scroll : Math.min(picked, Math.max(frame.scroll, picked - page + 1));
  const scroll = Math.max(0, Math.min(wanted, frame.rows.length - page));
  const shown = frame.rows.slice(scroll, scroll + page);
  const table =
    shown.length > 0
      ? agentLines(shown, (picked ?? -1) - scroll, width, frame.home, paint)
      : [line("No agents are running.", "dim")];
  const eventRoom = Math.max(0, size.rows - top.length - table.length - 2);
  const events = frame.events.slice(Math.max(0, frame.events.length - eventRoom));
  const body = [...top, ...table, "", ...events.map((event) => line(eventLine(event, frame.home), toneOf(event)))];
  const position =
    shown.length < frame.rows.length ? `${scroll + 1}-${scroll + shown.length} of ${frame.rows.length} · ` : "";
  const hasRoom = widthOf(position + hint) <= width;
  const foot =
    message.length > 0 ? message.map((text) => line(text, "yellow")) : [line(hasRoom ? position + hint : hint, "dim")];
  const lines = Array.from({ length: size.rows - foot.length }, (_, index) => body[index] ?? "");
  return { lines: [...lines, ...foot], scroll, page };
}

/** A text that fills the screen, in place of the table. */
export function renderPage(
  text: string,
  wanted: number,
  size: Size,
  paint: Paint,
): { lines: string[]; scroll: number; page: number } {
  const width = Math.max(1, size.columns - 1);
  const all = text.split("\n").flatMap((line) => wrap(line, width));
  const page = size.rows - 1;
  const scroll = Math.max(0, Math.min(wanted, all.length - page));
  const lines = Array.from({ length: page }, (_, index) => truncate(all[scroll + index] ?? "", width));
  const hint = `${all.length > page ? "↑↓ scroll · " : ""}q goes back`;
  return { lines: [...lines, paint(truncate(hint, width), "dim")], scroll, page };
}

function summaryOf({ rows, notes }: Frame): string {
  const stuck = rows.filter((row) => row.needsPerson).length;
  const need = stuck > 0 ? [`${stuck} need${stuck === 1 ? "s" : ""} you`] : [];
  return ["herd-resume", counted(rows.length, "agent"), ...need, ...notes].join(" · ");
}

function agentLines(rows: readonly AgentRow[], picked: number, width: number, home: string, paint: Paint): string[] {
  const gap = width >= 110 ? "  " : " ";
  let room = width;
  const columns = columnsFor(width + 1, home).flatMap((column) => {
    if (column.isUsed && !rows.some(column.isUsed)) return [];
    const widest = Math.max(column.least, ...rows.map((row) => widthOf(oneLine(column.text(row)))));
    const cells = Math.min(widest, column.most, room - gap.length);
    room -= cells + gap.length;
    return cells > 0 ? [{ ...column, cells }] : [];
  });
  const cell = (text: string, { cells, side, heading }: (typeof columns)[number]): string =>
    pad(truncate(oneLine(text), cells, heading === "PROJECT" ? "start" : "end"), cells, side);
  const heading = [...columns.map((column) => cell(column.heading, column)), truncate("REASON", room)].join(gap);
  return [
    paint(heading, "dim"),
    ...rows.map((row, index) =>
      [
        ...columns.map((column, place) =>
          index === picked && place === 0
            ? paint(cell(column.text(row).replace(/^(.) /, "$1>"), column), "inverse")
            : paint(cell(column.text(row), column), column.tone?.(row) ?? null),
        ),
        paint(
          truncate(oneLine(row.reason ?? (width + 1 < NARROW_COLUMNS ? row.state : "")), room),
          row.needsPerson ? "red" : null,
        ),
      ].join(gap),
    ),
  ];
}

function eventLine(event: LogEvent, home: string): string {
  const who = event.kind ? `${paneName(event)} ${event.name ?? basename(withTilde(event.project ?? "", home))}: ` : "";
  return `${localTime(event.at).slice(11)} ${event.type === "alert" ? "ALERT " : ""}${who}${event.message}`;
}

function toneOf({ type }: LogEvent): Tone {
  return type === "alert" || type === "error" ? "red" : type === "rotation" || type === "recovery" ? "green" : "dim";
}
