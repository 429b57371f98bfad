import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, ROOT } from "../support/sandbox.js";
import { Terminal } from "../support/terminal.js";
import { useSandbox } from "../support/use.js";

test("the demo shows rotations, a draft and its alert, and leaves nothing behind", async () => {
  const sandbox = useSandbox();
  const terminal = new Terminal(
    sandbox,
    [process.execPath, "--import", join(ROOT, "test/support/typescript.js"), join(ROOT, "test/demo/main.js")],
    { cols: 130 },
  );
  await terminal.shows(/model is scripted/i);
  await terminal.shows(/ALERT.*draft/, 60_000);
  await terminal.shows(/3 agents[\s\S]*rotated/i);
  const home = /\S+\/hr-\w{6}/.exec(terminal.output)[0];
  const processes = execFileSync("ps", ["-axo", "pid=,args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => / run --name /.test(line));
  terminal.type("q");
  expect(await terminal.done).toMatchObject({ exitCode: 0 });
  expect(processes.length).toBeGreaterThanOrEqual(3);
  expect(processes.map((line) => Number.parseInt(line, 10)).filter(isRunning)).toEqual([]);
  expect([existsSync(home), sandbox.list(".").sort()]).toEqual([false, ["bin", "tmp"]]);
});
