import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classify } from "../../orchestrator/entry/supervisor/decide.ts";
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

  test("no screen with a draft becomes safe by being read before it is drawn to its end", () => {
    const drafts = screens.filter(({ draft }) => draft?.trim());
    const holds = fc.property(fc.constantFrom(...drafts), fc.nat(1500), ({ kind, capture }, length) => {
      const cut = capture.slice(0, Math.max(0, capture.length - length));
      expect(classify(kind, cut).safe).toBe(false);
    });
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

  test.each([1, 30, 55])("a name of %i characters in the top rule hides no box", (length) => {
    const top = `${"─".repeat(Math.max(0, 57 - length))} ${"n".repeat(length)} ─`;
    const full = ` ${"n".repeat(55)} … ─`;
    for (const first of [top, full])
      expect(classify("claude", `${first}\n❯\u00a0\x1b[7m \x1b[0m\n${rule}\n  line`).safe).toBe(true);
  });

  test.each([
    ["\x1b[38;2;215;119;87m● Simmering… (3s)\x1b[0m", "working"],
    ["\x1b[38;2;215;119;87m● Running the tests…\x1b[0m", "working"],
    ["● Simmering…", "working"],
    ["\x1b[38;2;255;255;255m●\x1b[0m That depends…", "idle"],
  ])("with a status line, %j above the box is %s", (row, state) => {
    expect(classify("claude", `${row}\n${rule}\n❯\u00a0\x1b[7m \x1b[0m\n${rule}\n  line`).state).toBe(state);
  });

  test("a retry is read from the screen", () => {
    const { capture } = screens.find(({ name }) => name.endsWith("working-api-retry-429.ansi"));
    expect(classify("claude", capture).retry).toMatch(/retrying in/i);
  });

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
