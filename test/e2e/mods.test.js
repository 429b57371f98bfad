// pi and OpenCode, which share one driver. Each test runs on both real programs.
import { describe, expect, test } from "vitest";
import { HERDR_NAME } from "../support/herdr.js";
import { AGENTS, openWith } from "../support/mod-agents.js";
import { sleep } from "../support/until.js";

describe.each(Object.keys(AGENTS))(`the real %s in ${HERDR_NAME}`, (kind) => {
  test("rotates in mid-turn with no key, and loses no step, no word and no draft", { tags: ["smoke"] }, async () => {
    const { fleet, open } = await openWith(kind);
    const pane = await open();
    await pane.turn("Never edit vendor/.");
    await pane.send("ONCE=work Convert the parser. TOKENS=296000 STEPS=12 DELAY=200 MEMO_DELAY=600");
    await pane.type("half a thought");
    const rotation = await fleet.rotated(pane);
    expect(rotation).toMatchObject({ kind, method: "in-place", outcome: "resumed", cause: "size" });
    expect(rotation.checked).toEqual(["can-swap", "memo-read-context", "memo-on-disk", "next-request-small"]);
    const [fork, ...moreForks] = fleet.forks();
    const first = fleet.requests().find(({ markersSeen }) => markersSeen.includes(fork.markerWritten));
    const next = JSON.stringify(first.body.messages);
    expect([moreForks, first.tokens < 40_000]).toEqual([[], true]);
    expect(next).toMatch(/Open now.*Convert the parser.*Never edit vendor/);
    const before = fleet.requests().filter(({ time, target }) => time < first.time && target);
    const unseen = before.filter(({ callIds }) => !fork.resultsSeen.includes(callIds[0]));
    expect(unseen.length).toBeGreaterThan(0);
    for (const { target } of unseen) expect(next).toContain(target);
    await fleet.reaches(pane, { state: "idle", phase: "watching", rotations: 1, needsPerson: false });
    await pane.shows("half a thought");
    expect([fleet.typed(), fleet.alerts()]).toEqual([[], []]);
  });

  test("rotates at a turn's end, and is in every view", async () => {
    const { fleet, open } = await openWith(kind);
    const pane = await open();
    await pane.turn(`Run it. TOOL=${AGENTS[kind].shell}:{"command":"echo rare_name; npm test; exit 3"};`);
    await pane.turn("Go on. TOKENS=310000");
    expect(await fleet.rotated(pane)).toMatchObject({
      kind,
      method: "in-place",
      outcome: "injected",
      tokensBefore: 310_000,
    });
    await pane.turn('Look. TOOL=herd_resume_recall:{"query":"rare_name"};');
    const { body, tokens } = fleet.requests().at(-1);
    expect(JSON.stringify(body.messages.at(-1))).toMatch(/Recalled from.*rare_name/);
    expect(tokens).toBeLessThan(40_000);
    await fleet.reaches(pane, { kind, state: "idle", tokens, method: "in-place" });

    const ledger = JSON.parse(await fleet.cli("ledger", pane.id, "--json"));
    expect(ledger.requests.map(({ state }) => state)).toEqual(["answered", "answered", "answered"]);
    expect(await fleet.cli("ledger", pane.id)).toMatch(/exit 3/);
    expect(await fleet.cli("memo", pane.id)).toContain(fleet.forks()[0].markerWritten);
    expect(await fleet.cli("history")).toContain(pane.id);
    const paid = [...fleet.requests(), ...(AGENTS[kind].tellsMemoUsage ? fleet.forks() : [])];
    const { total } = JSON.parse(await fleet.cli("cost", "--json"));
    const { input, cacheRead, cacheWrite } = total.tokens;
    expect(input + cacheRead + cacheWrite).toBe(paid.reduce((sum, one) => sum + one.tokens, 0));
    expect((await fleet.run(["doctor"])).stdout).toMatch(/ok .*The mod answers in w1:p1.*\nok .*ended as injected/);

    await fleet.cli("forget", pane.id);
    expect(await fleet.cli("recall", "rare_name", "--pane", pane.id)).toContain("nothing");
    expect((await fleet.spawn(["grep", "-rl", "rare_name", ...AGENTS[kind].ours]).done).stdout).toBe("");
    await fleet.cli("uninstall", "--agent", kind);
    expect(fleet.read(AGENTS[kind].modPath)).toBeNull();
  });

  test("honours an opt-out of one pane and a pause, and rotates when asked to", async () => {
    const { fleet, open } = await openWith(kind, { projects: ["app", "api"] });
    const held = await open();
    await held.turn("Hello");
    const optedOut = await open({ project: "api", env: { CLAUDE_AUTO_RESUME: "0" } });
    await fleet.reaches(held, { kind, state: "idle" });
    await fleet.cli("pause", held.id);
    for (const pane of [optedOut, held]) await pane.turn("Work. TOKENS=310000 STEPS=4 DELAY=200");
    await fleet.reaches(optedOut, { phase: /due|asked|ready/, reason: /opted out/ });
    await fleet.reaches(held, { reason: /paused/ });
    await sleep(1500);
    expect(fleet.rotations()).toEqual([]);
    await fleet.cli("unpause", held.id);
    await fleet.rotated(held);
    await held.turn("More.");
    await fleet.cli("rotate", held.id);
    expect(await fleet.rotated(held, 2)).toMatchObject({ trigger: "command" });
    expect(fleet.rotations(optedOut)).toEqual([]);
  });

  test("gets the person's words after a compaction of its own", async () => {
    const { fleet, open } = await openWith(kind);
    const pane = await open();
    await pane.turn("Never edit vendor/.");
    await pane.turn("Use tabs.");
    await pane.send("/compact", () => fleet.api.requests.some(({ kind }) => kind === "compact"));
    await fleet.until(
      "our text",
      () => fleet.list(".local/state/herd-resume/notes").some((name) => name.includes("handoff")),
      pane,
    );
    await sleep(1000);
    await pane.turn("Go on.");
    expect(JSON.stringify(fleet.requests().at(-1).body.messages)).toMatch(
      /Facts from before the compaction.*Never edit vendor/,
    );
    expect(fleet.alerts()).toEqual([]);
  });
});

