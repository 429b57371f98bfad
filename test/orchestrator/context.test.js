import { appendFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { widthOf } from "../../orchestrator/views/columns.ts";
import { renderContext } from "../../orchestrator/views/context.ts";
import { breakDown, usdPerTokenDay } from "../../policies/context/breakdown.ts";
import { serverPart, useKey, usesInText } from "../../policies/context/pieces.ts";
import { HookCaller } from "../support/hook-caller.js";
import { asLines, usageRow } from "../support/transcript.js";
import { useSandbox } from "../support/use.js";

const DAY_MS = 86_400_000;
const piece = (group, name, tokens, more) => ({ group, name, size: { tokens }, ...more });
const broken = (pieces, more) =>
  breakDown({
    ...{ tokens: 30_000, model: "gpt-6", pieces, uses: new Set(), areUsesWhole: true, usdPerTokenDay: 0.001 },
    howToTurnOff: ({ group, name }) => (group === "mcp" ? `Disable ${name}.` : "Hide each."),
    ...more,
  });

describe("the arithmetic", () => {
  test("the start takes a request's cache reads first, then its writes, and less than a day counts as one", () => {
    const rates = { cacheRead: 1, cacheWrite: 20, input: 10 };
    const request = (cacheRead, cacheWrite, input) => ({ tokens: { cacheRead, cacheWrite, input }, rates });
    const requests = [request(5000, 900, 0), request(0, 6000, 0), request(500, 250, 4000)];
    const each = 1 + 20 + (0.5 + 5 + 2.5);
    expect([60_000, 2 * DAY_MS].map((span) => usdPerTokenDay(1000, requests, span))).toEqual([each, each / 2]);
    expect(usdPerTokenDay(1000, [...requests, { ...requests[0], rates: null }], DAY_MS)).toBeNull();
  });

  test("the agent's size replaces our estimate, and the remainder makes up the total", () => {
    const estimate = (name, item) => ({ group: "mcp", name, item, size: { bytes: 4000 } });
    const { parts, remainder } = broken([
      estimate("a", "x"),
      estimate("b", "x"),
      estimate("b", "y"),
      piece("mcp", "a", 700, { item: "x" }),
    ]);
    expect(parts).toMatchObject([
      { name: "b", tokens: 2000, isEstimate: true, usdPerDay: 2 },
      { name: "a", tokens: 700, isEstimate: false },
    ]);
    expect(remainder.tokens).toBe(27_300);
  });

  test("parts never add up to more than the measured total", () => {
    const { parts, remainder } = broken([piece("memory", "a", 40_000), piece("memory", "b", 20_000)]);
    expect([...parts, remainder]).toMatchObject([
      { tokens: 20_000, isEstimate: true },
      { tokens: 10_000 },
      { tokens: 0 },
    ]);
  });

  test("changes are the largest first, and leave out what was used and what costs next to nothing", () => {
    const pieces = [
      ...[piece("skills", "a", 300), piece("skills", "b", 300), piece("skills", "kit:used", 900)],
      ...[piece("mcp", "deferred", 12), piece("mcp", "large", 5000), piece("instructions", "/long.md", 4000)],
      ...[piece("instructions", "/short.md", 900), piece("ours", "handoff", 8000)],
    ];
    expect(broken(pieces, { uses: new Set([useKey("skills", "used")]) }).changes).toMatchObject([
      { names: ["large"], tokens: 5000, usdPerDay: 5 },
      { names: ["/long.md"], tokens: 2000, type: "halve" },
      { names: ["a", "b"], tokens: 600 },
    ]);
    expect(broken(pieces, { areUsesWhole: false }).changes).toMatchObject([{ type: "halve" }]);
  });

  test.each([
    [serverPart("claude.ai Docs (beta)"), "mcp__claude_ai_Docs__beta___find {}"],
    [serverPart("my-wiki"), "text(await tools.mcp__my_wiki__find({}))"],
    [{ group: "skills", name: "Release notes", path: "r0/notes/SKILL.md" }, "cat /opt/shared/notes/SKILL.md"],
    [{ group: "skills", name: "pdf" }, "cd ~/.agents/skills/pdf && ./fill.py"],
  ])("%o counts as used by %s", (part, call) => {
    const pieces = [{ ...part, size: { tokens: 500 } }, piece(part.group, "other", 400)];
    expect(broken(pieces, { uses: new Set(usesInText(call)) }).parts.map(({ isUsed }) => isUsed)).toEqual([
      true,
      false,
    ]);
  });
});

test.each([44, 80, 160])("the view answers first, fits %i columns and keeps names as text", (columns) => {
  const pieces = [
    piece("instructions", `/code/app/${"資料/".repeat(30)}RULES.md`, 9000),
    piece("mcp", "evil\x1b[2J\nname", 3000),
    ...Array.from({ length: 40 }, (_, index) => piece("skills", `skill-${index}`, 100)),
  ];
  const report = {
    ...{ agent: "w1:p2", ...broken(pieces, { usdPerTokenDay: 0.1 }) },
    priced: { requests: 4000, from: 0, to: 7 * DAY_MS },
    searched: { sessions: 9, subagents: 30, since: 0, gap: null },
  };
  const text = renderContext(report, { home: "/home/me", project: "/code/app" }, columns);
  expect(text.split("\n").filter((line) => widthOf(line) > columns || /\p{Cc}/u.test(line))).toEqual([]);
  expect(text.replace(/\s+/g, " ")).toMatch(
    /^A fresh context of w1:p2 starts at 30,000 tokens \(\$3,000.00 a day\). 3 changes would save about 11,500 .*RULES.md 9,000 \$900.00 .* 36 more 3,600 \$360.00 never .* 9 sessions and 30 subagents .* 3\. Save about 3,000 /,
  );
});

test("with no mod it reads the files, prices the last week, and calls nothing unused across a missing transcript", async () => {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  const agent = new HookCaller(sandbox);
  const context = () => sandbox.run(["context", `pid/${agent.pid}`, "--json"]);
  await agent.fire("SessionStart.startup");
  expect(await context()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no request from a fresh context"),
  });

  sandbox.write("code/app/CLAUDE.md", "See @more.md and `@quoted.md`.");
  for (const name of ["more.md", "quoted.md"]) sandbox.write(`code/app/${name}`, "x".repeat(2400));
  const ago = (days) => ({ timestamp: new Date(Date.now() - days * DAY_MS).toISOString() });
  const listing = { type: "attachment", attachment: { type: "skill_listing", content: "- idle: Rests." } };
  const rows = [usageRow("a", { write: 20_000, ...ago(9) }), usageRow("b", { read: 50_000, ...ago(1) })];
  appendFileSync(agent.transcript, asLines([listing, ...rows]));
  const { total, parts, priced } = JSON.parse((await context()).stdout);
  expect(parts).toMatchObject([
    { name: sandbox.path("code/app/more.md"), tokens: 1000, isEstimate: true },
    { name: sandbox.path("code/app/CLAUDE.md") },
    { name: "idle", isUsed: false },
  ]);
  expect([total.tokens, priced.requests]).toEqual([20_000, 1]);
  expect(total.usdPerDay).toBeCloseTo((20_000 * 0.5e-6) / 7, 8);

  const transcripts = [agent.transcript];
  for (const id of ["c", "d"]) {
    await agent.handOver("A memo.");
    await agent.clear();
    appendFileSync(agent.transcript, asLines([listing, usageRow(id, { write: 21_000, ...ago(0) })]));
    transcripts.push(agent.transcript);
  }
  const afterLosing = async (path) => {
    rmSync(path);
    const { parts, searched } = JSON.parse((await context()).stdout);
    return [parts.at(-1).isUsed, searched.sessions];
  };
  expect(await afterLosing(transcripts[1])).toEqual([null, 2]);
  expect(await afterLosing(transcripts[0])).toEqual([false, 1]);
});
