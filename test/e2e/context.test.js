// `context` on each real agent, against what the scripted API received.
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareCodex } from "../support/codex-home.js";
import { blocks } from "../support/messages-api.js";
import { startMockResponses } from "../support/mock-responses.js";
import { AGENTS, openWith } from "../support/mod-agents.js";
import { ROOT } from "../support/sandbox.js";
import { use, useFleet } from "../support/use.js";

const SERVER = { command: process.execPath, args: [join(ROOT, "test/support/mcp-server.js")] };
const rules = (count, topic) =>
  Array.from({ length: count }, (_, index) => `${topic} rule ${index}: keep the public API as it is.`).join("\n");
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

function writeSkills(fleet, home) {
  for (const name of ["deploy", "idle"])
    fleet.write(
      `${home}/skills/${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: ${`Use it for ${name} work. `.repeat(25)}\n---\nDo it.\n`,
    );
}

/** Waits for a report that fits, as a transcript trails the screen. Parts are given by name. */
function contextOf(fleet, pane, fits = () => true) {
  return fleet.until(
    "the report",
    async () => {
      const { code, stdout } = await fleet.run(["context", pane.id, "--json"]);
      const report = code === 0 && JSON.parse(stdout);
      const named = report && { ...report, named: Object.fromEntries(report.parts.map((part) => [part.name, part])) };
      return named && fits(named) && named;
    },
    pane,
  );
}

/** The scripted API counts no tokens, so a size is held against the bytes that it stands for. */
function expectNear(tokens, bytes) {
  expect(bytes / tokens).toBeGreaterThan(2);
  expect(bytes / tokens).toBeLessThan(4.5);
}

test("the real Claude Code: sizes by file, uses by a subagent, the handoff, and a change that saves what it says", async () => {
  const fleet = await useFleet({
    method: "auto",
    api: { keepBodies: true },
    claude: {
      state: { mcpServers: { tracker: SERVER, wiki: SERVER } },
      settings: { permissions: { allow: ["mcp__tracker"] } },
    },
  });
  const memoryPath = `.claude/projects/${fleet.path("code/app").replace(/\W/g, "-")}/memory/MEMORY.md`;
  const texts = {
    "code/app/CLAUDE.md": `${rules(90, "Main")}\n@more.md`,
    "code/app/more.md": rules(30, "More"),
    [memoryPath]: rules(20, "Old"),
  };
  for (const [path, text] of Object.entries(texts)) fleet.write(path, text);
  writeSkills(fleet, ".claude");
  await fleet.watch();
  const pane = await fleet.agent();
  // A server that connects after the first request is not in that.
  await pane.submit("/mcp");
  for (const name of ["tracker", "wiki"]) await pane.shows(new RegExp(`✔.*${name}|${name}.*✔`));
  await pane.press("esc");
  await pane.shows("for shortcuts");
  await fleet.turn(pane, "Hello");
  const first = fleet.requests()[0];
  await pane.submit("/deploy SAY=Deployed.");
  await pane.shows(/● (Deployed|Done)\./);
  const task = String.raw`{"description":"Look","prompt":"TOOL=mcp__tracker__find:{}\u003b"}`;
  await pane.submit(`ONCE=sub TOOL=Agent:${task};`);
  await pane.shows(/Agent "Look" finished[\s\S]*● Done\./);
  expect(fleet.requests().map(({ tool }) => tool)).not.toContain("mcp__tracker__find");

  const { named, total, searched } = await contextOf(
    fleet,
    pane,
    (one) => one.named.tracker?.isUsed && !one.named.idle.isEstimate && !one.searched.gap,
  );
  expect([total.tokens, searched]).toMatchObject([first.tokens, { sessions: 1, subagents: 1 }]);
  for (const [path, text] of Object.entries(texts)) {
    expect(JSON.stringify(first.body)).toContain(text.split("\n").at(-2));
    expect(named[fleet.path(path)]).toMatchObject({
      group: path === memoryPath ? "memory" : "instructions",
      isEstimate: false,
    });
    expectNear(named[fleet.path(path)].tokens, text.length);
  }
  expect(["wiki", "deploy", "idle"].map((name) => named[name].isUsed)).toEqual([false, true, false]);

  await fleet.turn(pane, "Go on. TOKENS=310000");
  await fleet.rotated(pane);
  await fleet.turn(pane, "And now.");
  const after = await contextOf(fleet, pane, (one) => one.named.handoff && !one.searched.gap);
  const { body, tokens } = fleet.requests().at(-1);
  const sent = body.messages.flatMap(blocks);
  expect(after.total.tokens).toBe(tokens);
  expectNear(after.named.handoff.tokens, bytesOf(sent.find(({ text }) => text?.includes("herd-resume ↻")).text));

  const { names, tokens: saving } = after.changes.find(({ group }) => group === "skills");
  const skillOverrides = Object.fromEntries(names.map((name) => [name, "user-invocable-only"]));
  fleet.write("code/app/.claude/settings.local.json", JSON.stringify({ skillOverrides }));
  await fleet.greetedAgent();
  const listOf = (request) =>
    /The following skills are available.*?\\n\\n.*?(?:\\n\\n|")/.exec(
      JSON.stringify(request.body.messages).replaceAll('\\"', "''"),
    )[0];
  expectNear(saving, listOf(first).length - listOf(fleet.requests().at(-1)).length);
});

