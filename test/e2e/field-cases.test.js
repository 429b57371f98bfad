// The numbered cases from the field that turn on what the real agent does.
import { describe, expect, test } from "vitest";
import { RESUME_PROMPT } from "../support/fleet.js";
import { HERDR_NAME } from "../support/herdr.js";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

const firstPromptAfter = (fleet, { sessionAfter }) =>
  fleet.requests().find(({ session }) => session === sessionAfter).prompt;

describe(`field cases with real Claude Code in ${HERDR_NAME}`, () => {
  test("in vim NORMAL mode the rotation completes with no clipped or doubled text", async () => {
    const fleet = await useFleet({ claude: { state: { editorMode: "vim" } }, config: { quiet_period: "1h" } });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.shows("INSERT");
    await pane.submit("TOKENS=310000");
    await pane.shows("memo saved");
    await sleep(500);
    await pane.press("esc");
    await fleet.until("NORMAL mode", async () => !(await pane.text()).includes("INSERT"), pane);
    fleet.configure({ quiet_period: "0s", autostart: false });
    expect(firstPromptAfter(fleet, await fleet.rotated(pane))).toBe(RESUME_PROMPT);
    expect(new Set(fleet.requests().map(({ prompt }) => prompt))).toEqual(new Set(["TOKENS=310000", RESUME_PROMPT]));
  });

  test("a long resume prompt with a mention, quotes and CJK arrives unchanged", async () => {
    const prompt = `Read @notes/plan.md, then "go on": ${"続きをお願いします。".repeat(8)} ${"and keep the API ".repeat(4)}as it is`;
    const fleet = await useFleet({ config: { resume_prompt: prompt } });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000");
    expect(firstPromptAfter(fleet, await fleet.rotated(pane))).toBe(prompt);
  });

  test("a background server holds nothing up, and the memo lists it", async () => {
    const fleet = await useFleet({ api: { keepText: true } });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000 BACKGROUND=120");
    const { sessionAfter } = await fleet.rotated(pane);
    expect(fleet.requests().find(({ session }) => session === sessionAfter).given).toMatch(/\(shell\).*sleep 120/);
  });

  test("a nested claude -p past the threshold runs to its own answer, and the parent keeps its memo", async () => {
    const fleet = await useFleet({
      config: { quiet_period: "1h" },
      claude: { settings: { permissions: { allow: ["Bash"] } } },
    });
    fleet.write(
      "bin/nested",
      "#!/bin/sh\nclaude -p 'TOKENS=400000 STEPS=4 SAY=Its own answer.' > ~/nested </dev/null\n",
      { mode: 0o755 },
    );
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000");
    await pane.shows("memo saved");
    const { memoPath } = await fleet.row(pane);
    const readMemo = () => fleet.read(memoPath.slice(fleet.home.length));
    const memo = readMemo();
    await pane.submit('TOOL=Bash:{"command":"nested"}; SAY=Nested\\nended.');
    await fleet.until("the nested run", () => fleet.read("nested"), pane);
    await fleet.reaches(pane, { state: "idle" });
    expect([fleet.read("nested"), readMemo(), fleet.typed()]).toEqual(["Its own answer.\n", memo, []]);
    expect(memo).toContain("MEMO-");
    expect(fleet.requests().filter(({ target }) => target?.startsWith("echo step"))).toHaveLength(4);
    expect((await fleet.status()).agents).toHaveLength(1);
  });

  test("beside a command and a skill that start with clear, the built-in /clear runs", async () => {
    const fleet = await useFleet();
    fleet.write(".claude/commands/clear-cache.md", "Clear the cache.");
    fleet.write(
      ".claude/skills/clearance/SKILL.md",
      "---\nname: clearance\ndescription: Clears things\n---\nClear them.",
    );
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("/clear-cache");
    await pane.shows("Done.");
    await pane.submit("TOKENS=310000");
    expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed", tokensAfter: 20_000 });
  });
});