test("OpenCode's panes in one folder are told apart, and a long result that the memo has not seen stays whole", async () => {
  const { fleet, open } = await openWith("opencode");
  const one = await open();
  await one.turn("The first pane's words.");
  const two = await open();
  await sleep(20_000);
  const long = Array(8).fill('TOOL=shell:{"command":"seq 1000 1900"};').join(" ");
  await two.send(`ONCE=work TOKENS=305000 DELAY=200 MEMO_DELAY=700 ${long}`);
  await fleet.rotated(two);
  const first = fleet.requests().find(({ markersSeen }) => markersSeen.length > 0);
  expect(first.given).toContain("1899\n1900");
  expect(first.given).not.toContain("first pane");
  expect((await fleet.status()).agents.map(({ pane, rotations }) => [pane, rotations]).sort()).toEqual([
    [one.id, 0],
    [two.id, 1],
  ]);
});

test("pi hands over nothing that /tree has taken back, and keeps the words through /fork", async () => {
  const { fleet, open } = await openWith("pi");
  const pane = await open();
  await pane.turn("Use tabs.");
  await pane.turn("Drop the table.");
  await pane.submit("/tree");
  for (const key of ["up", "enter", "enter", "ctrl+c"]) await sleep(500).then(() => pane.press(key));
  await pane.turn("Add an index.");
  await pane.submit("/clone");
  await pane.shows("Cloned");
  await pane.turn("Go on. TOKENS=310000");
  await fleet.rotated(pane);
  await pane.turn("More.");
  const { given } = fleet.requests().at(-1);
  expect(given).toMatch(/Use tabs[\s\S]*Add an index/);
  expect(given).not.toContain("Drop the table");
});

test("an OpenCode session that could be either pane's is listed by its id, and either's opt-out holds it", async () => {
  const { fleet, open } = await openWith("opencode");
  const pane = await open();
  const optedOut = await open({ env: { CLAUDE_AUTO_RESUME: "0" } });
  await optedOut.type("half a thought");
  await pane.turn("Work. TOKENS=310000");
  const isHeld = ({ session, pane, reason }) => session && pane === null && /opted out/.test(reason);
  const row = await fleet.until("its row", async () => (await fleet.status()).agents.find(isHeld), pane);
  expect(await fleet.cli("ledger", `session/${row.session.slice(-8)}`)).toContain("Work. TOKENS");
  expect([fleet.forks(), fleet.rotations()]).toEqual([[], []]);
});
