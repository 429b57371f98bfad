import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { writeCorpus } from "../bench/transcript-corpus.js";
import { HookCaller } from "../support/hook-caller.js";
import { fixture, ROOT } from "../support/sandbox.js";
import { asLines, evenSession, usageRow } from "../support/transcript.js";
import { useSandbox } from "../support/use.js";

const PROJECT = ".claude/projects/-code-app";
const TRACES = join(ROOT, "../shared/usage-traces");

async function costOfRows(rows, ...args) {
  const sandbox = useSandbox();
  sandbox.write(`${PROJECT}/s.jsonl`, asLines(rows));
  return JSON.parse(await sandbox.cli("cost", "--json", ...args));
}

// The public sessions are other people's data, and are read only where a checkout has them beside it.
test.skipIf(!existsSync(TRACES))("the counts of 24 public sessions equal their published table", async () => {
  const expected = readFileSync(join(TRACES, "SOURCES.md"), "utf8")
    .split("\n")
    .filter((line) => /^\| \d\d-/.test(line))
    .map((line) => line.split("|").map((cell) => cell.trim()))
    .map((cells) => ({
      file: join(TRACES, cells[1]),
      requests: +cells[5],
      peakTokens: +cells[8],
      outputTokens: +cells[10],
    }));
  expect(expected).toHaveLength(24);
  expect(JSON.parse(await useSandbox().cli("cost", "--json", TRACES)).sessions).toMatchObject(expected);
});

test("a request is counted once, at its largest output, and each kind of token at its own price", async () => {
  const counts = { read: 1_000_000, write: 100_000, input: 10_000 };
  const { sessions, total } = await costOfRows([
    usageRow("a", { ...counts, output: 1 }),
    usageRow("a", { ...counts, output: 20_000 }),
    usageRow("a", { ...counts, output: 5 }),
    usageRow("error", { model: "<synthetic>" }),
    usageRow("b", { write: 200_000, hour: false }),
  ]);
  expect(sessions).toMatchObject([
    { requests: 2, peakTokens: 1_110_000, outputTokens: 20_000, costUsd: expect.closeTo(3.3) },
  ]);
  expect(total.usd).toEqual({
    cacheRead: expect.closeTo(0.5),
    cacheWrite: expect.closeTo(2.25),
    input: expect.closeTo(0.05),
    output: expect.closeTo(0.5),
  });
});

test("subagents and advisors add to a session's cost and not to its counts, wherever they are written", async () => {
  const sandbox = useSandbox();
  const dollar = (id, more) => usageRow(id, { input: 200_000, ...more });
  const nested = (row) => ({ type: "progress", data: { message: row } });
  const advice = { type: "advisor_message", model: "claude-fable-5", input_tokens: 100_000 };
  const file = sandbox.write(
    `${PROJECT}/s.jsonl`,
    asLines([
      dollar("main", { usage: { iterations: [advice] } }),
      nested(dollar("both")),
      nested(dollar("nested")),
      dollar("side", { isSidechain: true }),
    ]),
  );
  sandbox.write(`${PROJECT}/s/subagents/agent-1.jsonl`, asLines([dollar("both", { output: 40_000 })]));
  for (const paths of [[], [file], [file, sandbox.path(PROJECT)]]) {
    const { sessions } = JSON.parse(await sandbox.cli("cost", "--json", ...paths));
    expect(sessions).toMatchObject([
      { file, requests: 1, peakTokens: 200_000, outputTokens: 0, costUsd: expect.closeTo(6) },
    ]);
  }
});

test("what a fork copied is billed once, however long the session", async () => {
  const sandbox = useSandbox();
  const rows = evenSession("m", 5000);
  sandbox.write(`${PROJECT}/a.jsonl`, asLines([...rows, rows[0]]));
  sandbox.write(`${PROJECT}/b.jsonl`, asLines([...rows, usageRow("new", { input: 200_000 })]));
  const { sessions, total } = JSON.parse(await sandbox.cli("cost", "--json"));
  expect(total.requests).toBe(5001);
  expect(sessions).toMatchObject([
    { requests: 5000 },
    { requests: 5001, copiedRequests: 5000, costUsd: expect.closeTo(1) },
  ]);
});

