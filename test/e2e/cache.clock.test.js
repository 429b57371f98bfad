// On the real clock. The agents are idle for nearly all of it, so it runs beside other tests.
import { expect, test } from "vitest";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

const MINUTE = 60_000;
const LIFETIME = process.env.CACHE_LIFETIME ?? "5m";
const [MEMO_AFTER, LASTS] = { "5m": [4, 5], "1h": [51, 60] }[LIFETIME].map((minutes) => minutes * MINUTE);

test(`idle real Claude Code agents, with a ${LIFETIME} cache`, { timeout: 3 * LASTS }, async () => {
  const fleet = await useFleet({ method: "in-place", api: { cache: LIFETIME } });
  await fleet.watch();
  const agents = {};
  for (const name of ["away", "back", "paused", "asleep"]) {
    const pane = await fleet.agent();
    await fleet.turn(pane, `Hello ${name}`);
    await fleet.turn(pane, "TOKENS=210000");
    await fleet.reaches(pane, { tokens: 210_000, state: "idle" });
    const { session, time } = fleet.requests().at(-1);
    agents[name] = { pane, time, forks: () => fleet.forks().filter((fork) => fork.session === session) };
  }
  const { away, back, paused, asleep } = agents;
  await fleet.cli("pause", paused.pane.id);
  const { pid } = await fleet.row(asleep.pane);
  process.kill(pid, "SIGSTOP");
  await sleep(asleep.time + LASTS + 5000 - Date.now());
  process.kill(pid, "SIGCONT");

  const [memo] = away.forks();
  expect(Math.abs(memo.time - away.time - MEMO_AFTER)).toBeLessThan(15_000);
  expect(memo.cacheRead).toBeGreaterThan(209_000);
  expect((await fleet.row(away.pane)).reason).toMatch(/when its cache ends/);
  await fleet.turn(back.pane, "I am back.");
  expect(fleet.requests().at(-1).cacheRead).toBeGreaterThan(209_000);
  await fleet.reaches(back.pane, { phase: "watching" });
  await fleet.cli("pause", back.pane.id);

  await sleep(memo.time + LASTS - Date.now());
  const rotation = await fleet.rotated(away.pane);
  await fleet.turn(away.pane, "Good morning.");
  expect(rotation).toMatchObject({
    cause: "cache",
    trigger: "threshold",
    at: expect.toSatisfy((at) => at > memo.time + LASTS),
  });
  expect(await fleet.firstAfter(rotation)).toMatchObject({
    markersSeen: [memo.markerWritten],
    tokens: expect.toSatisfy((size) => size < 50_000),
  });
  expect(Object.values(agents).map(({ forks }) => forks().length)).toEqual([1, 1, 0, 0]);
  expect([fleet.history().length, fleet.alerts()]).toEqual([1, []]);
  expect(fleet.api.requests.filter(({ kind, session }) => kind === "compact" && session === memo.session)).toEqual([]);
});