test("the real Codex: estimates by file, and a skill that only a subagent used", async () => {
  const fleet = await useFleet();
  const responses = use(await startMockResponses());
  prepareCodex(fleet, responses.url, [fleet.path("code/app")]);
  await fleet.cli("install", "--agent", "codex");
  const path = fleet.write("code/app/AGENTS.md", rules(120, "Main"));
  writeSkills(fleet, ".codex");
  const { CODEX_HOME, MOCK_API_KEY } = fleet.env;
  const command = "codex --no-daemon --dangerously-bypass-hook-trust";
  const pane = await fleet.herdr.open(fleet.path("code/app"), command, { CODEX_HOME, MOCK_API_KEY });
  await pane.shows(/Ask Codex[\s\S]*code\/app/);
  await pane.submit("Hand it on. SUBAGENT=deploy");
  const { named, total, searched, changes } = await contextOf(
    fleet,
    pane,
    (one) => one.named.deploy?.isUsed && !one.searched.gap,
  );
  expect([total.tokens, searched.subagents, named.idle.isUsed, named[path].isEstimate]).toEqual([
    11_980,
    1,
    false,
    true,
  ]);
  expectNear(
    named[path].tokens,
    bytesOf(responses.requests[0].given.find((text) => text.includes("Main rule 119"))) - 500,
  );
  expect(changes).toMatchObject([{ type: "halve", names: [path] }]);
});

test.each([
  ["pi", ".pi/agent", (home) => `read:{"path":"${home}/skills/deploy/SKILL.md"}`],
  ["opencode", ".config/opencode", () => 'skill:{"id":"deploy"}'],
])("the real %s: estimates by file, a used and an unused skill, and the handoff", async (kind, home, call) => {
  const { fleet, open } = await openWith(kind, {
    prepare(sandbox, url) {
      AGENTS[kind].prepare(sandbox, url);
      sandbox.write("code/app/AGENTS.md", rules(90, "Main"));
      writeSkills(sandbox, home);
    },
  });
  const pane = await open();
  await pane.turn(`Ship it. TOOL=${call(fleet.path(home))};`);
  await pane.turn("Go on. TOKENS=310000");
  await fleet.rotated(pane);
  await pane.turn("And now.");
  const { named, total } = await contextOf(fleet, pane, (one) => one.named.handoff && !one.searched.gap);
  const { body, tokens } = fleet.requests().at(-1);
  const system = body.system.map(({ text }) => text).join("\n");
  expect([total.tokens, named.deploy.isUsed, named.idle.isUsed]).toEqual([tokens, true, false]);
  expectNear(named[fleet.path("code/app/AGENTS.md")].tokens, /Main rule 0[\s\S]*Main rule 89.*/.exec(system)[0].length);
  expectNear(
    named.idle.tokens,
    system.match(/<skill>[\s\S]*?<\/skill>/g).find((text) => text.includes(">idle<")).length,
  );
  expectNear(named["recall tool"].tokens, bytesOf(body.tools.find(({ name }) => name === "herd_resume_recall")));
});