test("days are local, and context above the threshold is priced as it was billed", async () => {
  const sandbox = useSandbox();
  sandbox.configure({ threshold: "100k" });
  sandbox.write(
    `${PROJECT}/s.jsonl`,
    asLines([usageRow("a", { write: 90_000 }), usageRow("b", { read: 290_000, write: 10_000, minute: 301 })]),
  );
  const report = JSON.parse((await sandbox.run(["cost", "--json"], { env: { TZ: "Asia/Tokyo" } })).stdout);
  expect(report.days.map(({ day }) => day)).toEqual(["2026-03-01", "2026-03-02"]);
  expect(report.projects).toMatchObject([{ project: "/code/app", requests: 2 }]);
  expect(report.aboveThreshold).toMatchObject({ requests: 1, costUsd: expect.closeTo(0.195, 4) });
});

describe("a cache miss", () => {
  const boundary = { type: "system", subtype: "compact_boundary" };
  test.each([
    ["idle-1h", {}, { minute: 61 }],
    ["idle-5m", { hour: false }, { minute: 6 }],
    ["unknown", {}, { minute: 59 }],
    ["model", {}, { model: "claude-opus-4-7" }],
    ["mode", { effort: "high" }, { effort: "low" }],
    ["unknown", { model: "claude-opus-5-6", effort: "high" }, { model: "claude-opus-5-6", effort: "low" }],
    ["mode", {}, { usage: { speed: "fast" } }],
    ["unknown", { usage: { speed: "fast" } }, {}],
    ["model", {}, { model: "claude-opus-4-7", minute: 61 }],
    ["upgrade", {}, { version: "2.1.359" }],
    ["compaction", {}, {}, boundary],
  ])("is put down to %s", async (cause, before, after, ...between) => {
    const rows = [
      usageRow("a", { write: 110_000, ...before }),
      ...between,
      usageRow("b", { read: 10_000, write: 101_000, ...after }),
    ];
    expect((await costOfRows(rows)).cacheMisses).toMatchObject([
      { cause, tokens: 100_000, ...(cause.startsWith("idle") && { costUsd: expect.closeTo(0.95) }) },
    ]);
  });

  test("is not seen in a first request, a large tool result or a subagent's start", async () => {
    const rows = [
      usageRow("a", { write: 30_000 }),
      usageRow("s", { write: 30_000, isSidechain: true, agentId: "x" }),
      usageRow("b", { read: 30_000, write: 90_000 }),
    ];
    expect((await costOfRows(rows)).cacheMisses).toEqual([]);
  });
});

test("an unknown model is named and never free, and the config can price it", async () => {
  const sandbox = useSandbox();
  sandbox.write(
    `${PROJECT}/s.jsonl`,
    asLines([usageRow("a", { input: 1e6, model: "claude-opus-9" }), usageRow("b", { input: 1e6, cwd: "/x" })]),
  );
  const { stdout, stderr } = await sandbox.run(["cost"]);
  expect(stdout).toMatch(/^over \$5\.00.*claude-opus-9 +1 +1m +no price/s);
  expect(stderr).toContain('[prices."claude-opus-9"]');
  expect(JSON.parse(await sandbox.cli("cost", "--json")).sessions[0].costUsd).toBeNull();

  sandbox.write(".config/herd-resume/config.toml", '[prices."claude-opus-9"]\ninput = 7\n');
  expect(await sandbox.cli("cost")).toMatch(/^\$12\.00 .* and your own/);
  sandbox.write(".config/herd-resume/config.toml", '[prices."claude-opus-9"]\noutput = 7\n');
  expect(await sandbox.run(["cost"])).toMatchObject({ code: 1, stderr: expect.stringContaining("needs input") });
});

test("damaged rows are counted and skipped, and line ends and a byte order mark are not damage", async () => {
  const [first, second, third] = evenSession("m", 3).map((row) => JSON.stringify(row));
  const huge = JSON.stringify({ type: "user", text: "x".repeat(9e6) });
  const report = await costOfRows([
    `\ufeff${first}\r`,
    "",
    "\r",
    second.slice(0, -1),
    '{"type":"user","te',
    "\0\0",
    "null",
    usageRow("bad", { input: "n/a", output: 5 }),
    huge,
    third,
  ]);
  expect(report).toMatchObject({ damagedRows: 6, total: { requests: 2 } });
});

