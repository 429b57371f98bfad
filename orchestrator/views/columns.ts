import { oneLine } from "../../policies/format.ts";
import { paneName } from "../alerts/messages.ts";
import { type Named, nameOf, shortNameOf } from "../fleet/names.ts";

export interface Size {
  columns: number;
  rows: number;
}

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

/** One harmless line, broken between words into rows that all fit. The later rows are indented. */
export function wrap(text: string, columns: number, indent = 2): string[] {
  return breakLine(text, columns, indent, "split");
}

/** The same for printed text, where a path or an address that is too long stays whole, so that it can be copied. */
export function prose(text: string, columns: number, indent = 2): string[] {
  return breakLine(text, columns, indent, "keep");
}

export function wrapLines(text: string, columns: number): string {
  return text
    .split("\n")
    .flatMap((line) => prose(line, columns))
    .join("\n");
}

function breakLine(text: string, columns: number, indent: number, longWords: "split" | "keep"): string[] {
  const lines: string[] = [];
  let rest = oneLine(text);
  let isInCommand = false;
  // To measure all that is left for each row would make a long line take seconds.
  const startOf = (piece: string): string => piece.slice(0, columns * 8);
  while (widthOf(startOf(rest)) > columns && columns > indent + 4) {
    const fitting = Math.max(indent + 1, truncate(`${startOf(rest)}  `, columns + 1).length - 1);
    const first = Math.max(indent, rest.search(/\S/));
    const fitsNextRow = (piece: string | undefined): boolean => widthOf(startOf(piece ?? rest)) <= columns - indent;
    const space = rest.lastIndexOf(" ", fitting);
    const ticksBefore = (at: number): number => rest.slice(0, at).split("`").length - 1 + Number(isInCommand);
    const beforeCommand = ticksBefore(space) % 2 === 1 ? rest.lastIndexOf(" `", space) : -1;
    const word = /\S*/.exec(rest.slice(space + 1))?.[0] ?? "";
    const isKept = longWords === "keep" && word.includes("/");
    let end = fitting;
    if (beforeCommand > first && fitsNextRow(/^`[^`]*`\S*/.exec(rest.slice(beforeCommand + 1))?.[0]))
      end = beforeCommand;
    else if (space > first && (fitsNextRow(word) || isKept)) end = space;
    else if (isKept) end = space + 1 + word.length;
    if (end >= rest.length) break;
    isInCommand = ticksBefore(end) % 2 === 1;
    lines.push(rest.slice(0, end).trimEnd());
    rest = " ".repeat(indent) + rest.slice(end).trimStart();
  }
  return [...lines, rest];
}

/** The answer, then the details. Where those push it off the screen, it is said again at the end. */
export function answerFirst(answer: readonly string[], details: readonly string[], { columns, rows }: Size): string {
  const head = answer.flatMap((line) => prose(line, columns));
  const lines = [...head, "", ...details];
  return [...lines, ...(lines.length >= rows ? ["", ...head] : [])].join("\n");
}

/** As "billing (w1:p2)". It is the name that is cut, as the id tells two of one name apart. */
export function nameWithin(agent: Named, width: number): string {
  const room = width - widthOf(` (${paneName(agent)})`);
  return oneLine(nameOf({ ...agent, name: truncate(oneLine(shortNameOf(agent)), Math.max(2, room)) }));
}

export function withTilde(path: string, home: string): string {
  return `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}
