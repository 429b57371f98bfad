import { appendFileSync, cpSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { TOOLINGS } from "../../orchestrator/agents/registry.ts";
import { ScanCache } from "../../orchestrator/usage/scan-cache.ts";
import { everySpender } from "../../orchestrator/usage/source.ts";
import { findSessions } from "../../orchestrator/usage/transcripts.ts";
import { ROOT } from "../support/sandbox.js";
import { asLines, evenSession, usageRow } from "../support/transcript.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const CACHE = ".local/share/herd-resume/usage.cache";
const [A, B] = ["a", "b"].map((name) => `.claude/projects/-code-app/${name}.jsonl`);
const WORDS = "the words of a conversation";
const MODIFIED = 1e9;
/** Names each transcript that a run opens. */
const SPY = `const fs = require("node:fs"), { openSync } = fs;
fs.openSync = (path, ...rest) => (/projects.*jsonl$/.test(path) && console.error(path), openSync(path, ...rest));`;

function rowsOf(name, input) {
  const { message, ...row } = usageRow(`msg_vrtx_${name}`, { input });
  return asLines([{ ...row, message: { ...message, content: [{ type: "text", text: WORDS }] } }]);
}

/** Sessions of $1 and $2, and a run that has kept them. */
async function warmSandbox() {
  const sandbox = useSandbox();
  utimesSync(sandbox.write(A, rowsOf("a", 200_000)), MODIFIED, MODIFIED);
  sandbox.write(B, rowsOf("b", 400_000));
  sandbox.command.splice(1, 0, "--require", sandbox.write("spy.cjs", SPY));
  await until("both to be kept", async () => (await cost(sandbox)).opened.length === 0);
  return sandbox;
}

async function cost(sandbox, env, ...args) {
  const { code, stdout, stderr } = await sandbox.run(["cost", "--json", ...args], { env: { TZ: "UTC", ...env } });
  expect(code).toBe(0);
  const report = JSON.parse(stdout);
  return { report, usd: Number(report.total.costUsd.toFixed(2)), opened: stderr.split("\n").filter(Boolean) };
}

const entriesOf = (sandbox) => sandbox.list(CACHE).map((name) => sandbox.path(CACHE, name));

test("a later run gives the same report, and opens only the transcripts that have changed", async () => {
  const sandbox = await warmSandbox();
  const kept = await cost(sandbox);
  appendFileSync(sandbox.path(B), "\n");
  expect(await cost(sandbox)).toEqual({ ...kept, usd: 3, opened: [sandbox.path(B)] });
  rmSync(sandbox.path(CACHE), { recursive: true });
  expect((await cost(sandbox)).report).toEqual(kept.report);
});

test("tune reads from what cost has kept", async () => {
  const sandbox = await warmSandbox();
  sandbox.write(B, asLines(evenSession("m", 50)));
  await until("it to be kept", async () => (await cost(sandbox)).opened.length === 0);
  const kept = await sandbox.run(["tune", "--json"]);
  expect(kept).toMatchObject({ code: 0, stderr: "" });
  rmSync(sandbox.path(CACHE), { recursive: true });
  expect(await sandbox.cli("tune", "--json")).toBe(kept.stdout);
});

test.each([
  ["grows", 4, (path) => appendFileSync(path, rowsOf("c", 200_000))],
  ["shrinks", 2, (path) => writeFileSync(path, "")],
  ["is deleted", 2, (path) => rmSync(path)],
  ["gains a neighbour", 4, (path) => writeFileSync(`${path}.jsonl`, rowsOf("c", 200_000))],
  [
    "is rewritten with its old size and time",
    5,
    (path) => {
      writeFileSync(path, rowsOf("a", 600_000));
      utimesSync(path, MODIFIED, MODIFIED);
    },
  ],
  [
    "is replaced by one of its size and time",
    5,
    (path) => {
      writeFileSync(`${path}.new`, rowsOf("a", 600_000));
      utimesSync(`${path}.new`, MODIFIED, MODIFIED);
      renameSync(`${path}.new`, path);
    },
  ],
])("the figure follows a transcript that %s", async (_, usd, change) => {
  const sandbox = await warmSandbox();
  change(sandbox.path(A));
  await until("the change to be kept", async () => {
    const run = await cost(sandbox);
    if (run.usd !== usd) expect.soft(run.usd).toBe(usd);
    return run.opened.length === 0;
  });
  expect((await cost(sandbox)).usd).toBe(usd);
  expect(entriesOf(sandbox).length).toBeLessThanOrEqual(usd === 4 ? 4 : 3);
});

test("the figures follow the prices, the threshold, the time zone, the region and our own memos", async () => {
  const sandbox = await warmSandbox();
  const afterUsualRun = async (...args) => {
    await cost(sandbox);
    return cost(sandbox, ...args);
  };
  expect((await afterUsualRun({ TZ: "Pacific/Kiritimati" })).report.days[0].day).toBe("2026-03-02");
  expect((await afterUsualRun({ CLOUD_ML_REGION: "europe-west1" })).usd).toBe(3.3);
  expect((await afterUsualRun({}, "--threshold", "150k")).report.aboveThreshold.requests).toBe(2);
  expect((await afterUsualRun({}, sandbox.path(A))).usd).toBe(1);
  expect((await cost(sandbox)).report.aboveThreshold.requests).toBe(1);
  sandbox.configure({ threshold: "500k" });
  expect((await cost(sandbox)).report.aboveThreshold.requests).toBe(0);
  sandbox.write(".config/herd-resume/config.toml", 'threshold = "500k"\n[prices."claude-opus-4-8"]\ninput = 10\n');
  expect(await cost(sandbox)).toMatchObject({ usd: 6, opened: [] });
  const memo = {
    at: 1,
    id: "m",
    session: "a",
    project: "/",
    model: "claude-opus-4-8",
    usage: { input_tokens: 100_000 },
  };
  sandbox.write(".local/state/herd-resume/memo-requests.jsonl", asLines([{ version: 1, ...memo, livesAnHour: false }]));
  expect((await cost(sandbox)).usd).toBe(7);
});

test("a release uses nothing that another has kept", async () => {
  const sandbox = await warmSandbox();
  const hash = /\["(\w+) /.exec(sandbox.read(join(CACHE, "last")))[1];
  cpSync(join(ROOT, "dist"), sandbox.path("other"), { recursive: true });
  sandbox.write("other/cost-body.cjs", sandbox.read("other/cost-body.cjs").replaceAll(hash, "another"));
  sandbox.command.splice(-1, 1, sandbox.path("other/cost-body.cjs"));
  expect((await cost(sandbox)).opened).toHaveLength(2);
  expect(entriesOf(sandbox)).toHaveLength(3);
});

test.each([
  ["empty", () => ""],
  ["cut short", (bytes) => bytes.subarray(0, -9)],
  ["wrong in one byte", (bytes) => bytes.fill(bytes[38] ^ 1, 38, 39)],
])("entries that are %s are made again", async (_, damage) => {
  const sandbox = await warmSandbox();
  for (const path of entriesOf(sandbox)) writeFileSync(path, damage(readFileSync(path)));
  expect(await cost(sandbox)).toMatchObject({ usd: 3, opened: { length: 2 } });
  expect(await cost(sandbox)).toMatchObject({ usd: 3, opened: [] });
});

test("runs at once agree, and so does one that can keep nothing", async () => {
  const sandbox = await warmSandbox();
  rmSync(sandbox.path(CACHE), { recursive: true });
  const runs = await Promise.all([1, 2, 3].map(() => cost(sandbox)));
  expect([...runs, await cost(sandbox)].map(({ usd }) => usd)).toEqual([3, 3, 3, 3]);
  expect(await cost(sandbox, { XDG_DATA_HOME: sandbox.write("a-file", "") })).toMatchObject({
    usd: 3,
    opened: { length: 2 },
  });
});

test.each([[["forget", "--all"]], [["uninstall"]]])(
  "what is kept is private, has no words, and goes with %s",
  async (args) => {
    const sandbox = await warmSandbox();
    expect(entriesOf(sandbox).map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
    for (const path of entriesOf(sandbox)) expect(readFileSync(path, "utf8")).not.toContain(WORDS);
    await sandbox.cli(...args);
    expect(entriesOf(sandbox)).toEqual([]);
  },
);

test("a transcript that changed in the clock's present step is not kept", () => {
  const path = useSandbox().write(A, "{}");
  const versionAfter = (ms) => {
    const now = vi.spyOn(Date, "now").mockReturnValue(statSync(path).ctimeMs + ms);
    onTestFinished(() => now.mockRestore());
    return findSessions([path], () => {})[0].main.version;
  };
  expect([versionAfter(10), versionAfter(3000)]).toEqual([null, expect.any(String)]);
});

describe("the cache's size", () => {
  function runOn(sandbox, paths) {
    vi.stubGlobal("SOURCE_HASH", "a");
    const cache = new ScanCache(sandbox.path(CACHE), 3 * 4096);
    const jobs = paths.map((path) => ({ path, version: "1" }));
    const known = jobs.filter((job) => cache.read(job));
    for (const job of jobs)
      if (!known.includes(job)) cache.write(job, { failure: null, numbers: new Float64Array(14) });
    cache.prune(jobs);
    return known.map(({ path }) => path);
  }

  test("has a limit, within which this run's transcripts come first", () => {
    const sandbox = useSandbox();
    runOn(sandbox, ["a", "b", "c", "d"]);
    expect(runOn(sandbox, ["a", "b", "c", "d"])).toEqual(["a", "b", "c"]);
    runOn(sandbox, ["x", "y"]);
    expect(entriesOf(sandbox)).toHaveLength(3);
    expect(runOn(sandbox, ["x", "y"])).toEqual(["x", "y"]);
  });

  test("falls when a month-old entry is not needed", () => {
    const sandbox = useSandbox();
    runOn(sandbox, ["a", "b"]);
    for (const path of entriesOf(sandbox)) utimesSync(path, MODIFIED, MODIFIED);
    runOn(sandbox, ["a"]);
    expect(runOn(sandbox, ["a", "b"])).toEqual(["a"]);
  });
});

test("cost pairs each agent with the format that its tooling names", () => {
  expect(everySpender()).toEqual(TOOLINGS.map(({ kind, usage }) => ({ kind, usage })));
});
