import { expect, onTestFinished } from "vitest";
import { PROMPTS } from "../../../policies/handoff/prompts.ts";
import { World } from "./world.js";

export const RESUME = PROMPTS.en.resume;
export const ASK = PROMPTS.en.typedAsk;
export const ONE_CYCLE = ["/clear", "Enter", RESUME, "Enter"];

/** A supervised agent that has had one short turn. The test also fails if it breaks a promise. */
export async function scene({ config, cache = null, ...options } = {}) {
  const world = new World(1, { autostart: false, ...config });
  world.cache = cache;
  onTestFinished(() => expect(world.checker.violations).toEqual([]));
  world.startSupervisor();
  const prompt = (agent, text, plan, ms) => {
    agent.submit(text, "person", plan);
    return world.run(ms);
  };
  const add = async (more) => {
    const agent = world.addAgent(more);
    await prompt(agent, "Hello", {}, 5000);
    return agent;
  };
  const agent = await add(options);
  return {
    world,
    agent,
    add,
    say: (text, plan = {}, ms = 5000, to = agent) => prompt(to, text, plan, ms),
    /** A turn that passes the threshold, and the time after it. */
    cross: (plan, ms = 120_000) => prompt(agent, "Work.", { tokens: 110_000, ...plan }, ms),
    codes: () => world.alerts().map(({ code }) => code),
    resumes: () => agent.heard.filter((text) => text === RESUME).length,
    memoFiles: () => world.disk.list("/home/.claude/handoff").filter((name) => name.endsWith(".md")),
  };
}
