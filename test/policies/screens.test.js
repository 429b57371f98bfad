import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classify } from "../../orchestrator/supervisor/decide.ts";
import { holdsOnly } from "../../policies/screens/verdict.ts";
import { fixture } from "../support/sandbox.js";

const FOLDERS = { "claude-screens": "claude", "herdr-screens": "claude", "codex-screens": "codex" };
const screens = Object.entries(FOLDERS).flatMap(([folder, kind]) =>
  JSON.parse(readFileSync(fixture(folder, "labels.json"), "utf8")).map((label) => ({
    ...label,
    kind,
    name: `${folder}/${label.file}`,
    capture: readFileSync(fixture(folder, label.file), "utf8"),
  })),
);
const isEmptyAndIdle = (screen) => screen.state === "idle" && screen.draft === "";

describe("captured screens", () => {
  test.each(screens.filter((screen) => !isEmptyAndIdle(screen)))("$name is not safe", ({ kind, capture }) => {
    expect(classify(kind, capture).safe).toBe(false);
  });

  test.each(screens.filter((screen) => isEmptyAndIdle(screen) && !screen.ambiguous))("$name is safe", (screen) => {
    expect(classify(screen.kind, screen.capture)).toMatchObject({ state: "idle", draft: "", safe: true });
  });

  test("line endings, padding and scrollback change no verdict", () => {
    const history = `❯ earlier\n  ${"─".repeat(40)}\n  Do you want to proceed?\n\n`;
    for (const { kind, capture, name } of screens) {
      const saved = `${history}${capture.replace(/\r?\n/g, "\r\n")}\r\n\r\n`;
      expect(classify(kind, saved).safe, name).toBe(classify(kind, capture).safe);
    }
  });

  test("a screen with pieces torn out gives a verdict, and a safe one only for an empty idle box", () => {
    const holds = fc.property(
      fc.constantFrom(...screens),
      fc.nat(4000),
      fc.nat(300),
      fc.string(),
      (screen, at, length, junk) => {
        const { state, draft, safe } = classify(
          screen.kind,
          screen.capture.slice(0, at) + junk + screen.capture.slice(at + length),
        );
        expect(safe).toBe(state === "idle" && draft === "");
      },
    );
    fc.assert(holds, { seed: 3, numRuns: 1500 });
  });
});

describe("Claude Code's box", () => {
  const rule = "─".repeat(60);
  const box = (content) => classify("claude", `${rule}\n❯\u00a0${content}\x1b[0m\n${rule}\n  ? for shortcuts`);

  test.each([
    ["dim", "\x1b[2mrun the tests"],
    ["dim behind the drawn cursor", "\x1b[7mr\x1b[0;2mun the tests"],
    ["palette grey", "\x1b[7mr\x1b[0;38;5;240mun the tests"],
    ["RGB grey", "\x1b[38;2;95;95;95mrun the tests"],
  ])("ghost text that is %s is not input", (_, content) => expect(box(content).safe).toBe(true));

  test.each([
    ["one character under the cursor", "\x1b[7mx", "x"],
    ["one space before the cursor", " \x1b[7m ", " "],
    ["coloured with a 2 among the numbers", "\x1b[38;2;2;200;2mhello", "hello"],
    ["followed by a dim hint", "/model \x1b[7m \x1b[0;2m[name]", "/model "],
  ])("a draft that is %s is input", (_, content, draft) => expect(box(content)).toMatchObject({ draft, safe: false }));

  test("no typed text is ever safe", () => {
    const typed = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => !/\p{C}/u.test(text));
    fc.assert(
      fc.property(typed, (text) => !box(`${text}\x1b[7m `).safe),
      { seed: 4, numRuns: 1000 },
    );
  });

  test.each(["", "$ ", "❯ ", `${rule}\n${rule}`])("an unrecognised screen %j is not safe", (capture) => {
    expect(classify("claude", capture)).toMatchObject({ state: "unknown", draft: null, safe: false });
  });
});

test.each([
  ["go on now", true],
  ["go on\nnow\n\n", true],
  ["go o\nn now", true],
  ["go on now ", false],
  [" go on now", false],
  ["\ngo on now", false],
  ["go on nowx", false],
  ["go on", false],
])("whether %j is our text and nothing else", (draft, expected) =>
  expect(holdsOnly(draft, "go on now")).toBe(expected),
);
