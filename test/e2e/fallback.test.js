import { describe, expect, test } from "vitest";
import { HERDR_NAME } from "../support/herdr.js";
import { swapFaults } from "../support/swaps.js";
import { useFleet } from "../support/use.js";

const auto = (options) => useFleet({ method: "in-place", api: { keepText: true }, ...options });
const commandHook = (event, command) => ({
  settings: { hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } },
});

/** Another mod, which stands between ours and Claude Code. */
function addMod(fleet, body) {
  fleet.write(".claude/skills/other/.claude-plugin/plugin.json", '{"name":"other"}');
  fleet.write(".claude/skills/other/hooks/hooks.json", '{"modules":["./register.js"]}');
  fleet.write(".claude/skills/other/hooks/register.js", `export function register(on) { ${body} }`);
}

describe(`when in place cannot work, with real Claude Code in ${HERDR_NAME}`, () => {
  test.each([
    [
      "mods are off",
      { claude: { settings: { enabledPlugins: { "herd-resume@skills-dir": false } } }, why: /has not reported/ },
    ],
    ["the agent's own variable says clear", { env: { HERD_RESUME_METHOD: "clear" }, why: /HERD_RESUME_METHOD/ }],
    [
      "the mod API has changed",
      { mod: 'on("session.messages", () => ({ value: [{ role: "user", text: "", toolUses: [] }] }));', why: /mod API/ },
    ],
    ["auto-compaction is off", { env: { DISABLE_AUTO_COMPACT: "1" }, work: "STEPS=8", why: /auto-compaction is off/ }],
    ["the fork gives no memo", { work: "FORK=refuse", why: /held no memo/ }],
    ["the fork fails", { work: "FORK=400", why: /api-error 400/ }],
    [
      "under a policy, something keeps holding the conversation",
      {
        claude: { plan: "team" },
        mod: 'on("session.load", ($, e, next) => (e.messages?.length ? { skip: "a dialog holds it" } : next(e)));',
        why: /in 4 tries:\s+a\s+dialog\s+holds\s+it/,
      },
    ],
    ["a hook forbids compaction", { claude: commandHook("PreCompact", "echo no >&2; exit 2"), why: /refused/ }],
  ])(
    "clear takes over with the whole conversation, and says why, if %s",
    async (_, { claude, env, mod, work = "", why }) => {
      const fleet = await auto({ claude });
      if (mod) addMod(fleet, mod);
      await fleet.watch();
      const pane = await fleet.greetedAgent({ env });
      await pane.submit(`TOKENS=310000 DELAY=300 ${work}`);
      await fleet.until("the reason", async () => why.test(await fleet.cli("status")), pane);
      const rotation = await fleet.rotated(pane);
      expect(rotation).toMatchObject({ method: "clear", methodReason: expect.stringMatching(why), outcome: "resumed" });
      const asked = fleet.requests().find(({ markerWritten }) => markerWritten);
      expect(asked).toMatchObject({ markersSeen: [], given: expect.stringContaining("Hello") });
      expect((await fleet.firstAfter(rotation)).endsSeen).toEqual([asked.markerWritten.replace("MEMO", "END")]);
      expect(fleet.history()).toHaveLength(1);
    },
  );

  test("somebody else's tool hook runs after every call, and a first prompt past the threshold rotates in place", async () => {
    const fleet = await auto({ claude: commandHook("PostToolBatch", "printf x >> ~/ran") });
    await fleet.watch();
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000 STEPS=10 DELAY=100");
    expect((await fleet.rotated(pane)).method).toBe("in-place");
    await pane.shows("Done.");
    expect(fleet.read("ran")).toHaveLength(fleet.requests().filter(({ tool }) => tool).length);
    expect(swapFaults(fleet.api.requests)).toEqual([]);
  });

  test("with auto-compaction off, an idle agent still rotates in place", async () => {
    const fleet = await auto();
    await fleet.watch();
    const pane = await fleet.greetedAgent({ env: { DISABLE_AUTO_COMPACT: "1" } });
    await fleet.reaches(pane, { methodReason: /between turns only, as auto-compaction is off/ });
    await fleet.turn(pane, "TOKENS=310000");
    expect((await fleet.rotated(pane)).method).toBe("in-place");
  });

  test("Esc in the middle of a swap leaves the conversation whole, and the swap is made once", async () => {
    const fleet = await auto({ claude: commandHook("PostCompact", "test -e ~/seen || { touch ~/seen; sleep 20; }") });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit("TOKENS=310000 STEPS=20 DELAY=100");
    await fleet.until("the swap", () => fleet.read("seen") !== null, pane);
    await pane.press("esc");
    await fleet.reaches(pane, { reason: /interrupted/, method: "in-place" });
    await pane.submit("Go on. STEPS=8 DELAY=100");
    const first = await fleet.firstAfter(await fleet.rotated(pane));
    const resumed = fleet.requests().find(({ prompt }) => prompt.startsWith("Go on."));
    expect(resumed).toMatchObject({ markersSeen: [], given: expect.stringContaining("Hello") });
    expect(first.markersSeen).toEqual([fleet.forks()[0].markerWritten]);
    expect([swapFaults(fleet.api.requests), fleet.history().length, fleet.alerts()]).toEqual([[], 1, []]);
  });

  test('with method = "in-place" a failed fork types nothing, and gives one alert', async () => {
    const fleet = await auto({ config: { method: "in-place" } });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, "TOKENS=310000 FORK=refuse");
    await fleet.reaches(pane, { reason: /left the conversation as it was.*held no memo/, needsPerson: true });
    await fleet.turn(pane, "FORK=no");
    expect(fleet.requests().at(-1).given).toContain("Hello");
    expect([fleet.typed(), fleet.alerts().map(({ code }) => code)]).toEqual([[], ["mod-failed"]]);
  });

  test.each([
    ["the fork", "MEMO_DELAY=20000", {}, "asked"],
    ["the wait for a gap", 'SLEEP=0 TOOL=Bash:{"command":"sleep 20"};', {}, "ready"],
    ["the swap", "", commandHook("PreCompact", "test -e ~/killed || sleep 20"), "clearing"],
  ])("an agent that is killed during %s comes back whole, and rotates", async (_, work, claude, phase) => {
    const fleet = await auto({ claude });
    await fleet.watch();
    const pane = await fleet.greetedAgent();
    await pane.submit(`Remember the lexer. TOKENS=310000 ${work}`);
    await fleet.reaches(pane, { phase });
    await fleet.until(
      "the transcript",
      async () => (await fleet.spawn(["grep", "-rq", "the lexer", ".claude/projects"]).done).code === 0,
    );
    process.kill((await fleet.row(pane)).pid, "SIGKILL");
    fleet.write("killed", "");

    const next = await fleet.agent({ command: "claude --continue" });
    await next.submit("Go on. MEMO_DELAY=0 STEPS=8 DELAY=150");
    expect((await fleet.rotated(next)).method).toBe("in-place");
    const first = fleet.requests().find(({ prompt }) => prompt.startsWith("Go on."));
    expect(first).toMatchObject({ markersSeen: [], given: expect.stringMatching(/Hello[\s\S]*Remember the lexer/) });
    expect([fleet.typed(), swapFaults(fleet.api.requests), fleet.history().length]).toEqual([[], [], 1]);
  });
});