test("names from a transcript cannot act on the terminal", async () => {
  const sandbox = useSandbox();
  sandbox.write(
    `${PROJECT}/s.jsonl`,
    asLines([usageRow("a", { input: 1, cwd: "/日本\x1b[2J\n", model: "m\x1b]0;x\x07" })]),
  );
  const { stdout, stderr } = await sandbox.run(["cost"]);
  expect(stdout).toContain("/日本");
  expect(stdout + stderr).not.toMatch(/[\x1b\x07]/);
});

test.each(["cost", "tune"])("%s says so when a path has no transcripts", async (command) => {
  const sandbox = useSandbox();
  const failure = (text) => ({ code: 1, stdout: "", stderr: expect.stringContaining(text) });
  expect(await sandbox.run([command])).toMatchObject(failure("No transcripts in"));
  expect(await sandbox.run([command, "bin"])).toMatchObject(failure("No transcripts (*.jsonl) in bin"));
  expect(await sandbox.run([command, "gone"])).toMatchObject(failure("Cannot read gone: no such file"));
  expect(await sandbox.run([command, sandbox.write("notes.txt", "hello\n")])).toMatchObject(
    failure("No agent's requests"),
  );
});

test("a gateway that gives every reply one id and no request id costs the same", async () => {
  const sandbox = useSandbox();
  const write = (rename) => {
    for (const [name, hours] of [
      ["a", 0],
      ["b", 5],
    ]) {
      const rows = evenSession(name, 40).flatMap((row, index) => {
        const timestamp = new Date(Date.parse(row.timestamp) + hours * 3_600_000).toISOString();
        return Array(2).fill({ ...row, timestamp, ...rename(row, `${name}${index}`) });
      });
      sandbox.write(`${PROJECT}/${name}.jsonl`, asLines(rows));
    }
    return sandbox.cli("cost", "--json").then((text) => JSON.parse(text).total);
  };
  const direct = await write((_, requestId) => ({ requestId }));
  expect(direct.requests).toBe(80);
  expect(await write(({ message }) => ({ message: { ...message, id: "chatcmpl-1" } }))).toEqual(direct);
  expect(await write(({ message }, requestId) => ({ requestId, message: { ...message, id: "one" } }))).toEqual(direct);
});

test("every home that a hook has seen is counted, and named", async () => {
  const sandbox = useSandbox();
  await sandbox.cli("install");
  await new HookCaller(sandbox, { env: { CLAUDE_CONFIG_DIR: sandbox.path("work-home") } }).fire("SessionStart.startup");
  sandbox.write(`${PROJECT}/a.jsonl`, asLines([usageRow("a", { input: 200_000 })]));
  sandbox.write("work-home/projects/p/b.jsonl", asLines([usageRow("b", { input: 400_000 })]));
  expect(await sandbox.cli("cost")).toMatch(/^\$3\.00.*\nRead from ~\/\.claude\/projects, ~\/work-home\/projects\./);
});

test.each([
  [1.1, usageRow("a", { input: 200_000, requestedModel: "eu.anthropic.claude-opus-4-8-v1:0" })],
  [1, usageRow("a", { input: 200_000, model: "global.anthropic.claude-opus-4-8" })],
  [1.1, usageRow("msg_vrtx_1", { input: 200_000 }), "europe-west1"],
  [1, usageRow("msg_vrtx_1", { input: 200_000 }), "global"],
  [1, usageRow("msg_1", { input: 200_000 }), "europe-west1"],
])("a dollar's request costs $%d at endpoint %#", async (usd, row, region = "") => {
  const sandbox = useSandbox();
  sandbox.write(`${PROJECT}/s.jsonl`, asLines([row]));
  const { stdout } = await sandbox.run(["cost", "--json"], { env: { CLOUD_ML_REGION: region } });
  expect(JSON.parse(stdout).total.costUsd).toBeCloseTo(usd);
});

