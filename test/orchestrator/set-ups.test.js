// Settings of other programs, and of ours, as people have them.

import { appendFileSync, chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { compactionPoint } from "../../orchestrator/agents/claude/compaction.ts";
import { configValue } from "../../orchestrator/agents/codex/config.ts";
import { nodeFiles } from "../../orchestrator/platform/node-files.ts";
import { HookCaller, usageRow } from "../support/hook-caller.js";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

const CONFIG = ".config/herd-resume/config.toml";

async function installed(options) {
  const sandbox = useSandbox();
  sandbox.configure({ autostart: false });
  await sandbox.cli("install");
  return { sandbox, agent: new HookCaller(sandbox, options), row: async () => (await sandbox.status()).agents[0] };
}

test.each([
  [{}, [], "", 360_000],
  [{}, [{ autoCompactWindow: 400_000 }, { autoCompactWindow: 150_000 }], "", 117_000],
  [
    {},
    [{ autoCompactWindow: 400_000, modelSettings: { "claude-opus-5-6": { autoCompactWindow: 200_000 } } }],
    "",
    167_000,
  ],
  [{}, [{ autoCompactWindow: 400_000 }], "claude --autocompact 250k", 217_000],
  [{ CLAUDE_CODE_AUTO_COMPACT_WINDOW: "50000" }, [{ autoCompactWindow: 400_000 }], "", 67_000],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "20" }, [], "", 196_000],
  [{ DISABLE_AUTO_COMPACT: "1" }, [{ autoCompactWindow: 150_000 }], "", 967_000],
])("with %j, %j and %j a 1M model compacts at %i", (environment, settings, commandLine, point) => {
  const layers = settings.map((values) => ({ values }));
  expect(compactionPoint(1e6, "claude-opus-5-6", { environment, layers, commandLine })).toBe(point);
});

test("each layer of Codex's configuration overrides those below it", () => {
  const sandbox = useSandbox();
  const KEY = "model_auto_compact_token_limit";
  const limit = (line = "") => configValue(KEY, nodeFiles, sandbox.path(".codex"), sandbox.path("repo/api"), line);
  sandbox.write("repo/.git/HEAD", "");
  sandbox.write(".codex/config.toml", `${KEY} = 1\n[profiles.small]\n${KEY} = 2\n`);
  expect([limit(), limit("codex -p small")]).toEqual([1, 2]);
  sandbox.write("repo/.codex/config.toml", `\ufeff${KEY} = 3\r\n`);
  expect(limit("codex -p small")).toBe(3);
  sandbox.write("repo/api/.codex/config.toml", `${KEY} = 4_000`);
  expect([limit(), limit(`codex -c ${KEY}=5 --no-daemon`)]).toEqual([4000, 5]);
});

test.each([
  ["claude-sonnet-4-5-20250929", {}, 137_000],
  ["a-gateway's-own", {}, 137_000],
  ["claude-sonnet-4-6", { ANTHROPIC_MODEL: "sonnet[1m]" }, 300_000],
  ["claude-opus-4-8", {}, 300_000],
])("where no payload names the window, %s with %j has the threshold %i", async (model, env, threshold) => {
  const { agent, row } = await installed({ env });
  appendFileSync(agent.transcript, usageRow(30_000).replace("claude-opus-5-6", model));
  await agent.fire("Stop.v2.1.200");
  expect((await row()).threshold).toBe(threshold);
});

test.each(["code/app/.claude/settings.local.json", "managed/managed-settings.json"])(
  "doctor names %s, which turns all hooks off",
  async (name) => {
    const { sandbox } = await installed();
    const path = sandbox.write(name, '{"disableAllHooks": true}');
    const env = { CLAUDE_CODE_MANAGED_SETTINGS_PATH: sandbox.path("managed") };
    const { code, stdout } = await sandbox.run(["doctor"], { cwd: sandbox.path("code/app"), env });
    expect([code, stdout]).toEqual([1, expect.stringContaining(`disableAllHooks is set in ${path}`)]);
  },
);

