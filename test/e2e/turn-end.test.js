import { expect, test } from "vitest";
import { swapFaults } from "../support/swaps.js";
import { useFleet } from "../support/use.js";

test("real Claude Code rotates at a turn's end past 75%, from a warm cache, and answers a prompt sent meanwhile", async () => {
  const fleet = await useFleet({ method: "in-place", api: { cache: "1h", keepText: true } });
  await fleet.watch();
  const pane = await fleet.greetedAgent();
  await fleet.turn(pane, "TOKENS=210000 STEPS=2");
  await fleet.until("the cache", async () => (await fleet.row(pane)).tokens === 213_000, pane);
  const { cache } = await fleet.row(pane);
  expect(Math.abs(cache.endsAt - fleet.requests().at(-1).time - 3_600_000)).toBeLessThan(1000);
  expect(cache.missUsd).toBeCloseTo(0.213 * (8 - 0.2));
  expect(await fleet.cli("status")).toMatch(/CACHE, MISS.*(59|60)m \$1\.66/s);
  expect(await fleet.cli("explain", pane.id)).toMatch(
    /Cache +ends \d\d:\d\d, a miss costs \$1\.66\nEarly +at a turn's end from 225k; a memo in 51m/,
  );

  await fleet.turn(pane, "TOKENS=226000 STEPS=2 MEMO_DELAY=2500");
  const fork = await fleet.until("the fork", () => fleet.forks()[0], pane);
  await fleet.turn(pane, "One more thing.");
  const rotation = await fleet.rotated(pane);
  await fleet.turn(pane, "Go on.");
  expect(rotation).toMatchObject({ cause: "turn-end", trigger: "threshold", method: "in-place" });
  expect(fork.cacheRead).toBeGreaterThan(226_000);
  expect((await fleet.firstAfter(rotation)).given).toContain("One more thing.");
  expect([fleet.forks().length, swapFaults(fleet.api.requests)]).toEqual([1, []]);
  expect(await fleet.cli("history")).toMatch(/turn-end +in-place/);
  const { memos } = JSON.parse(await fleet.cli("cost", "--json"));
  expect(memos).toMatchObject({ requests: 1, tokens: { cacheRead: fork.cacheRead } });
});

test('with threshold = "auto", real Claude Code is rotated at the size that status gives, with its reason', async () => {
  const fleet = await useFleet({ method: "in-place", api: { cache: "1h" } });
  fleet.configure({ threshold: "Auto", early: false, autostart: false });
  await fleet.watch();
  const pane = await fleet.greetedAgent();
  const before = await fleet.until("its start", async () => {
    const row = await fleet.row(pane);
    return row.cache && !/start of \S+ \(assumed/.test(row.thresholdSource) && row;
  });
  expect(before.thresholdSource).toMatch(/^auto in config\.toml, .* for a start of \d+k, .* a one-hour cache$/);
  await fleet.turn(pane, "TOKENS=30000 STEPS=20");
  await fleet.reaches(pane, { tokens: 60_000, state: "idle" });
  const { threshold } = await fleet.row(pane);
  expect([fleet.forks(), threshold > before.threshold]).toEqual([[], true]);
  expect(await fleet.cli("status")).toMatch(new RegExp(`${threshold / 1000}k.*tokens a request`, "s"));
  await fleet.turn(pane, "TOKENS=260000");
  expect(await fleet.rotated(pane)).toMatchObject({ cause: "size", method: "in-place" });
});

test("where the usage names no lifetime, explain says that the cache trigger is off", async () => {
  const fleet = await useFleet({ method: "in-place" });
  const pane = await fleet.greetedAgent();
  await fleet.turn(pane, "TOKENS=150000");
  await fleet.reaches(pane, { tokens: 150_000, state: "idle" });
  expect((await fleet.row(pane)).cache).toBeNull();
  expect(await fleet.cli("explain", pane.id)).toContain("The cache trigger is off");
});
