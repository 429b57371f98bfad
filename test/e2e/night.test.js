// Work that has stopped, on the real agents.
import { describe, expect, test } from "vitest";
import { Pane } from "../support/herdr.js";
import { JobFleet, SET_UPS } from "../support/job-fleet.js";
import { sleep } from "../support/until.js";
import { use, useFleet } from "../support/use.js";

const ALL = ["api-error", "restart", "crash"];
const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

async function working(setUp, { steps = 12, flags, more, ...options } = {}) {
  const fleet = (await use(new JobFleet()).open({ kinds: [SET_UPS[setUp].kind], ...options })).hurry();
  const pane = await fleet.openAgent(setUp, "a", flags);
  await fleet.give(pane, steps, more);
  return { fleet, pane };
}

/** Its pane is looked at a moment after its first hook. */
async function launchKnown(fleet) {
  const folder = ".local/state/herd-resume/agents";
  const texts = () =>
    fleet.list(folder).flatMap((key) => fleet.list(`${folder}/${key}`).map((name) => `${folder}/${key}/${name}`));
  const isKnown = (path) => {
    try {
      return fleet.read(path)?.includes('"launch":{');
    } catch {
      return false;
    }
  };
  await fleet.until("its launch to be known", () => texts().some(isKnown));
}

describe.each(Object.keys(SET_UPS))("%s", (setUp) => {
  test("goes on after an error and after a stop, once each, and is stopped by a budget between two steps", async () => {
    const { fleet, pane } = await working(setUp, { steps: 200 });
    await fleet.atStep(pane, 2);
    // OpenCode rides out an outage for minutes by itself, so it gets an error that only a person can end.
    const isOurs = setUp !== "opencode";
    fleet.api.refuse(isOurs ? "529" : "400");
    await fleet.reaches(pane, {
      needsPerson: !isOurs,
      reason: isOurs ? /^goes on shortly.*API error/ : /API error.*400/,
    });
    fleet.api.wall = null;
    if (!isOurs) expect(await fleet.cli("continue", "--all")).toBe(`${pane.id} goes on.\n`);
    await fleet.until("the work to go on", () => fleet.starts(pane).length > 0, pane);
    await fleet.atStep(pane, fleet.steps(pane).length + 2);
    expect(fleet.steps(pane)).toEqual(upTo(fleet.steps(pane).length));

    expect(await fleet.cli("stop", pane.id)).toContain("is stopped");
    await fleet.reaches(pane, { state: "idle", reason: "stopped", needsPerson: false });
    const stoppedAt = fleet.work(pane).length;
    await sleep(2000);
    expect(fleet.work(pane)).toHaveLength(stoppedAt);
    expect(await fleet.cli("continue", pane.id)).toBe(`${pane.id} goes on.\n`);
    await fleet.atStep(pane, Math.max(...fleet.steps(pane)) + 2);
    expect(fleet.starts(pane)).toHaveLength(2);

    const [begun, setAt] = [fleet.steps(pane).length, Date.now()];
    fleet.addConfig('budget = "0.01 USD"\non_budget = "stop"\n');
    await fleet.reaches(pane, { state: "idle", reason: /budget is used up/, needsPerson: true });
    expect(fleet.work(pane).at(-1).at - setAt).toBeLessThan(10_000);
    expect(fleet.alerts().map(({ code }) => code)).toEqual(["over-budget"]);
    fleet.configure({ autostart: false });
    await sleep(1500);
    await fleet.cli("continue", pane.id);
    await fleet.atStep(pane, Math.max(...fleet.steps(pane)) + 1);
    // No step was cut off for the budget, so none ran again.
    expect(new Set(fleet.steps(pane).slice(begun)).size).toBe(fleet.steps(pane).length - begun);
    expect(fleet.typed().length > 0).toBe(setUp === "codex --no-daemon");
  });
});