test("after an upgrade, install hands over to a supervisor of the new release", async () => {
  const { sandbox, agent } = await installed({ pane: "w1:p1" });
  sandbox.configure({});
  await agent.stop(20_000);
  const old = await until("a supervisor", () => sandbox.supervisorPid());
  mkdirSync(sandbox.path("next"));
  for (const name of readdirSync(dirname(sandbox.command[1])))
    sandbox.write(
      `next/${name}`,
      `${readFileSync(sandbox.command[1].replace("cli.cjs", name))}\n// The next release.\n`,
    );
  await sandbox.spawn([process.execPath, sandbox.path("next/cli.cjs"), "install"]).done;
  await until("another supervisor", () => ![null, old].includes(sandbox.supervisorPid()));
  expect(sandbox.read(".local/share/herd-resume/cli.cjs")).toContain("The next release");
});

describe("an opt-out holds", () => {
  const OPT_OUT = (folder) => `autostart = false\n[projects."${folder}"]\nauto_resume = false\n`;
  test.each([
    ["through a link in the config", OPT_OUT("~/linked"), "code/app"],
    ["through a link in the agent's folder", OPT_OUT("~/code/app"), "linked"],
    ["in another letter case", OPT_OUT("~/Code/"), "code/app"],
    ["where the agent has walked in", OPT_OUT("/tmp/demo"), "code/app"],
    ["when it is misspelt", OPT_OUT("~/code").replace("auto_resume", "auto-resume"), "code/app"],
  ])("%s", async (_, config, project) => {
    const { sandbox } = await installed();
    symlinkSync(sandbox.path("code/app"), sandbox.path("linked"));
    sandbox.write(".local/state/herd-resume/last-good-config.json", '{"version":1,"text":"autostart = false"}');
    sandbox.write(CONFIG, config);
    await new HookCaller(sandbox, { pane: "w1:p1", project }).stop(20_000);
    const { agents } = JSON.parse((await sandbox.run(["status", "--json"])).stdout);
    expect(agents[0].reason).toMatch(/opted out|config file cannot be read/);
  });

  test("but not below a folder that opts in again", async () => {
    const { sandbox, agent, row } = await installed({ pane: "w1:p1" });
    sandbox.write(CONFIG, `${OPT_OUT("~/code")}[projects."~/code/app"]\nauto_resume = true\n`);
    await agent.stop(20_000);
    expect((await row()).reason).not.toMatch(/opted out/);
  });
});

test("an alert about no one agent reaches a command that is set only for agents, once", async () => {
  const { sandbox } = await installed();
  const env = { AUTO_RESUME_NOTIFY_CMD: `echo >> ${sandbox.path("heard")}` };
  sandbox.configure({});
  for (const pane of ["w1:p1", "w1:p2"]) await new HookCaller(sandbox, { pane, env }).stop(20_000);
  await until("the config to be read", () => sandbox.read(".local/state/herd-resume/last-good-config.json"));
  sandbox.write(CONFIG, "threshold = lots");
  await until("the alert", () => sandbox.read("heard"));
  await sandbox.run(["status"]);
  expect(sandbox.read("heard").trim().split("\n")).toEqual([expect.stringContaining("not valid TOML")]);
});

test.each([
  ["forbidden", (sandbox, path) => chmodSync(sandbox.write(path, "{}"), 0)],
  ["a folder", (sandbox, path) => sandbox.write(`${path}/file`, "")],
  ["a loop of links", (sandbox, path) => symlinkSync("settings.local.json", sandbox.path(path))],
])("a project's settings that are %s keep no agent from being asked", async (_, spoil) => {
  const { sandbox, agent } = await installed();
  sandbox.write("code/app/.claude/.keep", "");
  spoil(sandbox, "code/app/.claude/settings.local.json");
  expect((await agent.stop(310_000)).context).toContain("<handoff>");
});
