import type { IBuffer, IBufferCell } from "@xterm/headless";

/** The last rows of a screen as text and SGR, drawn as herdr does: each style starts with a reset, and ends with its row. */
export function captureOf(buffer: IBuffer, rowCount: number, columns: number): string {
  const cell = buffer.getNullCell();
  const rows: string[] = [];
  for (let y = Math.max(0, buffer.length - rowCount); y < buffer.length; y++) {
    const line = buffer.getLine(y);
    let [row, style, unwritten] = ["", "", ""];
    // After the window has shrunk, a row still holds the cells that no longer show.
    for (let x = 0; line && x < Math.min(line.length, columns); x++) {
      line.getCell(x, cell);
      if (cell.getChars() === "") {
        unwritten += " ".repeat(cell.getWidth());
        continue;
      }
      const next = styleOf(cell);
      row += `${unwritten}${next === style ? "" : `\x1b[0m${next}`}${cell.getChars()}`;
      [style, unwritten] = [next, ""];
    }
    rows.push(style ? `${row}\x1b[0m` : row);
  }
  return rows.slice(0, rows.findLastIndex(Boolean) + 1).join("\r\n");
}

function styleOf(cell: IBufferCell): string {
  if (cell.isAttributeDefault()) return "";
  const colour = (code: number, palette: boolean, rgb: boolean, value: number): string | false =>
    palette ? `${code};5;${value}` : rgb && `${code};2;${value >> 16};${(value >> 8) & 255};${value & 255}`;
  const codes = [
    cell.isBold() && "1",
    cell.isDim() && "2",
    cell.isItalic() && "3",
    cell.isInverse() && "7",
    cell.isUnderline() && "4",
    colour(38, cell.isFgPalette(), cell.isFgRGB(), cell.getFgColor()),
    colour(48, cell.isBgPalette(), cell.isBgRGB(), cell.getBgColor()),
  ];
  return codes.map((code) => (code ? `\x1b[${code}m` : "")).join("");
}
