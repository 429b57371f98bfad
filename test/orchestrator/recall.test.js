import { expect, test } from "vitest";
import { claudeTranscript } from "../../orchestrator/agents/claude/entries.ts";
import { recall } from "../../orchestrator/thread/recall.ts";
import { threadIn } from "../../orchestrator/thread/thread.ts";
import { Conversation } from "../support/conversation.js";
import { Disk } from "../support/sim/disk.js";

const LONG = Array.from({ length: 2500 }, (_, index) => `line${index} 😀`).join("\n");
const disk = new Disk({ wall: () => 0 });
const first = new Conversation("a")
  .prompt("認証サーバーに接続できません。")
  .run("make", 'Error: open "C:\\tmp\\a.txt":\n  permission denied (EACCES)')
  .tool("Read", { file_path: "/code/app/src/lexer.ts" }, "const shadowBranch = 1; // Größe ÉTÉ")
  .run("cat long", LONG)
  .run("ls", `${"導入ガイド.md".normalize("NFD")}\n\x1b[1;31mtimeout\x1b[0m at port ８０８１ ﾎｽﾄ`)
  .run("env", `DB_PASSWORD=${["hunter", "Two22x"].join("_")}`)
  .run("cat big", "<persisted-output>Output too large</persisted-output>")
  .say("The lexer branch has the fix.");
const second = new Conversation("b");
for (let index = 0; index < 500; index++) second.say(`Error ${index} in shadowBranchName: permission is ${index}`);
second.tool("mcp__plugin_herd-resume_thread__recall", { query: "onlyInRecall" }, "Recalled from this: onlyInRecall");
disk.replace("/a.jsonl", first.text);
disk.replace("/a/tool-results/big.txt", `${LONG.replaceAll("line", "row")}\n\x1b[31mfatal\x1b[0m: out of inodes\n`);
disk.replace("/b.jsonl", second.text);
const search = (query, paths = ["/a.jsonl", "/gone.jsonl", "/b.jsonl"]) =>
  recall(disk, threadIn(disk, claudeTranscript, paths), query);

test.each([
  ["shadowBranch", "const shadowBranch"],
  ["src/lexer.ts", "Read: /code/app/src/lexer.ts"],
  ['open "C:\\tmp\\a.txt": permission denied', "EACCES"],
  ["eacces error permission", "EACCES"],
  ["接続できません", "認証サーバー"],
  ["サーバー 接続", "認証サーバー"],
  ["été".normalize("NFD"), "ÉTÉ"],
  ["導入ガイド", "導入ガイド.md"],
  ["timeout at port", "timeout at port"],
  ["8081", "8081"],
  ["ＥＡＣＣＥＳ", "EACCES"],
  ["ホスト", "ホスト"],
  ["fatal: out of inodes", "out of inodes"],
  // Every row names this branch, outside its text.
  ["lexer", "lexer"],
])("%j finds %j first", (query, text) => expect(search(query).hits[0].text).toContain(text));

test("hits are bounded, and say who and when", () => {
  const { hits } = search("permission");
  expect(hits).toHaveLength(8);
  expect(search("line1200").hits).toMatchObject([{ speaker: "tool output", at: expect.any(Number) }]);
  expect(search("line1200").hits[0].text.length).toBeLessThan(510);
});

test("a handle gives the whole, page by page", () => {
  let text = "";
  for (let handle = search("line1200").hits[0].handle; handle; handle = search(handle).more)
    text += search(handle).hits[0].text;
  expect(text).toBe(LONG);
});

test("a side file is read page by page too", () => {
  let text = "";
  for (let handle = search("row0").hits[0].handle; handle; handle = search(handle).more)
    text += search(handle).hits[0].text;
  expect(text).toBe(`${LONG.replaceAll("line", "row")}\nfatal: out of inodes\n`);
});

test("a secret in an output is masked in a hit, and in full", () => {
  const [hit] = search("DB_PASSWORD").hits;
  expect([hit.text, search(hit.handle).hits[0].text]).toEqual(Array(2).fill("DB_PASSWORD=[masked]"));
  expect(search("Two22x").hits).toEqual([]);
});

test("what a rewind took back is marked so", () => {
  const talk = new Conversation("r")
    .prompt("Keep the fixtures")
    .say("Yes")
    .prompt("Delete the fixtures")
    .run("rm fixtures");
  disk.replace("/r.jsonl", talk.prompt("Sort the fixtures", { parentUuid: "r-1" }).text);
  const hits = search("fixtures", ["/r.jsonl"]).hits;
  expect(hits.flatMap(({ text, takenBack }) => (takenBack ? text : [])).sort()).toEqual([
    "Bash: rm fixtures",
    "Delete the fixtures",
  ]);
  expect(hits).toHaveLength(4);
});

test("neither words nor a handle reach another thread, and no search finds an earlier one", () => {
  expect(search("EACCES", ["/b.jsonl"]).hits).toEqual([]);
  expect(() => search(search("EACCES").hits[0].handle, ["/b.jsonl"])).toThrow("names nothing in this thread");
  expect(search("onlyInRecall").hits).toEqual([]);
});

test("a query is text, never a pattern", () => {
  for (const query of [".*", "(", "[a-", "\\b", "a{9999}"]) expect(search(query).hits.length).toBeLessThanOrEqual(8);
  expect(search(".*").hits).toEqual([]);
  expect(() => search(" ")).toThrow("empty");
  expect(() => search("x".repeat(501))).toThrow("limit of 500");
});
