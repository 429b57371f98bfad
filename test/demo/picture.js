import { readAnsi } from "../../pane-io/ansi.ts";
import { escapeXml } from "../../policies/format.ts";

const CELL = { width: 8.4, height: 19 };
const COLOURS = { 1: "#ff7b72", 2: "#7ee787", 3: "#e3b341", 6: "#79c0ff" };

/** A screen capture as an SVG. Each word is placed on its own, so that any font keeps the columns. */
export function pictureOf(capture, columns) {
  const rows = readAnsi(capture);
  const words = rows.flatMap((row, y) =>
    [...row.text.matchAll(/█+|░+|[^\s█░]+/g)].map(({ 0: word, index }) => {
      const { foreground, dim, bold } = row.cells()[index];
      const place = `x="${((index + 1) * CELL.width).toFixed(1)}" y="${(y + 1.2) * CELL.height}" textLength="${(word.length * CELL.width).toFixed(1)}"`;
      return `<text ${place} fill="${COLOURS[foreground] ?? (dim ? "#8b949e" : "#e6edf3")}"${bold ? ' font-weight="bold"' : ""}>${escapeXml(word)}</text>`;
    }),
  );
  const size = `${Math.round((columns + 1) * CELL.width)} ${(rows.length + 1) * CELL.height}`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size}" font-family="monospace" font-size="14">\n<rect width="100%" height="100%" rx="6" fill="#0d1117"/>\n${words.join("\n")}\n</svg>\n`;
}
