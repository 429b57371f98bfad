import fc from "fast-check";
import { expect, test } from "vitest";
import { readTokens } from "../../orchestrator/agents/claude/transcript.ts";
import { nodeFiles } from "../../orchestrator/platform/node-files.ts";
import { LINE_BYTES_MAX, linesFromEnd } from "../../orchestrator/platform/tail.ts";
import { usageRow } from "../support/hook-caller.js";
import { fixture } from "../support/sandbox.js";

function filesWith(content) {
  const bytes = Buffer.from(content);
  const files = {
    bytesRead: 0,
    stat: () => ({ size: bytes.length }),
    read(_, start, length) {
      files.bytesRead += length;
      return bytes.subarray(start, start + length);
    },
  };
  return files;
}
const tokensIn = (content) => readTokens(filesWith(content), "t")?.tokens;

test("reads a real transcript", () => {
  expect(readTokens(nodeFiles, fixture("claude-payloads/transcript.before-clear.jsonl")).tokens).toBe(313_000);
});

test.each([
  ["an API error", '{"type":"assistant","message":{"model":"<synthetic>","usage":{"input_tokens":0}}}\n'],
  ["a subagent's row", usageRow(9000).replace("{", '{"isSidechain":true,')],
  ["a tool result that quotes usage", `${JSON.stringify({ type: "user", message: { usage: { input_tokens: 5 } } })}\n`],
  ["a row over the limit", usageRow(9000, "x".repeat(LINE_BYTES_MAX))],
])("looks past %s", (_, row) => expect(tokensIn(usageRow(120_000) + row)).toBe(120_000));

test("reads no more of a long transcript than of a short one", () => {
  const [short, long] = [1000, 100_000].map((rows) => filesWith(usageRow(5000).repeat(rows)));
  for (const files of [short, long]) readTokens(files, "t");
  expect(long.bytesRead).toBe(short.bytesRead);
});

test("lines from the end are the lines, wherever the chunks fall", () => {
  const lengths = fc.array(fc.constantFrom(0, 1, 7, 65_534, 65_535, 65_536, 140_000), { maxLength: 6 });
  const holds = fc.property(lengths, (list) => {
    const lines = list.map((length, index) => String(index).repeat(length));
    expect([...linesFromEnd(filesWith(lines.join("\n")), "t")].map(String)).toEqual(
      lines.filter((line) => line.length >= 16).reverse(),
    );
  });
  fc.assert(holds, { seed: 5, numRuns: 200 });
});

test("any rows give a count or none", () => {
  const row = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.jsonValue().map((usage) => JSON.stringify({ type: "assistant", message: { usage, content: usage } })),
    fc
      .jsonValue()
      .map((value) =>
        JSON.stringify({ type: "assistant", message: { usage: { input_tokens: value, iterations: value } } }),
      ),
  );
  fc.assert(
    fc.property(fc.array(row), (rows) => (tokensIn(rows.join("\n")) ?? 0) >= 0),
    { seed: 6, numRuns: 500 },
  );
});
