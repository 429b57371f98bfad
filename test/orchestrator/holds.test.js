import { describe, expect, test } from "vitest";
import { HookCaller } from "../support/hook-caller.js";
import { isRunning } from "../support/sandbox.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

/** An idle agent in each project, in the panes w1:p1 and on. */
async function fleet(...projects) {
  const sandbox = useSandbox();
  sandbox.configure({ recover: [], autostart: false });
  await sandbox.cli("install");
  const agents = projects.map(
    (project, index) => new HookCaller(sandbox, { pane: `w1:p${index + 1}`, project: `code/${project}` }),
  );
  await Promise.all(agents.map((agent) => agent.stop(50_000)));
  const holds = async () =>
    (await sandbox.status()).agents.sort((one, other) => one.pane.localeCompare(other.pane)).map((row) => row.holds);
  const rename = (agent, name) =>
    sandbox.write(`.claude/sessions/${agent.pid}.json`, JSON.stringify({ name, nameSource: "user" }));
  return { sandbox, agents, holds, rename };
}

describe("a hold", () => {
  test("with no pane named is on the agent that it is run in, and from a shell on all", async () => {
    const { sandbox, holds } = await fleet("billing");

    const inShell = await sandbox.run(["pause"], { env: { HERDR_PANE_ID: "w1:p1" } });
    expect(inShell.stdout).toMatch(/^All agents are paused \(1 now/);
    expect(await sandbox.cli("unpause")).toContain("The pause of all agents has ended");
    // This process stands for the agent, as every command of the test runs below it.
    const above = new HookCaller(sandbox, {
      pane: "w1:p2",
      project: "code/web",
      env: { CLAUDE_PID: `${process.pid}` },
    });
    await above.stop(50_000);
    expect(await sandbox.cli("pause")).toMatch(/^web \(w1:p2\) is paused.*only this agent/s);
    expect(await holds()).toEqual([[], ["paused"]]);
    await sandbox.cli("pause", "--all");
    expect(await sandbox.cli("unpause")).toMatch(/stays paused with all others.*unpause --all/);
    expect(await holds()).toEqual([["paused"], ["paused"]]);
    for (const view of ["status", "report"]) expect(await sandbox.cli(view)).toContain("All rotation is paused");
    expect(await sandbox.cli("explain", "billing")).toContain("unpause --all");
    expect((await sandbox.run(["pause", "web", "--all"])).code).toBe(2);
    await sandbox.cli("unpause", "--all");
    expect(await holds()).toEqual([[], []]);
  });

  test("can be undone, and what still holds the agent is named", async () => {
    const { sandbox, holds } = await fleet("billing", "web");
    expect(await sandbox.cli("skip", "billing")).toMatch(/^billing \(w1:p1\) is skipped.*unskip w1:p1/);
    await sandbox.cli("pause", "billing");
    expect(await holds()).toEqual([["paused", "skipped"], []]);
    expect(await sandbox.cli("unpause", "billing")).toMatch(/no longer paused.*still skipped.*unskip w1:p1/);
    expect(await sandbox.cli("unpause")).toMatch(/^No agent was paused\. Still skipped: billing/);
    expect(await sandbox.cli("unskip", "billing")).toBe("billing (w1:p1) is no longer skipped.\n");
    expect(await sandbox.cli("unskip", "web")).toBe("web (w1:p2) was not skipped.\n");
    expect((await sandbox.status()).agents).toMatchObject(Array(2).fill({ holds: [], phase: "watching" }));
  });

  test("on a whole folder is not lifted for one agent, and its file is named", async () => {
    const { sandbox, agents, holds } = await fleet("billing");
    const file = sandbox.write(`.claude/handoff/${agents[0].project.replaceAll("/", "-")}.noauto`, "");
    expect(await sandbox.run(["unskip", "billing"])).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
    expect(await holds()).toEqual([["skipped"]]);
  });

  test("shows beside a more urgent reason", async () => {
    const { sandbox, agents } = await fleet("billing");
    await sandbox.cli("pause", "billing");
    await agents[0].fire("StopFailure.rate_limit");
    expect(await sandbox.cli("status")).toMatch(/1 held.*paused; the turn ended in an API error/s);
    expect(await sandbox.cli("report")).toMatch(/Paused.*: billing \(w1:p1\)/);
  });
});

describe("an agent's name", () => {
  test("is whatever a view shows, and one that fits several is refused with the choices", async () => {
    const { sandbox, agents, holds, rename } = await fleet("請求 service", "api", "api", "web", "docs");
    rename(agents[1], "Review the long migration");
    rename(agents[3], "docs");
    for (const [name, pane] of [
      ["請求 Service", "w1:p1"],
      ["~/code/請求 service/", "w1:p1"],
      ["Review the l…", "w1:p2"],
      ["Review the… (w1:p2)", "w1:p2"],
      ["api (w1:p3)", "w1:p3"],
      ["web", "w1:p4"],
      ["docs", "w1:p4"],
    ])
      expect((await sandbox.cli("explain", name)).split("\n")[0]).toContain(`(${pane})`);
    const { code, stderr } = await sandbox.run(["pause", "api"]);
    expect([code, stderr.match(/w1:p\d/g).sort()]).toEqual([2, ["w1:p2", "w1:p3"]]);
    expect((await sandbox.run(["pause", "Review"])).code).toBe(1);
    expect((await holds()).flat()).toEqual([]);
  });

  test("still serves once the agent has died, or the command says that it has", async () => {
    const { sandbox, agents } = await fleet("billing");
    const [agent] = agents;
    await agent.handOver("Goal: one");
    await agent.clear();
    await agent.stop(20_000);
    await sandbox.cli("supervise", "--notices");
    await agent.fire("UserPromptSubmit");
    process.kill(agent.pid);
    await until("the agent to end", () => !isRunning(agent.pid));
    expect(await sandbox.cli("memo", "billing")).toContain("Goal: one");
    expect(await sandbox.cli("history", "--thread", "billing")).toMatch(/^1\. /);
    expect(await sandbox.cli("recall", "Done", "--pane", "billing")).toContain("Done.");
    expect(await sandbox.cli("pause", "billing")).toContain("is paused");
    expect(await sandbox.cli("unpause")).toContain("The pause of billing (w1:p1) has ended");
    expect((await sandbox.run(["rotate", "billing"])).stderr).toMatch(/has exited.*continue w1:p1/);
  });
});

test("explain says in a few lines that a healthy agent is fine, and lists the gates on request", async () => {
  const { sandbox } = await fleet("billing");
  sandbox.configure({ autostart: true });
  const answer = await sandbox.cli("explain", "billing");
  expect(answer).toMatch(/^billing \(w1:p1\) is fine\. Its next rotation is due at 300k\.\n/);
  expect(answer.trim().split("\n").length).toBeLessThan(9);
  const gates = await sandbox.cli("explain", "billing", "--gates");
  expect(gates).toMatch(/^not yet +rotation is due: 50k of 300k$/m);
  expect(gates).not.toMatch(/^no /im);
});