describe.each([
  ["claude", "--disallowedTools WebFetch Write --append-system-prompt 'it'\\''s $(touch x); ok'"],
  ["codex --no-daemon", "-c 'developer_instructions=\"a b\"'"],
  ["pi", "--exclude-tools write"],
])("%s", (setUp, flags) => {
  test("comes back with its flags after a crash and after a restart of herdr, and is told of the call", async () => {
    const { fleet, pane } = await working(setUp, { steps: 200, flags, config: { recover: ALL } });
    await Promise.all([launchKnown(fleet), fleet.atStep(pane, 2)]);
    const agents = async () => (await fleet.status()).agents;
    const goesOn = async (count) => {
      await fleet.until("the work to go on", () => fleet.starts(pane).length === count, pane);
      await fleet.atStep(pane, Math.max(...fleet.steps(pane)) + 2);
      await fleet.until("one row", async () => (await agents()).length === 1, pane);
      await sleep(3000);
    };
    process.kill((await fleet.row(pane)).pid, "SIGKILL");
    await goesOn(1);
    const [{ pane: id }] = await agents();
    await fleet.restartHerdr();
    await goesOn(2);
    expect(await agents()).toMatchObject([{ pane: id, state: "working", needsPerson: false }]);
    for (const { latest, tools } of fleet.starts(pane)) {
      expect(latest).toContain("cut off is unknown");
      expect(tools?.filter((name) => /^write$/i.test(name)) ?? []).toEqual([]);
    }
    const { process_info } = await new Pane(fleet.herdr, id).call("pane.process_info");
    const words = process_info.foreground_processes.flatMap(({ argv }) => argv);
    if (setUp !== "pi")
      expect(words).toContain(setUp === "claude" ? "it's $(touch x); ok" : 'developer_instructions="a b"');
    expect([fleet.read("code/a/x"), fleet.alerts()]).toEqual([null, []]);
  });
});

test("the end of a command that `stop` has moved to the background starts no turn, and is told later", async () => {
  const { fleet, pane } = await working("claude", { stepSeconds: 8 });
  await fleet.atStep(pane, 1);
  await fleet.cli("stop", pane.id);
  await pane.shows(/background task has ended/);
  await sleep(2000);
  expect(fleet.work(pane)).toHaveLength(1);
  const ledger = await fleet.cli("ledger", pane.id);
  expect(ledger).toMatch(/have just ended:\n.*exit code 0/);
  expect(ledger).not.toContain("task-notification");
  await fleet.cli("continue", pane.id);
  const { latest } = await fleet.until("the work to go on", () => fleet.starts(pane)[0], pane);
  expect(latest).toContain("completed (exit code 0)");
});

test("by default a restart of herdr needs a person, and `continue` replaces an agent that is back without its flags", async () => {
  const { fleet, pane } = await working("claude", {
    flags: "--disallowedTools Write",
    steps: 30,
    config: { wait_timeout: "3s" },
  });
  await launchKnown(fleet);
  const [session] = fleet
    .list(`.claude/projects/${fleet.list(".claude/projects")[0]}`)
    .filter((name) => name.endsWith(".jsonl"));
  await fleet.restartHerdr();
  await pane.type(`claude --resume ${session.slice(0, -6)}\n`);
  await fleet.reaches(pane, { state: "idle", needsPerson: true, reason: /cut off.*restarted/ });
  await fleet.until("an alert", () => fleet.alerts().length > 0, pane);
  expect(await fleet.cli("report")).toMatch(/1 of 1 agent needs you[\s\S]*Run: +herd-resume continue w1:p1/);
  expect(await fleet.cli("continue", pane.id)).toBe(`${pane.id} goes on.\n`);
  await fleet.finished(pane);
  expect(fleet.starts(pane).map(({ tools }) => ["Bash", "Write"].filter((name) => tools.includes(name)))).toEqual([
    ["Bash"],
  ]);
});

