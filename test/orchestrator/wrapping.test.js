import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { prose, wrap } from "../../orchestrator/views/columns.ts";
import { readable } from "../../orchestrator/views/look-back.ts";

test("wrapped text fits, and loses nothing", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "word", " ", "`", "/", "日", "🙂", "e\u0301"),
    maxLength: 120,
    size: "max",
  });
  const holds = (line, columns) => {
    expect(wrap(line, columns).filter((row) => stringWidth(row) > columns)).toEqual([]);
    for (const rows of [wrap(line, columns), prose(line, columns)])
      expect(rows.join("").replaceAll(" ", "")).toBe(line.replaceAll(" ", ""));
  };
  fc.assert(fc.property(text, fc.integer({ min: 10, max: 80 }), holds), { seed: 3, numRuns: 80 });
});

test("a command and a path stay whole, so that they can be copied", () => {
  const path = "/home/me/.config/herd-resume/a-long-name/config.toml";
  expect(prose(`It is held. Run \`herd-resume unpause --all\`, or edit ${path} now.`, 40)).toEqual([
    "It is held. Run",
    "  `herd-resume unpause --all`, or edit",
    `  ${path}`,
    "  now.",
  ]);
});

test("a memo is broken between words, but not inside a fence", () => {
  const line = "one two three four five six";
  expect(readable([line, "```", line, "```", line].join("\n"), 20).split("\n")).toEqual(
    [["one two three four", "  five six"], "```", line, "```", ["one two three four", "  five six"]].flat(),
  );
});
