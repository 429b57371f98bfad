import { basename } from "node:path";
import { counted, oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { AgentRow } from "../fleet/rows.ts";
import type { LogEvent } from "../store/logs.ts";
import { localTime } from "../system/time.ts";
import { pad, truncate, widthOf, withTilde } from "./columns.ts";
import { columnsFor } from "./live-columns.ts";
import type { Paint, Tone } from "./paint.ts";

export interface Frame {
  rows: readonly AgentRow[];
  events: readonly LogEvent[];
  /** What this process is doing, and whatever else concerns the whole fleet. */
  notes: readonly string[];
  /** Lines that stay in view until their cause is gone. */
  warnings: readonly string[];
  /** How many agents are scrolled past. */
  scroll: number;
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
  const page = Math.max(1, size.rows - top.length - eventsLeast - 3);
  const scroll = Math.max(0, Math.min(frame.scroll, frame.rows.length - page));
  const shown = frame.rows.slice(scroll, scroll + page);
  const table =
    shown.length > 0 ? agentLines(shown, width, frame.home, paint) : [line("No agents are running.", "dim")];
  const eventRoom = Math.max(0, size.rows - top.length - table.length - 2);
  const events = frame.events.slice(Math.max(0, frame.events.length - eventRoom));
  const body = [...top, ...table, "", ...events.map((event) => line(eventLine(event, frame.home), toneOf(event)))];
  const position =
    shown.length < frame.rows.length
      ? `${scroll + 1}-${scroll + shown.length} of ${frame.rows.length} · arrows scroll · `
      : "";
  const lines = Array.from({ length: size.rows - 1 }, (_, index) => body[index] ?? "");
  return { lines: [...lines, line(`${position}q quits`, "dim")], scroll, page };
}

function summaryOf({ rows, notes }: Frame): string {
  const stuck = rows.filter((row) => row.needsPerson).length;
  const need = stuck > 0 ? [`${stuck} need${stuck === 1 ? "s" : ""} you`] : [];
  return ["herd-resume", counted(rows.length, "agent"), ...need, ...notes].join(" · ");
}

function agentLines(rows: readonly AgentRow[], width: number, home: string, paint: Paint): string[] {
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
    ...rows.map((row) =>
      [
        ...columns.map((column) => paint(cell(column.text(row), column), column.tone?.(row) ?? null)),
        paint(truncate(oneLine(row.reason ?? ""), room), row.needsPerson ? "red" : null),
      ].join(gap),
    ),
  ];
}

function eventLine(event: LogEvent, home: string): string {
  const who = event.kind ? `${paneName(event)} ${event.name ?? basename(withTilde(event.project ?? "", home))}: ` : "";
  return `${localTime(event.at).slice(11)} ${event.type === "alert" ? "ALERT " : ""}${who}${event.message}`;
}

function toneOf({ type }: LogEvent): Tone {
  return type === "alert" || type === "error" ? "red" : type === "rotation" ? "green" : "dim";
}
