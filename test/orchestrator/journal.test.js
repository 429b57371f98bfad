import { expect, test } from "vitest";
import { nodeFiles } from "../../orchestrator/platform/node-files.ts";
import { Journal } from "../../orchestrator/store/journal.ts";
import { useSandbox } from "../support/use.js";

function setUp() {
  const sandbox = useSandbox();
  const journal = new Journal(nodeFiles, sandbox.path("record"), sandbox.path("damaged"), { version: 1 });
  return { sandbox, journal, write: (value) => journal.commit(journal.load(), value) };
}

test.each([1, 3, 20])("a writer that %i others overtook loses", (others) => {
  const { journal, write } = setUp();
  write({ count: 0 });
  const stalled = journal.load();
  for (let count = 1; count <= others; count++) write({ count });
  expect([journal.commit(stalled, { count: -1 }), journal.load().value]).toEqual([false, { count: others }]);
});

test("a revision with one changed digit is set aside, and the one before it serves", () => {
  const { sandbox, journal, write } = setUp();
  write({ count: 1 });
  write({ count: 2 });
  sandbox.write("record/2.json", sandbox.read("record/2.json").replace('"count":2', '"count":7'));
  expect(journal.load()).toMatchObject({ value: { count: 1 }, damaged: [2] });
  write({ count: 3 });
  expect(sandbox.list("damaged")).toEqual(["record-2.json"]);
});

test("a record from a newer release is left alone", () => {
  const { sandbox, journal } = setUp();
  sandbox.write("record/1.json", '{"version":99}');
  expect(() => journal.load()).toThrow(/newer herd-resume/);
});

test("a stalled writer whose revision is pruned as it lands, or that changes nothing, does not count as committed", () => {
  const { sandbox, journal, write } = setUp();
  write({ count: 0 });
  const stalled = journal.load();
  for (let count = 1; count <= 10; count++) write({ count });
  const pruning = { ...nodeFiles, create: (path, text) => nodeFiles.create(path, text) && write({ count: 11 }) };
  const late = new Journal(pruning, sandbox.path("record"), sandbox.path("damaged"), { version: 1 });
  expect([late.commit(stalled, { count: -1 }), journal.commit(stalled, { count: 0 })]).toEqual([false, false]);
});