test("a memo given as a reply is counted as ours, and a mention of its tags is not", async () => {
  const reply = (id, text) => {
    const row = usageRow(id, { input: 200_000 });
    return { ...row, message: { content: [{ type: "text", text }], stop_reason: "end_turn", ...row.message } };
  };
  const { memos } = await costOfRows([
    reply("a", "Use `<handoff>…</handoff>`."),
    reply("b", "<handoff>\nGo on.\n</handoff>"),
  ]);
  expect(memos).toMatchObject({ requests: 1, costUsd: expect.closeTo(1) });
});

test("rows read without their content, on several threads, give what parsing each of them gives", async () => {
  const [fast, parsed] = [useSandbox(), useSandbox()];
  writeCorpus(fast.path(".claude/projects"), 70e6);
  for (const name of ["before-clear", "after-clear"])
    fast.write(`${PROJECT}/${name}.jsonl`, readFileSync(fixture(`claude-payloads/transcript.${name}.jsonl`)));
  // With a space after this colon, a row is parsed whole.
  for (const folder of fast.list(".claude/projects").map((name) => `.claude/projects/${name}`))
    for (const name of fast.list(folder))
      parsed.write(`${folder}/${name}`, fast.read(`${folder}/${name}`).replaceAll('"message":', '"message": '));
  const [one, other] = await Promise.all(
    [fast, parsed].map(async (sandbox) => JSON.parse(await sandbox.cli("cost", "--json"))),
  );
  const figures = ({ total, cacheMisses, days }) => [
    total.requests,
    total.tokens,
    total.costUsd.toFixed(4),
    cacheMisses.length,
    days.length,
  ];
  expect(one.total.requests).toBeGreaterThan(4000);
  expect(figures(one)).toEqual(figures(other));
});

test("a reply's content cannot pass for its counts, and its fields may come in any order", async () => {
  const decoy = { content: [], stop_reason: "end_turn", usage: { input_tokens: 9e6 }, requestId: "req_decoy" };
  const content = [
    { type: "tool_use", input: decoy },
    { type: "text", text: JSON.stringify(decoy) },
  ];
  const reply = (name, arrange, more) => {
    const { message, ...row } = usageRow(name, { input: 200_000, ...more });
    return { message: arrange(message), requestId: `req_${name}`, ...row };
  };
  const usual = ({ usage, ...rest }) => ({ ...rest, content, stop_reason: "tool_use", usage });
  const { total, models, damagedRows } = await costOfRows([
    reply("first", usual),
    reply("usual", usual),
    reply("usual", usual),
    reply("other", usual),
    reply("last", (message) => ({ stop_reason: null, ...message, content })),
    reply("between", ({ usage, ...rest }) => ({ content, ...rest, edits: [], stop_reason: null, usage })),
    reply("named", usual, { model: "模型" }),
  ]);
  expect(damagedRows).toBe(0);
  expect(total).toMatchObject({ requests: 6, tokens: { input: 1_200_000 } });
  expect(models.map(({ model }) => model)).toEqual(["claude-opus-4-8", "模型"]);
});

test.each([44, 80, 160])(
  "at %d columns the total comes first, and each row has its name and its dollars",
  async (columns) => {
    const sandbox = useSandbox();
    const cwd = "/code/customers/a-company-with-a-long-name/services/日本語/billing";
    const long = { cwd, model: "claude-sonnet-4-5-20250929" };
    const rows = [usageRow("a", { write: 100_000, ...long }), usageRow("b", { write: 150_000, minute: 61, ...long })];
    sandbox.write(`${PROJECT}/s.jsonl`, asLines(rows));
    const { stdout } = await sandbox.run(["cost"], { env: { COLUMNS: String(columns) } });
    expect(stdout.split("\n").filter((line) => stringWidth(line) > columns)).toEqual([]);
    expect(stdout).toMatch(/^\$1\.50 for 2 requests/);
    for (const name of ["cache writes", "日本語/billing", long.model, "2026-03-01"])
      expect(stdout).toMatch(new RegExp(`${name} .*\\$1\\.50`));
    expect(stdout).toMatch(/idle past the 1-hour lifetime .*\$0\.57/);
    expect(stdout.includes(cwd)).toBe(columns === 160);
  },
);
