import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, ROOT } from "../support/sandbox.js";
import { Terminal } from "../support/terminal.js";
import { useSandbox } from "../support/use.js";

test("the demo shows a rotation in place behind a draft and one by /clear, and leaves nothing behind", async () => {
  const sandbox = useSandbox();
  const terminal = new Terminal(
    sandbox,
    [process.execPath, "--import", join(ROOT, "test/support/typescript.js"), join(ROOT, "test/demo/main.js")],
    { cols: 130, rows: 45 },
  );
  await terminal.shows(/model is scripted/i);
  await terminal.shows(
    /2 agents[\s\S]*writer \(\S+\): rotated in place[\s\S]*❯ wait, keep the old export format/,
    60_000,
  );
  await terminal.shows(/parser \(\S+\): rotated and resumed[\s\S]*Continue the work from the next step/, 60_000);
  const home = /\S+\/hr-\w{6}/.exec(terminal.output)[0];
  const processes = execFileSync("ps", ["-axo", "pid=,args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => / run --name /.test(line));
  terminal.type("q");
  expect(await terminal.done).toMatchObject({ exitCode: 0 });
  expect(processes.length).toBeGreaterThanOrEqual(2);
  expect(processes.map((line) => Number.parseInt(line, 10)).filter(isRunning)).toEqual([]);
  expect([existsSync(home), sandbox.list(".").sort()]).toEqual([false, ["bin", "tmp"]]);
});
