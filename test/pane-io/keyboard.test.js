import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HOLD_MS_MAX, Keyboard } from "../../pane-io/pty/keyboard.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function keyboardAfterRead() {
  const sent = [];
  const keyboard = new Keyboard((bytes) => sent.push(bytes));
  keyboard.noteRead();
  return { keyboard, sent };
}

test("whenever a person types, no key is lost, reordered or put between our text and our Enter", () => {
  const property = fc.property(fc.array(fc.nat(1500), { maxLength: 30 }), fc.nat(1500), (times, pasteAt) => {
    const { keyboard, sent } = keyboardAfterRead();
    const keys = times
      .toSorted((one, other) => one - other)
      .map((at, index) => {
        setTimeout(() => keyboard.fromPerson(`key${index}`), at);
        return `key${index}`;
      });
    vi.advanceTimersByTime(pasteAt);
    keyboard.noteRead();
    const pasted = keyboard.fromUs("text");
    vi.advanceTimersByTime(300);
    keyboard.noteRead();
    if (pasted) expect(keyboard.fromUs("enter")).toBe(true);
    keyboard.release();
    vi.advanceTimersByTime(3000);
    expect(sent.filter((bytes) => bytes.startsWith("key"))).toEqual(keys);
    expect(pasted).toBe(!times.some((at) => at <= pasteAt && at > pasteAt - 500));
    if (pasted) expect(sent[sent.indexOf("text") + 1]).toBe("enter");
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("keys come back when the supervisor dies in the middle", () => {
  const { keyboard, sent } = keyboardAfterRead();
  keyboard.fromUs("text");
  keyboard.fromPerson("a");
  vi.advanceTimersByTime(HOLD_MS_MAX - 1);
  expect(sent).toEqual(["text"]);
  vi.advanceTimersByTime(1);
  expect(sent).toEqual(["text", "a"]);
});

test("a write that comes long after its read is refused", () => {
  const { keyboard } = keyboardAfterRead();
  vi.advanceTimersByTime(2001);
  expect(keyboard.fromUs("text")).toBe(false);
});

test.each([
  "\x1b[?62;4c",
  "\x1b[12;1R",
  "\x1b[I",
  "\x1b[?1u",
  "\x1b[?2026;2$y",
  "\x1b]11;rgb:00/00/00\x1b\\",
  "\x1b[<35;4;9M",
])("the terminal's own %j is neither held nor taken for typing", (report) => {
  const { keyboard, sent } = keyboardAfterRead();
  keyboard.fromUs("text");
  keyboard.fromPerson(report);
  expect(keyboard.fromUs("enter")).toBe(true);
  expect(sent).toEqual(["text", report, "enter"]);
});

test.each(["\x1b", "\x1b[A", "\x1b[97;5u", "\x1b[<0;4;9M", "\x1b[Ia", "\x03"])("%j is a person's key", (keys) => {
  const { keyboard } = keyboardAfterRead();
  keyboard.fromPerson(keys);
  expect(keyboard.fromUs("text")).toBe(false);
});
