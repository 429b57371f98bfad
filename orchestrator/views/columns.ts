import { oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import type { Subject } from "../store/logs.ts";

const WIDE_COLUMNS = 110;
let graphemes: Intl.Segmenter | undefined;

/** string-width is slow to load and to run, and most text needs none of it. */
export function widthOf(text: string): number {
  if (/^[ -~…→·█░─]*$/.test(text)) return text.length;
  return (require("string-width") as typeof import("string-width")).default(text);
}

/** Text cut to a width in terminal cells. `start` keeps the end, which says most of a path. */
export function truncate(text: string, width: number, cut: "start" | "end" = "end"): string {
  if (widthOf(text) <= width) return text;
  const near = cut === "end" ? text.slice(0, width * 8) : text.slice(-width * 8);
  graphemes ??= new Intl.Segmenter();
  const pieces = Array.from(graphemes.segment(near), ({ segment }) => segment);
  if (cut === "start") pieces.reverse();
  let room = width - 1;
  const kept = pieces.filter((piece) => {
    room -= widthOf(piece);
    return room >= 0;
  });
  if (width < 1) return "";
  return cut === "end" ? `${kept.join("")}…` : `…${kept.reverse().join("")}`;
}

export function pad(text: string, width: number, side: "left" | "right" = "left"): string {
  const gap = " ".repeat(Math.max(0, width - widthOf(text)));
  return side === "left" ? text + gap : gap + text;
}

/** Aligned plain text, with foreign text made harmless. A heading that ends in `>` aligns its column right. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [headings.map((heading) => heading.replace(/>$/, "")), ...rows.map((row) => row.map(oneLine))];
  const widths = headings.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, widthOf(line[column] ?? "")), 0),
  );
  const align = (cell: string, column: number): string =>
    pad(cell, widths[column] ?? 0, headings[column]?.endsWith(">") ? "right" : "left");
  return lines.map((line) => line.map(align).join("  ").trimEnd()).join("\n");
}

/** Null where the table would not fit a small screen. On a wide one a long last column may run over. */
export function tableWithin(columns: number, ...parts: Parameters<typeof table>): string | null {
  const text = table(...parts);
  return columns >= WIDE_COLUMNS || text.split("\n").every((line) => widthOf(line) <= columns) ? text : null;
}

/** One harmless line, broken between words. The later rows are indented. */
export function wrap(text: string, columns: number, indent = 2): string[] {
  const lines: string[] = [];
  let rest = oneLine(text);
  while (widthOf(rest) > columns && columns > indent + 4) {
    const head = truncate(rest, columns + 1).slice(0, -1);
    const space = `${head}${rest[head.length]}`.lastIndexOf(" ");
    const end = Math.max(indent + 1, space > head.length / 2 ? space : head.length);
    lines.push(rest.slice(0, end));
    rest = " ".repeat(indent) + rest.slice(end).trimStart();
  }
  return [...lines, rest];
}

export function wrapLines(text: string, columns: number): string {
  return text
    .split("\n")
    .flatMap((line) => wrap(line, columns))
    .join("\n");
}

/** An agent's name first, as a person knows it by that. */
export function nameOf(subject: Subject): string {
  return subject.name ? `${subject.name} (${paneName(subject)})` : paneName(subject);
}

export function withTilde(path: string, home: string): string {
  return `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}
