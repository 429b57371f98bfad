import { expect, test } from "vitest";
import { ARCHIVE_FILES_MAX, keepHouse } from "../../orchestrator/entry/supervisor/housekeeping.ts";
import { HISTORY_BYTES_MAX, LOG_BYTES_MAX } from "../../orchestrator/store/logs.ts";
import { scene } from "../support/sim/scene.js";

const STATE = "/home/.local/state/herd-resume";
const USED = "/home/.claude/handoff/used";
const DAY = 86_400_000;

test("archived memos go after 30 days or past 5000, and other people's files there stay", async () => {
  const { world } = await scene();
  const archive = (index) =>
    world.disk.replace(`${USED}/-app.20260101T000000Z-${String(index).padStart(8, "0")}.md`, "x");
  world.disk.replace(`${USED}/mine.md`, "x");
  for (let index = 0; index < ARCHIVE_FILES_MAX + 10; index++) archive(index);
  keepHouse(world.observer);
  expect(world.disk.list(USED)).toHaveLength(ARCHIVE_FILES_MAX + 1);
  world.clock.epoch += 31 * DAY;
  keepHouse(world.observer);
  expect(world.disk.list(USED)).toEqual(["mine.md"]);
});

test("the memo of a dead agent is archived after 6 hours, and its record goes after 3 days", async () => {
  const { world, agent, cross, memoFiles } = await scene({ config: { quiet_period: "1h" } });
  await cross();
  agent.process.kill();
  await world.run(10_000);
  keepHouse(world.observer);
  expect([world.observer.agents.keys().length, memoFiles().length]).toEqual([1, 1]);
  world.clock.epoch += DAY / 3;
  keepHouse(world.observer);
  expect([world.observer.agents.keys().length, memoFiles(), world.disk.list(USED).length]).toEqual([1, [], 1]);
  world.clock.epoch += 3 * DAY;
  keepHouse(world.observer);
  expect(world.observer.agents.keys()).toEqual([]);
});

test("a thread goes whole 30 days after its last use, and not while its agent runs", async () => {
  const { world, agent } = await scene();
  const { threads } = world.observer;
  const write = (record, ...sessions) => {
    for (const id of sessions) threads.save(id, { previous: null, by: null, record });
    world.disk.append(threads.recordPathOf(record), "\n");
    world.disk.replace(`${threads.picturesFolderOf(record)}/one.png`, "x");
  };
  write("old", "old", "old-2");
  write("used", "used", "used-2");
  write("running", agent.session.id);
  world.clock.epoch += 20 * DAY;
  write("used");
  world.clock.epoch += 11 * DAY;
  keepHouse(world.observer);
  const kept = [
    "running.jsonl",
    "running.pictures",
    `${agent.session.id}.json`,
    "used-2.json",
    "used.json",
    "used.jsonl",
    "used.pictures",
  ];
  expect(world.disk.list(threads.folder).sort()).toEqual(kept.sort());
});

test.each([
  ["log", LOG_BYTES_MAX],
  ["history", HISTORY_BYTES_MAX],
])("the %s keeps two files, and its newest entries", async (name, bytesMax) => {
  const { world } = await scene();
  const file = world.observer[name];
  for (let at = 1; at <= 20; at++) file.append({ at, message: "x".repeat(bytesMax / 5) });
  expect(
    world.disk
      .list(STATE)
      .filter((other) => other.startsWith(name))
      .sort(),
  ).toEqual([`${name}.jsonl`, `${name}.jsonl.1`]);
  expect(file.latest(Infinity).map(({ at }) => at)).toEqual([11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
});

test.each([
  ["newest revision", (names) => names.slice(-1)],
  ["every revision", (names) => names],
])("a record with its %s damaged is set aside with an alert, and costs no memo", async (_, choose) => {
  const { world, agent, cross, say, codes } = await scene({ config: { quiet_period: "1h" } });
  await cross();
  const folder = `${STATE}/agents/${agent.process.pid}-0`;
  for (const name of choose(world.disk.list(folder))) world.disk.replace(`${folder}/${name}`, "\0\0{");
  await world.run(10_000);
  await say("/clear");
  expect(codes()).toEqual(["state-damaged"]);
  expect(world.disk.textsUnder(`${STATE}/damaged`)).toContain("\0\0{");
  expect(agent.session.given).toContain("END-MEMO");
});
