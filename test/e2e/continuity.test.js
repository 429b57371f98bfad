// What a rotation must not end: the numbered field cases, by each courier.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { sleep } from "../support/until.js";
import { useFleet } from "../support/use.js";

const settings = { permissions: { allow: ["Bash", "Write", "EnterWorktree"] } };
const judgements = (fleet) => fleet.api.requests.filter(({ kind }) => kind === "goal");

describe.each(["in-place", "clear"])("real Claude Code, rotated by %s", (method) => {
  const open = async (options) => {
    const fleet = await useFleet({ method, api: { keepText: true }, claude: { settings }, ...options });
    await fleet.watch();
    return fleet;
  };

  /** Rotates, and gives the first request of the new context. */
  async function rotate(fleet, pane) {
    await pane.submit("TOKENS=310000");
    const rotation = await fleet.rotated(pane);
    expect(rotation.method).toBe(method);
    if (method === "in-place") await fleet.turn(pane, "Go on.");
    else await pane.shows("Resumed from");
    return fleet.firstAfter(rotation);
  }

  test("a /goal goes on being judged after the rotation", async () => {
    const fleet = await open();
    const pane = await fleet.greetedAgent();
    await pane.submit("/goal the tests pass UNMET=20 ONCE=a TOKENS=310000 DELAY=200");
    const rotation = await fleet.rotated(pane);
    const first = await fleet.firstAfter(rotation);
    await fleet.until("a later judgement", () => judgements(fleet).some(({ time }) => time > first.time), pane);
    expect([rotation.method, rotation.outcome]).toEqual([method, "resumed"]);
    expect(first.given).toContain("the tests pass");
  });

  test.runIf(method === "clear")("a /goal uses up no memos while the pane has not been looked at", async () => {
    const fleet = await open();
    const supervisor = fleet.supervisorPid();
    process.kill(supervisor, "SIGSTOP");
    const pane = await fleet.greetedAgent();
    await pane.submit("/goal the tests pass UNMET=20 ONCE=a TOKENS=310000 DELAY=300");
    await fleet
      .until("six judgements", () => judgements(fleet).length >= 6, pane)
      .finally(() => process.kill(supervisor, "SIGCONT"));
    expect(await fleet.rotated(pane)).toMatchObject({ method, outcome: "resumed" });
    expect(fleet.requests().filter(({ markerWritten }) => markerWritten)).toHaveLength(1);
  });

  test("a turn that a Stop hook never lets end rotates in place, and costs clear three memos and one alert", async () => {
    const block = `test -e ~/loop && echo '{"decision":"block","reason":"Go on AGAIN"}'; true`;
    const hooks = { Stop: [{ hooks: [{ type: "command", command: block }] }] };
    const fleet = await open({ claude: { settings: { ...settings, hooks } }, api: { delay: 100 } });
    const pane = await fleet.greetedAgent();
    await fleet.reaches(pane, { state: "idle" });
    fleet.write("loop", "");
    await pane.submit("TOKENS=310000");
    if (method === "in-place") {
      expect(await fleet.rotated(pane)).toMatchObject({ method, outcome: "resumed" });
      expect(fleet.alerts()).toEqual([]);
      return;
    }
    await fleet.until("the alert", () => fleet.alerts().length > 0, pane);
    const count = fleet.requests().length;
    await fleet.until("more of the turn", () => fleet.requests().length > count + 8, pane);
    expect(fleet.requests().filter(({ markerWritten }) => markerWritten).length).toBeLessThanOrEqual(3);
    expect(fleet.alerts().map(({ code }) => code)).toEqual(["endless-turn"]);
  });

  test("open tasks, the plan file and the shell's folder survive or are handed over", async () => {
    const fleet = await open();
    fleet.write("code/app/services/billing/index.js", "");
    const pane = await fleet.agent({ env: { CLAUDE_CODE_ENABLE_TASKS: "1", CLAUDE_CODE_ENABLE_TODO_TOOLS: "1" } });
    const task = (subject) => `TOOL=TaskCreate:${JSON.stringify({ subject, description: "All of it" })};`;
    await fleet.turn(
      pane,
      `${task("Port the lexer")} ${task("Old news")} TOOL=TaskUpdate:{"taskId":"2","status":"completed"};`,
    );
    await fleet.turn(pane, 'TOOL=Bash:{"command":"cd services/billing"}; TOOL=EnterPlanMode:{};');
    const [plan] = /\/\S+plans\/\S+\.md/.exec(fleet.requests().at(-1).given);
    await fleet.turn(pane, `WRITE=${plan}`);
    const { given } = await rotate(fleet, pane);
    expect(given).toMatch(/#1 \[pending\] Port the lexer/);
    expect(given).not.toMatch(/\[pending\] Old news/);
    expect(given).toContain(`Plan file:\n${plan}`);
    expect(given).toContain(`Your shell was in:\n${fleet.path("code/app/services/billing")}`);
  });

  test("the handoff has the branch and changes of the worktree that the agent has entered", async () => {
    const fleet = await open();
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    execFileSync("git", [...identity, "commit", "--allow-empty", "-qm", "Start"], {
      cwd: fleet.path("code/app"),
      env: fleet.env,
    });
    fleet.write("code/app/in-main-checkout.txt", "");
    const pane = await fleet.greetedAgent();
    const enter = 'TOOL=EnterWorktree:{"name":"lexer"}; TOOL=Bash:{"command":"touch in-worktree.txt"};';
    await pane.submit(`ONCE=a TOKENS=295000 STEPS=12 DELAY=150 ${enter}`);
    const status = (await fleet.firstAfter(await fleet.rotated(pane))).given.split("git status, as data:\n```\n")[1];
    expect(status).toMatch(/^## \S*lexer\n\?\? in-worktree\.txt\n(?!\?\?)/);
  });

  test("the handoff has the id and prompt of a scheduled job", async () => {
    const fleet = await open();
    const pane = await fleet.greetedAgent();
    await fleet.turn(pane, 'TOOL=CronCreate:{"cron":"0 3 1 1 *","prompt":"Check the nightly build","recurring":true};');
    const [id] = /\b[0-9a-f]{8}\b/.exec(fleet.requests().at(-1).latest);
    expect((await rotate(fleet, pane)).given).toContain(`${id} (0 3 1 1 *): Check the nightly build`);
  });

  test("a large session that a person reopens is left alone until they send a prompt", async () => {
    const fleet = await open();
    const pane = await fleet.greetedAgent({ env: { HERD_RESUME_METHOD: "clear" } });
    await pane.submit("TOKENS=310000");
    const { sessionBefore } = await fleet.rotated(pane);
    const reader = await fleet.greetedAgent();
    await reader.submit(`/resume ${sessionBefore}`);
    await fleet.reaches(reader, { reason: /left alone until its next prompt/ });
    const count = fleet.api.requests.length;
    await sleep(4000);
    expect([fleet.api.requests.length, fleet.typed(reader)]).toEqual([count, []]);
    await reader.submit("One more thing.");
    expect(await fleet.rotated(reader)).toMatchObject({ method, sessionBefore });
  });

  test("after a next: done rotation, a person's /clear gives a clean context", async () => {
    const fleet = await open();
    const pane = await fleet.greetedAgent();
    await pane.submit("TOKENS=310000 NEXT=done");
    expect(await fleet.rotated(pane)).toMatchObject({ method, outcome: "injected" });
    await sleep(2500);
    await pane.submit("/clear");
    await fleet.turn(pane, "Something new.");
    expect(fleet.requests().at(-1).given).not.toMatch(/MEMO-|herd-resume[ ,:]|Hello/);
  });
});