test("a draft at the shell is left alone, and the agent comes back in a new tab", async () => {
  const { fleet, pane } = await working("claude", { steps: 20 });
  await launchKnown(fleet);
  await fleet.restartHerdr();
  await pane.shows(/[$#] /);
  await pane.type("rm -r build >");
  await fleet.reaches(pane, { state: "exited", needsPerson: true });
  expect(await fleet.cli("continue", "--all")).toMatch(/^w1:p1 goes on, in w1:p2\.\n$/);
  expect([(await pane.text()).trimEnd().slice(-13), fleet.typed()]).toEqual(["rm -r build >", []]);
});

test("a plan's limit that Claude Code does not wait for opens no menu, and its work goes on after the reset", async () => {
  const claude = { plan: "max", settings: { autoContinueAtUsageLimit: false } };
  const { fleet, pane } = await working("claude", { claude });
  await fleet.atStep(pane, 2);
  await pane.type("half a thought");
  fleet.api.refuse("five_hour", 14);
  await fleet.finished(pane);
  expect(fleet.starts(pane).map(({ at }) => at > fleet.api.wall.until)).toEqual([true]);
  expect(fleet.alerts()).toMatchObject([
    { code: "usage-limit", message: expect.stringMatching(/Goes on at \d\d:\d\d/) },
  ]);
  await pane.shows("half a thought");
  expect([fleet.steps(pane), fleet.typed()]).toEqual([upTo(12), []]);
});

test("Claude Code's own wait is left to it, with one message for the fleet, and Esc on it is respected", async () => {
  const { fleet, pane } = await working("claude", { steps: 200, jobs: ["a", "b"], claude: { plan: "max" } });
  const other = await fleet.openAgent("claude", "b");
  await fleet.give(other, 200);
  fleet.api.refuse("five_hour", 600);
  for (const one of [pane, other]) await fleet.reaches(one, { needsPerson: false, reason: /^goes on at \d\d:\d\d/ });
  await other.shows("esc to cancel");
  await other.press("esc");
  await fleet.reaches(other, { needsPerson: true, reason: /called its wait off/ });
  expect(fleet.alerts().map(({ code }) => code)).toEqual(["usage-limit"]);
});

test("Codex goes on after its limit's reset, and not before", async () => {
  const { fleet, pane } = await working("codex");
  await fleet.atStep(pane, 2);
  fleet.api.refuse("five_hour", 22);
  await fleet.finished(pane);
  expect(fleet.work(pane).filter(({ isRefused }) => isRefused)).toHaveLength(1);
  expect([fleet.alerts().map(({ code }) => code), fleet.steps(pane)]).toEqual([["usage-limit"], upTo(12)]);
});

test.each(["claude", "codex", "pi", "opencode"])(
  "a loop in %s alerts once, names the command and stops nothing",
  async (setUp) => {
    const { fleet, pane } = await working(setUp, { more: "LOOP" });
    await fleet.reaches(pane, {
      state: "working",
      needsPerson: true,
      reason: /`\.\/step-that-fails` has failed the same way/,
    });
    const count = fleet.work(pane).length;
    await fleet.until("more of it", () => fleet.work(pane).length > count + 12, pane);
    expect(fleet.alerts()).toMatchObject([{ code: "loop", message: expect.stringContaining("./step-that-fails") }]);
  },
);

test("a subagent counts as work, and `stop` ends it for good", async () => {
  const fleet = await useFleet({ method: "auto" });
  await fleet.watch();
  const pane = await fleet.agent();
  await pane.submit("Delegate. SUBAGENT=300 SUBDELAY=300 SAY=Started.");
  await pane.shows("● Started.");
  await sleep(3000);
  expect(await fleet.row(pane)).toMatchObject({ state: "working" });
  await fleet.cli("stop", pane.id);
  await sleep(3000);
  const count = fleet.api.requests.length;
  await sleep(3000);
  expect([fleet.api.requests.length, (await fleet.row(pane)).state]).toEqual([count, "idle"]);
});

test("the morning's report has a dialog's command, a question and each agent's own commits", async () => {
  const claude = { settings: { permissions: { allow: ["Bash(git:*)"] } } };
  const fleet = await useFleet({ method: "auto", claude, config: { wait_timeout: "2s" } });
  await fleet.watch();
  const [asker, blocked] = [await fleet.agent(), await fleet.agent()];
  fleet.write(".gitconfig", "[user]\nname = t\nemail = t@localhost\n");
  await asker.submit('TOOL=Bash:{"command":"git commit -q --allow-empty -m Tidy"}; SAY=It is unused. Shall I drop it?');
  await blocked.submit(`TOOL=Bash:{"command":"touch a --password hunter2hunter2"};`);
  await fleet.until("the alert", () => fleet.alerts().length > 0, blocked);
  expect(fleet.alerts()[0].message).toMatch(/at `touch a --password (?!hunter)/);
  await fleet.reaches(asker, { state: "idle" });
  const { agents } = JSON.parse(await fleet.cli("report", "--json"));
  expect(agents).toMatchObject([
    { pane: blocked.id, needsPerson: true, commits: [], question: null },
    { pane: asker.id, needsPerson: true, commits: [{ subject: "Tidy" }], question: "Shall I drop it?" },
  ]);
  expect(await fleet.cli("report")).toMatch(/2 of 2 agents need you[\s\S]*it asks: Shall I drop it\?/);
});

test("a memo that is ready at a limit is swapped in during the wait", async () => {
  const fleet = await useFleet({
    method: "auto",
    claude: { plan: "max", settings: { autoContinueAtUsageLimit: false } },
  });
  await fleet.watch();
  const pane = await fleet.greetedAgent();
  await pane.submit("ONCE=a TOKENS=310000 STEPS=6 DELAY=700 MEMO_DELAY=4000 LIMIT=five_hour:15 LIMIT_AT=3");
  const { at, compactsAt } = await fleet.rotated(pane);
  // Its saving is measured against this, and not against the end of its window.
  expect(compactsAt).toBe(360_000);
  const refused = fleet.requests().find(({ status }) => status === 429);
  expect(at).toBeGreaterThan(refused.time);
  const next = await fleet.until(
    "the next request",
    () => fleet.requests().find(({ time }) => time > refused.time),
    pane,
  );
  expect(next).toMatchObject({ status: 200, latest: expect.stringContaining("herd-resume: go on. ") });
  expect(next.tokens).toBeLessThan(50_000);
});

test("a project's budget counts subagents and stops them, and leaves another project alone", async () => {
  const fleet = await useFleet({ method: "auto", projects: ["app", "api"] });
  const table = `[projects.${JSON.stringify(fleet.path("code/app"))}]\nbudget = "$0.50"\non_budget = "stop"\n`;
  fleet.write(".config/herd-resume/config.toml", `autostart = false\n${table}`);
  await fleet.watch();
  const [pane, other] = [await fleet.agent(), await fleet.agent({ project: "api" })];
  await other.submit("Work. STEPS=400 RATE=10 DELAY=500");
  await pane.submit("Delegate. SUBAGENT=300 SUBDELAY=300 SUBTOKENS=90000 SAY=Started.");
  await fleet.reaches(pane, {
    state: "idle",
    needsPerson: true,
    reason: /budget is used up.*app has spent \$0\.[5-9]/,
  });
  await sleep(3000);
  const [{ at, message }, ...more] = fleet.alerts();
  expect([message, more]).toEqual([expect.stringContaining("list prices"), []]);
  expect(fleet.api.requests.findLast(({ agent }) => agent).time - at).toBeLessThan(8000);
  expect(await fleet.row(other)).toMatchObject({ state: "working", needsPerson: false });
});

test("Codex that comes back under its shared server is listed once, and rotated there", async () => {
  const { fleet, pane } = await working("codex --no-daemon", { steps: 36, api: { rate: 8000 }, stepSeconds: 0.5 });
  await Promise.all([launchKnown(fleet), fleet.atStep(pane, 2)]);
  const [, session] = /codex resume ([\w-]+)/.exec(await fleet.restartHerdr().then(() => fleet.cli("report")));
  await pane.type(`codex resume ${session}\n`);
  await pane.shows(SET_UPS.codex.ready);
  expect((await fleet.status()).agents).toMatchObject([{ pane: pane.id, needsPerson: true }]);
  await pane.submit("Carry on, please.");
  expect(await fleet.rotated(pane)).toMatchObject({ method: "in-place" });
  expect((await fleet.status()).agents).toMatchObject([{ pane: pane.id, needsPerson: false }]);
});
