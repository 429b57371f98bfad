// The person's words and recall, on the real agent, by each courier.
import { describe, expect, test } from "vitest";
import { useFleet } from "../support/use.js";

const RECALL = "mcp__plugin_herd-resume_thread__recall";
const SPEC = Array.from({ length: 300 }, (_, index) => `clause${index}`).join(" ");
const search = (query) => `TOOL=${RECALL}:${JSON.stringify({ query })};`;

async function open(method) {
  const claude = { settings: { permissions: { allow: ["Bash"] } } };
  const fleet = await useFleet({ method, claude, config: { early: false }, api: { keepText: true, keepBodies: true } });
  await fleet.watch();
  return fleet;
}

describe.each(["in-place", "clear"])("real Claude Code, rotated by %s", (method) => {
  /** Gives the first request of the new context. */
  async function rotate(fleet, pane, count) {
    await pane.submit(`Round ${count}. TOKENS=310000`);
    const rotation = await fleet.rotated(pane, count);
    await fleet.reaches(pane, { state: "idle" });
    await fleet.turn(pane, "Go on.");
    return fleet.firstAfter(rotation);
  }

  test("a first rule and a late spec are in each of three contexts, word for word", async () => {
    const fleet = await open(method);
    const pane = await fleet.agent();
    await fleet.turn(pane, "Never edit vendor/.");
    await pane.call("pane.send_input", { text: `TOKENS=296000 ${SPEC}` });
    await pane.shows("Pasted text");
    await pane.press("enter");
    await fleet.reaches(pane, { tokens: 296_000, state: "idle" });
    for (const count of [1, 2, 3]) {
      const { given } = await rotate(fleet, pane, count);
      expect(given.match(/Never edit vendor\/\./g)).toHaveLength(1);
      expect(given).toContain(SPEC);
      expect(given).not.toMatch(/^\d+\. (Continue the work|\/compact|herd-resume)/m);
    }

    const { rotations } = JSON.parse(await fleet.cli("history", "--thread", pane.id, "--json"));
    expect(rotations.map(({ handoff }) => handoff.prompts)).toEqual([3, 5, 7]);
    expect(await fleet.cli("memo", pane.id, "--back", "2")).toContain(`Reopen: ${rotations[0].reopenCommand}`);
    const reader = await fleet.agent({ command: rotations[0].reopenCommand });
    await fleet.turn(reader, "What was said?");
    expect(fleet.requests().at(-1).given).toMatch(/^(?!.*Round 2\.).*Round 1\./s);
  });

  test("after a rotation it recalls an old output with no permission prompt, and no other agent's", async () => {
    const fleet = await open(method);
    const [pane, other] = [await fleet.greetedAgent(), await fleet.greetedAgent()];
    await fleet.turn(pane, `TOOL=Bash:{"command":"echo the code is $((6000+661)) 接続失敗"};`);
    const { given, body } = await rotate(fleet, pane, 1);
    expect(given).not.toContain("6661");
    // At three characters to a token, which is fewer than English or JSON has.
    expect(JSON.stringify(body.tools.find(({ name }) => name === RECALL)).length / 3).toBeLessThan(300);
    await fleet.turn(pane, search("接続失敗"));
    expect(fleet.requests().at(-1).given).toContain("the code is 6661");
    await fleet.turn(other, search("接続失敗"));
    expect(fleet.requests().at(-1).given).toMatch(/^(?!.*6661).*Recalled from/s);
    expect(await fleet.cli("recall", "6661", "--pane", pane.id)).toContain("tool output");
  });
});

test("the person's words go in after each of Claude Code's own compactions", async () => {
  const fleet = await open("in-place");
  const pane = await fleet.agent();
  await fleet.turn(pane, "Never edit vendor/.");
  for (const count of [1, 2]) {
    await fleet.turn(pane, `Rule ${count}.`);
    await fleet.turn(pane, "Filler.");
    await pane.submit("/compact");
    await fleet.until("the summary", () => fleet.api.requests.filter(({ kind }) => kind === "compact")[count - 1]);
    await fleet.turn(pane, "Go on.");
    expect(fleet.requests().at(-1).given).toMatch(new RegExp(`own words.*Never edit vendor/.*Rule ${count}`, "s"));
  }
  expect(fleet.rotations()).toEqual([]);
});
