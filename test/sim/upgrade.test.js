// Each fixture holds every file that release 0.1 (commit ab2fb67) or 0.2 (commit 32ae29f) had written at one moment of
// a simulated rotation, with the state of the modelled agent. This release has to go on from there.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { fixture } from "../support/sandbox.js";
import { ModelProcess } from "../support/sim/process.js";
import { ONE_CYCLE, RESUME } from "../support/sim/scene.js";
import { World } from "../support/sim/world.js";

function upgradeAt(moment, release = "0.1", mod = false) {
  const { elapsed, pid, session, box, lastMemo, files } = JSON.parse(
    readFileSync(fixture(`release-${release}`, `${moment}.json`)),
  );
  const world = new World();
  Object.assign(world, { lastMemo, lastSession: 10, lastPid: pid - 1 });
  world.clock.elapsed = elapsed;
  const agent = world.addAgent({ session: { ...session, rows: [] }, isRunning: true, mod });
  agent.terminal.box = box;
  agent.terminal.draw();
  world.disk.versions = 1000;
  for (const [path, { text, ...info }] of Object.entries(files)) {
    world.disk.replace(path, text);
    world.disk.files.get(path).info = info;
  }
  world.lastPid = 200;
  onTestFinished(() => expect([world.checker.violations, world.alerts()]).toEqual([[], []]));
  return { world, agent };
}

test.each([
  ["memo-saved", "ready", ONE_CYCLE],
  ["clear-pasted", "clearing", ONE_CYCLE.slice(1)],
  ["cleared", "resuming", ONE_CYCLE.slice(2)],
  ["resume-pasted", "resuming", ["Enter"]],
  ["clear-pasted", "clearing", ONE_CYCLE.slice(1), "0.2"],
  ["cleared", "resuming", ONE_CYCLE.slice(2), "0.2"],
])(
  "a rotation left at %s is finished with only the keys that were missing (%#)",
  async (moment, phase, keys, release) => {
    const { world, agent } = upgradeAt(moment, release);
    expect(world.status(agent)).toMatchObject({ phase, method: "clear" });
    world.startSupervisor();
    await world.run(60_000);
    expect([world.keys(), agent.heard]).toEqual([keys, [RESUME]]);
    expect(agent.session.given).toContain("END-MEMO-k1-1.");
    expect(world.history()).toMatchObject([{ outcome: "resumed", trigger: "threshold", method: "clear" }]);
  },
);

test("the memo that release 0.1 asked for is taken", async () => {
  const { world, agent } = upgradeAt("asked");
  world.startSupervisor();
  agent.setTurn(null);
  agent.hook("Stop", { last_assistant_message: agent.writeMemo({}), stop_hook_active: true });
  await world.run(60_000);
  expect(world.keys()).toEqual(ONE_CYCLE);
});

test("its history is listed, and each of its three holds still holds", async () => {
  const { world, agent } = upgradeAt("held");
  const { holds } = world.observer;
  world.startSupervisor();
  expect(world.history()).toMatchObject([{ trigger: "threshold", method: "clear", outcome: "resumed" }]);
  const lifts = [
    () => holds.setAllPaused(false),
    () => world.observer.apply(world.record(agent).key, { type: "command", command: "unpause" }),
    () => holds.unskip(world.record(agent)),
  ];
  for (const lift of lifts) {
    await world.run(10_000);
    expect([world.keys(), world.status(agent).reason]).toEqual([[], expect.stringMatching(/paused|skipped/)]);
    lift();
  }
  await world.run(60_000);
  expect([world.keys(), world.status(agent).rotations]).toEqual([ONE_CYCLE, 2]);
});

test("a supervisor of release 0.1, which has no heartbeat, gives the role up to one of this release", async () => {
  const { world, agent } = upgradeAt("memo-saved");
  const role = world.disk.textsUnder("/home/.local/state/herd-resume/supervisor").at(-1);
  world.lastPid = JSON.parse(role).record.holder.process.pid - 1;
  const old = new ModelProcess(world, "old supervisor");
  world.lastPid = 300;
  expect(old.pid).toBe(JSON.parse(role).record.holder.process.pid);
  world.startSupervisor();
  agent.submit("One more thing.", "person", {});
  await world.run(60_000);
  expect(agent.clears).toEqual(["us"]);
});

test("an agent that release 0.2 was rotating in place keeps its history, and rotates once the mod is loaded again", async () => {
  const { world, agent } = upgradeAt("memo-forked", "0.2", true);
  expect(world.status(agent)).toMatchObject({ phase: "ready", method: "in-place", rotations: 1 });
  world.startSupervisor();
  agent.mod.load();
  agent.submit("Go on.", "person", { steps: 8 });
  await world.run(60_000);
  expect(world.history().map(({ method, checked }) => [method, checked.length > 0])).toEqual([
    ["in-place", false],
    ["in-place", true],
  ]);
});
