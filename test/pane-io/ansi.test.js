import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readAnsi, SCREEN_CHARACTERS_MAX } from "../../pane-io/ansi.ts";

const byte = fc.integer({ min: 0, max: 255 });
const layer = fc.constantFrom(38, 48, 58);
const parameter = fc.oneof(
  fc.constantFrom("", 0, 1, 2, 3, 4, "4:3", 7, 9, 22, 27, 31, 37, 39, 42, 49, 90, 97, 107).map(String),
  fc.tuple(layer, fc.constantFrom(";", ":"), byte).map(([code, gap, index]) => [code, 5, index].join(gap)),
  fc.tuple(layer, byte, byte, byte).map(([code, ...rgb]) => [code, 2, ...rgb].join(";")),
  fc.tuple(layer, byte, byte, byte).map(([code, ...rgb]) => [code, 2, "", ...rgb].join(":")),
);
const piece = fc.oneof(
  fc.array(parameter, { maxLength: 4 }).map((list) => `\x1b[${list.join(";")}m`),
  fc.constantFrom("a", "m", "[2m", " ", "\u00a0", "❯", "─", "日本", "𠮷", "\r\n"),
  fc.constantFrom("\x1b]8;;https://example.com/a;b\x1b\\", "\x1b]0;title\x07", "\x1b[?25l"),
);

async function drawnByXterm(capture) {
  const terminal = new xterm.Terminal({ cols: 200, rows: 50, allowProposedApi: true });
  await new Promise((resolve) => terminal.write(capture, resolve));
  const rows = capture.split("\r\n").map((_, y) => {
    const line = terminal.buffer.active.getLine(y);
    const cells = Array.from({ length: line.length }, (_, x) => line.getCell(x)).filter((cell) => cell.getChars());
    return cells.map((cell) => {
      const colour = cell.getFgColor();
      const rgb = [colour >> 16, (colour >> 8) & 255, colour & 255];
      return {
        text: cell.getChars(),
        bold: Boolean(cell.isBold()),
        dim: Boolean(cell.isDim()),
        inverse: Boolean(cell.isInverse()),
        foreground: cell.isFgRGB() ? rgb : cell.isFgPalette() ? colour : null,
      };
    });
  });
  terminal.dispose();
  return rows;
}

test("reads text and style as xterm draws them", async () => {
  const agrees = fc.asyncProperty(fc.array(piece, { maxLength: 40, size: "max" }), async (pieces) => {
    const capture = pieces.join("");
    expect(readAnsi(capture).map((row) => row.cells())).toEqual(await drawnByXterm(capture));
  });
  await fc.assert(agrees, { seed: 1, numRuns: 400 });
});

test("any bytes give rows with no control character, whose cells spell their text", () => {
  const junk = fc.oneof(
    piece,
    fc.string({ unit: "binary" }),
    fc.constantFrom("\x1b", "\x1b[", "\x9b", "\x1b]", "\x07"),
  );
  const holds = fc.property(fc.array(junk, { maxLength: 30 }), (pieces) => {
    for (const row of readAnsi(pieces.join(""))) {
      expect(row.text).not.toMatch(/[^\P{Cc}\t]/u);
      expect(
        row
          .cells()
          .map((cell) => cell.text)
          .join(""),
      ).toBe(row.text);
    }
  });
  fc.assert(holds, { seed: 2, numRuns: 2000 });
});

test("refuses a screen past the limit", () => {
  expect(() => readAnsi("x".repeat(SCREEN_CHARACTERS_MAX + 1))).toThrow(/limit/);
});
