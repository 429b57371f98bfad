import { describe, expect, test } from "vitest";
import { ASK, scene } from "../support/sim/scene.js";

const MINUTE = 60_000;
const config = { threshold: 300_000 };

/** An agent that has just ended a turn at this size. */
async function idleAt(tokens, options) {
  const stage = await scene({ mod: true, cache: "5m", config, ...options });
  await stage.say("Work.", { tokens }, 2000);
  return { ...stage, causes: () => stage.world.history().map(({ cause, trigger }) => `${cause} ${trigger}`) };
}

describe("in place", () => {
  test.each([
    [224_000, []],
    [225_000, ["turn-end threshold"]],
    [300_000, ["size threshold"]],
  ])("a turn that ends at %i gives %j", async (tokens, wanted) => {
    const { world, causes } = await idleAt(tokens);
    await world.run(MINUTE);
    expect(causes()).toEqual(wanted);
  });

  test.each([
    ["5m", 4, 5],
    ["1h", 51, 60],
  ])("with a %s cache the memo comes after %i minutes, and the swap %i after that", async (cache, first, second) => {
    const { world, agent, causes } = await idleAt(150_000, { cache });
    await world.run(first * MINUTE - 10_000);
    expect(agent.mod.forks).toHaveLength(0);
    await world.run(second * MINUTE);
    expect([agent.mod.forks.length, causes(), world.status(agent).reason]).toEqual([
      1,
      [],
      expect.stringMatching(/cache ends/),
    ]);
    await world.run(20_000);
    expect([agent.mod.forks.length, causes(), world.alerts()]).toEqual([1, ["cache threshold"], []]);
  });

  test("the cache counts from the start of a long turn's last request, and not from its answer", async () => {
    const { world, agent, say } = await scene({ mod: true, cache: "5m", config });
    await say("Work.", { tokens: 150_000, steps: 3, requestMs: 90_000 }, 7 * MINUTE);
    expect(world.record(agent).context.cache.renewedAt + 5 * MINUTE).toBeLessThanOrEqual(agent.session.cacheEndsAt);
    await world.run(2 * MINUTE);
    expect(agent.mod.forks).toHaveLength(1);
  });

  test("whoever returns before the cache ends keeps the context, and the memo turns up at no later clear", async () => {
    const { world, agent, say, causes, memoFiles } = await idleAt(150_000);
    await world.run(7 * MINUTE);
    await say("Back.", {}, 3 * MINUTE);
    expect([causes(), agent.session.tokens, memoFiles()]).toEqual([[], 151_000, []]);
    await say("/clear");
    expect(agent.session.given).toBe("");
  });

  test("a person's /clear while the memo waits still means forget", async () => {
    const { world, agent, say, causes } = await idleAt(150_000);
    await world.run(7 * MINUTE);
    await say("/clear");
    expect([agent.mod.forks.length, causes(), agent.session.given]).toEqual([1, [], ""]);
  });

  test("turns that start by themselves cost no further memo", async () => {
    const { world, agent } = await idleAt(150_000);
    for (let tick = 0; tick < 5; tick++) {
      await world.run(4.5 * MINUTE);
      agent.submit("<task-notification>tick", "agent");
    }
    expect(agent.mod.forks).toHaveLength(1);
  });

  test.each([
    [7, []],
    [10, ["cache threshold"]],
  ])("a turn that stands still for %i minutes costs one memo, and gives %j", async (minutes, wanted) => {
    const { world, agent, say, causes } = await idleAt(150_000);
    await say("Run the long job.", { steps: 1, toolMs: minutes * MINUTE }, (minutes + 1) * MINUTE);
    expect([agent.mod.forks.length, causes(), agent.turn, world.alerts()]).toEqual([1, wanted, null, []]);
  });

  test("a memo of a turn that is then rewound is not used", async () => {
    const { world, agent, say, causes } = await idleAt(150_000);
    world.once("forked", () => agent.mod.rewind());
    await say("Go on.", { tokens: 230_000 }, 30_000);
    expect([agent.mod.forks.length, causes()]).toEqual([1, []]);
  });

  test("an order that is repeated after a prompt is that prompt's one memo", async () => {
    const { world, agent, say } = await idleAt(150_000);
    world.forkMs = 60_000;
    const { runReport } = agent.mod;
    agent.mod.runReport = async (options) => {
      const answer = await runReport.call(agent.mod, options);
      if (!answer.stdout.includes('"fork"')) return answer;
      agent.mod.runReport = runReport;
      agent.submit("More.", "person", { steps: 1, toolMs: 5000, growth: 0 });
      return { exitCode: 1, stdout: "" };
    };
    await say("Go on.", { tokens: 230_000 }, 3000);
    expect(world.checker.counts.earlyMemos).toBe(1);
    expect(world.record(agent).context.earlyMemoAtTokens).toBe(230_000);
  });

  test("a fork that fails is not tried again, and is no alert", async () => {
    const { world, causes } = await idleAt(150_000);
    world.rates["fork-fails"] = 1;
    await world.run(20 * MINUTE);
    expect([world.struck["fork-fails"], causes(), world.alerts()]).toEqual([1, [], []]);
  });

  test.each([
    ["a small context", 99_000, {}],
    ["no cache", 150_000, { cache: null }],
    ["early = false", 250_000, { config: { ...config, early: false } }],
    ["an opt-out", 250_000, { env: { CLAUDE_AUTO_RESUME: "0" } }],
    ["a pause", 150_000, {}, (world) => world.observer.holds.setAllPaused(true)],
    [
      "a sleep past the cache's end",
      150_000,
      {},
      (world) => Object.assign(world.clock, { epoch: world.clock.epoch + 6 * MINUTE }),
    ],
  ])("%s costs no memo", async (_, tokens, options, act) => {
    const { world, agent } = await idleAt(tokens, options);
    act?.(world);
    await world.run(12 * MINUTE);
    expect(agent.mod.forks).toEqual([]);
  });

  test.each([
    [210_000, true],
    [50_000, false],
  ])("at %i, turning down Claude Code's own idle compaction is %s", async (tokens, isOurs) => {
    const { world, agent } = await idleAt(tokens, { cache: "1h" });
    await world.run(54 * MINUTE);
    for (const trigger of ["precompute", "auto"]) {
      const result = await agent.mod.dispatch("session.compact", { trigger, messages: [] }, () => ({ messages: [] }));
      expect("skip" in result).toBe(isOurs);
    }
  });
});

describe("by clear", () => {
  const early = { mod: false, config: { ...config, early: true, quiet_period: "30s" } };

  test("nothing comes early by default", async () => {
    const { world } = await idleAt(250_000, { mod: false });
    await world.run(12 * MINUTE);
    expect(world.keys()).toEqual([]);
  });

  test.each([
    [250_000, 1, "turn-end threshold"],
    [150_000, 9.2, "cache threshold"],
  ])(
    "with early = true, an agent at %i is asked once, cleared after %d minutes and left idle",
    async (tokens, minutes, cause) => {
      const { world, causes } = await idleAt(tokens, early);
      await world.run(minutes * MINUTE - 40_000);
      expect(causes()).toEqual([]);
      await world.run(40_000);
      expect([world.keys(), causes()]).toEqual([[ASK, "Enter", "/clear", "Enter"], [cause]]);
    },
  );

  test("a large context with a one-hour cache is cleared before Claude Code would compact it", async () => {
    const { world } = await idleAt(210_000, { ...early, cache: "1h" });
    await world.run(110 * MINUTE);
    const [{ at, askedAt }] = world.history();
    expect(Math.round((at - askedAt) / MINUTE)).toBe(51);
  });
});
