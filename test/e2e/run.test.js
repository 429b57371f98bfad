import { expect, test } from "vitest";
import { RESUME_PROMPT } from "../support/fleet.js";
import { Terminal } from "../support/terminal.js";
import { sleep, until } from "../support/until.js";
import { useFleet } from "../support/use.js";

async function hostedClaude(fleet, command = [...fleet.command, "run", "--", "claude"]) {
  const terminal = new Terminal(fleet, command, { cwd: fleet.path("code/app") });
  terminal.id = String(terminal.pty.pid);
  await terminal.shows("for shortcuts");
  return terminal;
}

test("an agent under `run` rotates with no herdr, and outlives its supervisor", async () => {
  const fleet = await useFleet({ herdr: false, config: { autostart: true } });
  const agent = await hostedClaude(fleet);
  await agent.submit("Work. TOKENS=310000");
  expect(await fleet.rotated(agent)).toMatchObject({ host: "run", outcome: "resumed" });
  await agent.shows("Resumed from MEMO-");

  process.kill(fleet.supervisorPid(), "SIGKILL");
  await agent.submit("More. TOKENS=310000");
  await fleet.rotated(agent, 2);
  expect(fleet.requests().filter(({ prompt }) => prompt === RESUME_PROMPT)).toHaveLength(2);
  expect(fleet.alerts()).toEqual([]);
});

test("keys that arrive all through a rotation come out whole, as a draft after it", async () => {
  const fleet = await useFleet({ herdr: false });
  const watch = await fleet.watch();
  const agent = await hostedClaude(fleet);
  await agent.submit("Work. TOKENS=310000");
  await until("our paste", () => watch.stdout.includes('pasted "/clear"\n'), { every: 1 });
  let typed = "";
  for (let key = 0; fleet.rotations().length === 0 && key < 400; key++) {
    typed += key % 10;
    agent.type(typed.at(-1));
    await sleep(25);
  }
  expect(typed.length).toBeGreaterThan(3);
  await fleet.until("the draft", () => agent.text().replace(/\s/g, "").includes(`❯${typed}─`), agent);
  expect(fleet.rotations()).toMatchObject([{ outcome: "resumed" }]);
  expect(new Set(fleet.requests().map(({ prompt }) => prompt))).toEqual(
    new Set(["Work. TOKENS=310000", RESUME_PROMPT]),
  );
  expect(fleet.alerts()).toEqual([]);
});

test("Claude Code suspends on Ctrl+Z and comes back on fg", async () => {
  const fleet = await useFleet({ herdr: false });
  const shell = new Terminal(fleet, ["/bin/sh", "-i"], { cwd: fleet.path("code/app"), env: { PS1: "ready> " } });
  shell.type(`${fleet.command.join(" ")} run claude\r`);
  await shell.shows("for shortcuts");
  shell.type("\x1a");
  await shell.shows(/Stopped[\s\S]*ready>/);
  shell.type("fg\r");
  await shell.shows("for shortcuts");
  await shell.submit("Hello. SAY=back again");
  await shell.shows(/[●⏺] back again/);
  await shell.submit("/exit");
  await shell.shows(/ready>\s*$/);
});
