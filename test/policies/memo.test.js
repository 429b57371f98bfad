import fc from "fast-check";
import { expect, test } from "vitest";
import { answerInReply, memoInReply, nextActionOf } from "../../policies/handoff/memo.ts";
import { MEMO_SIZE_MAX, PART_SIZE_MAX, partsOf } from "../../policies/handoff/parts.ts";
import { PROMPTS } from "../../policies/handoff/prompts.ts";

test.each([
  ["Here it is.\n<handoff>\nGo on.\n</handoff>\nBye.", "Go on.\n"],
  ["I use `<handoff>` tags:\n<handoff>\nKeep `</handoff>` as it is.\n</handoff>", "Keep `</handoff>` as it is.\n"],
  ["```\n<handoff>\r\nGo on.\r\n</handoff>\n```", "Go on.\n"],
  ["<handoff>\nCut short", null],
  ["<handoff>\nIt ends with `</handoff>` and", null],
  ["Reply inside `<handoff>…</handoff>`?", null],
  ["<handoff>\nnext: continue\n## Goal\n## Next step\n</handoff>", null],
])("the memo in %j is %j", (reply, memo) => expect(memoInReply(reply)).toBe(memo));

test.each([
  ["next: wait\nWhich one?", "wait"],
  ["\n**Next:** DONE", "done"],
  ["next：wait", "wait"],
  ["Next steps\nnext: done", "continue"],
])("%j says %s", (memo, next) => expect(nextActionOf(memo)).toBe(next));

test("any reply gives a piece of itself or no memo", () => {
  const piece = fc.oneof(
    fc.constantFrom("<handoff>", "</handoff>", "`", "\n", "next: wait", "\ud800"),
    fc.string({ unit: "binary" }),
  );
  const holds = fc.property(fc.array(piece), (pieces) => {
    const reply = pieces.join("");
    const memo = memoInReply(reply);
    if (memo === null) return;
    expect(reply).toContain(memo.slice(0, -1));
    expect(memo.length + answerInReply(reply).length).toBeLessThan(reply.length);
  });
  fc.assert(holds, { seed: 5, numRuns: 3000 });
});

test.each([
  ["characters", (text) => text.length],
  ["bytes", (text) => Buffer.byteLength(text)],
])("the parts of a memo fit the limit in %s, and add up to it", (_, sizeOf) => {
  const holds = fc.property(
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.nat(9000),
    fc.constantFrom("", "\n"),
    (line, count, end) => {
      const memo = `x${(line + end).repeat(count).trimEnd()}`;
      const heading = (number) => PROMPTS.ja.memoHeading(number, "/used/memo.md");
      const parts = partsOf([memo, "After"], { partsMax: 2, heading, cutMark: "[cut]", sizeOf });
      for (const part of parts) expect(sizeOf(part)).toBeLessThanOrEqual(PART_SIZE_MAX);
      if (sizeOf(memo) <= MEMO_SIZE_MAX)
        expect(
          parts
            .map((part) => part.slice(part.indexOf("\n\n") + 2))
            .join("")
            .slice(0, memo.length),
        ).toBe(memo);
    },
  );
  fc.assert(holds, { seed: 6, numRuns: 300 });
});
