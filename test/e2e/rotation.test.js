import { readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RESUME_PROMPT } from "../support/fleet.js";
import { HERDR_NAME, Herdr } from "../support/herdr.js";
import { use, useFleet } from "../support/use.js";

const ONE_CYCLE = ['pasted "/clear"', "pressed Enter", `pasted "${RESUME_PROMPT}"`, "pressed Enter"];
const withoutResends = (typed) => typed.filter((message) => message !== "pressed Enter again");

describe(`real Claude Code in ${HERDR_NAME}`, () => {
  test("six agents, two in one folder, each rotate three times and get their own memos", async () => {
    const projects = ["app", "app", "api", "my site", "café", "設計"];
    const fleet = await useFleet({ projects, config: { threshold: "100k" }, api: { rate: 20_000 } });
    await fleet.watch();
    const panes = await Promise.all(projects.map((project) => fleet.agent({ project })));
    // Each context takes five or six steps to be asked, and the memo carries the steps left.
    for (const pane of panes) await pane.submit("Convert the parser. STEPS=19");
    for (const pane of panes) await fleet.rotated(pane, 3);
    // Before the pause, which alerts if it falls between a paste and its Enter.
    expect(fleet.alerts()).toEqual([]);
    await fleet.cli("pause");

    for (const pane of panes) {
      const rotations = fleet.rotations(pane).slice(0, 3);
      expect(withoutResends(fleet.typed(pane)).slice(0, 12)).toEqual([...ONE_CYCLE, ...ONE_CYCLE, ...ONE_CYCLE]);
      for (const [index, { sessionBefore, sessionAfter, outcome, memoPath }] of rotations.entries()) {
        const [marker, ...others] = fleet
          .requests()
          .flatMap((request) => (request.session === sessionBefore && request.markerWritten) || []);
        const first = fleet.requests().find((request) => request.session === sessionAfter);
        expect([outcome, others]).toEqual(["resumed", []]);
        expect(first).toMatchObject({
          prompt: RESUME_PROMPT,
          markersSeen: [marker],
          endsSeen: [marker.replace("MEMO", "END")],
        });
        expect(sessionBefore).toBe(rotations[index - 1]?.sessionAfter ?? sessionBefore);
        expect(readFileSync(memoPath, "utf8")).toContain(marker);
        expect(statSync(memoPath).mode & 0o777).toBe(0o600);
      }
    }
  });

  test("an agent that crosses on its last request is asked at Stop, and the handoff takes one request", {
    tags: ["smoke"],
  }, async () => {
    const fleet = await useFleet({ api: { keepText: true } });
    fleet.write("code/app/notes.txt", "");
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("BACKGROUND=300");
    await pane.shows("Done.");
    await pane.submit("TOKENS=310000 SAY=The answer is 42.");
    const rotation = await fleet.rotated(pane);
    const old = fleet.requests().filter((request) => request.session === rotation.sessionBefore);
    expect(old.slice(-2).map((request) => Boolean(request.markerWritten))).toEqual([false, true]);
    const { given } = fleet.requests().find((request) => request.session === rotation.sessionAfter);
    for (const note of ["?? notes.txt", "The answer is 42.", "sleep 300", `${rotation.sessionBefore}.jsonl`])
      expect(given).toContain(note);
    expect(rotation).toMatchObject({ trigger: "threshold", tokensAfter: 20_000 });
    expect(await fleet.row(pane)).toMatchObject({
      host: "default",
      kind: "claude",
      threshold: 300_000,
      phase: "watching",
    });
  });

  test("a long turn is asked within 3 requests of crossing, after a checkpoint that uses a tool", async () => {
    const fleet = await useFleet({ config: { checkpoint: "Run: echo checkpoint" } });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("Hello");
    await pane.shows("Done.");
    await pane.submit("TOKENS=295000 STEPS=12");
    const { sessionBefore } = await fleet.rotated(pane);
    const past = fleet.requests().filter((request) => request.session === sessionBefore && request.tokens >= 300_000);
    expect(past.findIndex((request) => request.target === "echo checkpoint")).toBeOneOf([1, 2, 3]);
    expect(past.at(-2).target).toBe("echo checkpoint");
    expect(past.at(-1).markerWritten).toBeDefined();
    await pane.shows("Resumed from MEMO-");
    expect(fleet.requests().filter((request) => request.target?.startsWith("echo step"))).toHaveLength(12);
  });

  test.each(["en", "ja"])("a 17,000-character memo arrives whole (%s)", async (language) => {
    const fleet = await useFleet({ config: { language }, api: { keepText: true } });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000 MEMO_CHARS=17000");
    const { sessionAfter } = await fleet.rotated(pane);
    const { reply } = fleet.requests().find((request) => request.markerWritten);
    const given = new Set(
      fleet
        .requests()
        .find((request) => request.session === sessionAfter)
        .given.split("\n"),
    );
    expect(reply.length).toBeGreaterThan(17_000);
    expect(
      reply
        .split("\n")
        .slice(1, -1)
        .filter((line) => !given.has(line)),
    ).toEqual([]);
  });

  test("a hook starts one supervisor for two herdr sessions, and it follows a moved pane and ends with the agents", async () => {
    const fleet = await useFleet({ config: { autostart: true } });
    const second = await use(new Herdr(fleet, "night")).start();
    await fleet.herdr.open(fleet.home);
    const optedOut = await fleet.agent({ herdr: second, env: { CLAUDE_AUTO_RESUME: "0" } });
    const pid = await fleet.until("a supervisor", () => fleet.supervisorPid());
    const panes = [
      await fleet.agent(),
      await fleet.agent({ herdr: second, env: { CLAUDE_CHECKPOINT_TOKENS: "0.1m" } }),
    ];
    await panes[0].call("pane.move", { destination: { type: "new_tab", workspace_id: "w1" } });
    await optedOut.submit("TOKENS=310000");
    await panes[0].submit("TOKENS=310000");
    await panes[1].submit("TOKENS=110000");
    await fleet.until("both rotations", () => fleet.rotations().length === 2);
    await optedOut.shows("Type /clear when you are ready");
    expect(
      fleet
        .rotations()
        .map(({ host, pane }) => `${host}/${pane}`)
        .sort(),
    ).toEqual(["default/w1:p2", "night/w2:p1"]);
    expect([fleet.supervisorPid(), fleet.typed(optedOut)]).toEqual([pid, []]);
    await Promise.all([second.close(), fleet.herdr.close()]);
    await fleet.until("the supervisor to end", () => !fleet.supervisorPid());
  });
});
