// Codex as people start it: under its shared server, which runs the threads of every pane.
import { describe, expect, test } from "vitest";
import { prepareCodex, trustHooks } from "../support/codex-home.js";
import { HERDR_NAME } from "../support/herdr.js";
import { startMockResponses } from "../support/mock-responses.js";
import { sleep } from "../support/until.js";
import { use, useFleet } from "../support/use.js";

async function servedFleet() {
  const { requests, url } = use(await startMockResponses());
  const prepare = (sandbox) => prepareCodex(sandbox, url, [sandbox.path("code/app"), sandbox.path("code/api")]);
  const fleet = await useFleet({ method: "auto", install: false, projects: ["app", "api"], prepare });
  await fleet.cli("install", "--agent", "codex");
  await fleet.watch();
  let isTrusted = false;
  async function open(project = "app", env = {}) {
    const pane = await fleet.herdr.open(fleet.path("code", project), "codex", env);
    if (!isTrusted) {
      await pane.shows("Hooks need review");
      await trustHooks(pane);
      isTrusted = true;
    }
    await pane.shows(new RegExp(`Ask Codex[\\s\\S]*code/${project}`));
    return pane;
  }
  const afterSummary = () => requests.slice(requests.findIndex(({ isSummary }) => isSummary) + 1);
  return { fleet, requests, open, afterSummary };
}

describe(`the real Codex under its shared server, in ${HERDR_NAME}`, () => {
  test("is compacted between two commands with no key, and goes on with our text", { tags: ["smoke"] }, async () => {
    const { fleet, requests, open, afterSummary } = await servedFleet();
    const pane = await open();
    await pane.submit("Never edit vendor/. TOKENS=220000 STEPS=9 SLEEP=1 DELAY=500");
    await fleet.until("its first request", () => requests.length > 0, pane);
    await pane.type("half a thought");
    const rotation = await fleet.rotated(pane);
    expect(rotation).toMatchObject({
      kind: "codex",
      method: "in-place",
      outcome: "resumed",
      tokensBefore: 220_000,
      memoPath: null,
    });
    expect(rotation.checked).toEqual(["own-summary", "next-request-small"]);
    const { outputs } = requests.find(({ isSummary }) => isSummary);
    expect(outputs).toContain("slept");
    expect(outputs).not.toMatch(/aborted|interrupted/);
    expect(afterSummary()[0].given.join("\n")).toMatch(/## Open now[\s\S]*Never edit vendor/);
    await fleet.reaches(pane, { state: "idle", phase: "watching", tokens: 12_000, needsPerson: false });
    expect(afterSummary()).toHaveLength(3);
    await pane.shows("half a thought");
    expect([fleet.typed(), fleet.alerts()]).toEqual([[], []]);
  });

  test("finishes its turn when its summary fails, with one alert and no rotation on record", async () => {
    const { fleet, open, afterSummary } = await servedFleet();
    const pane = await open();
    await pane.submit("Work. TOKENS=220000 STEPS=5 DELAY=500 SUMMARY=400");
    await pane.shows("Done.");
    expect(afterSummary().length).toBeGreaterThan(0);
    await fleet.until("the alert", () => fleet.alerts().length > 0, pane);
    expect([fleet.alerts().map(({ code }) => code), fleet.rotations()]).toEqual([["mod-failed"], []]);
  });

  test("keeps a goal going, and a background terminal", async () => {
    const { fleet, requests, open, afterSummary } = await servedFleet();
    const pane = await open();
    await pane.submit("Serve. BACKGROUND=600");
    await pane.shows("Done.");
    await pane.submit("/goal Finish the parser. TOKENS=220000 STEPS=3 DELAY=500");
    expect(await fleet.rotated(pane)).toMatchObject({ method: "in-place", outcome: "resumed" });
    await fleet.until("the goal's next turn", () => afterSummary().length > 5, pane);
    await pane.shows(/1 background terminal[\s\S]*Pursuing goal/);
    expect(requests.find(({ isSummary }) => isSummary).outputs).not.toMatch(/aborted/);
    expect(fleet.typed()).toEqual([]);
  });

  test("is compacted at a turn's end and starts nothing, while the pane that has opted out is left alone", async () => {
    const { fleet, requests, open, afterSummary } = await servedFleet();
    const pane = await open();
    const optedOut = await open("api", { CLAUDE_AUTO_RESUME: "0" });
    await optedOut.submit("Other words. TOKENS=220000");
    await fleet.reaches(optedOut, { state: "idle", reason: /opted out/ });
    await pane.submit("Use rare_name. TOKENS=220000");
    expect(await fleet.rotated(pane)).toMatchObject({ method: "in-place", outcome: "injected" });
    await sleep(1500);
    expect([afterSummary(), fleet.rotations(optedOut)]).toEqual([[], []]);
    await pane.submit("Look. RECALL=rare_name");
    const { outputs, given } = await fleet.until(
      "the hits",
      () => requests.find(({ outputs }) => outputs.includes("Recalled")),
      pane,
    );
    expect(outputs).toContain("Use rare_name");
    expect(given.join("\n")).toMatch(/Facts from before the compaction[\s\S]*Use rare_name/);
    expect(given.join("\n")).not.toContain("Other words");
  });

  test("a command from a session's own box means that session, and not the pane that started the server", async () => {
    const { fleet, open } = await servedFleet();
    const panes = [await open(), await open("api")];
    for (const pane of panes) {
      await pane.submit("Hello");
      await pane.shows("Done.");
      await fleet.reaches(pane, { state: "idle", phase: "watching" });
    }
    const command = fleet.command.join(" ");
    await panes[1].type("!");
    await panes[1].submit(`${command} skip; ${command} pause`);
    await panes[1].shows("only this agent");
    const rows = await Promise.all(panes.map((pane) => fleet.row(pane)));
    expect(rows.map(({ holds }) => holds)).toEqual([[], ["paused", "skipped"]]);
  });
});
