// The hook before a tool call, run by its installed line.
import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { nodeSystem } from "../../orchestrator/platform/node-system.ts";
import { Barriers } from "../../orchestrator/store/barriers.ts";
import { until } from "../support/until.js";
import { useSandbox } from "../support/use.js";

async function installed() {
  const sandbox = useSandbox();
  await sandbox.cli("install", "--agent", "codex");
  const [{ command }] = JSON.parse(sandbox.read(".codex/hooks.json")).hooks.PreToolUse[0].hooks;
  const call = (payload) => sandbox.spawn(["sh", "-c", command], { input: JSON.stringify(payload) });
  return { sandbox, call, barriers: new Barriers(nodeSystem(sandbox.env)) };
}

test("a call waits at its own session's barrier until that is lowered, and no other call does", async () => {
  const { call, barriers } = await installed();
  barriers.raise("ours");
  const waiting = call({ session_id: "ours" });
  await until("the call to wait", () => barriers.hasWaiter("ours"));
  barriers.raise("ours");
  await Promise.all([call({ session_id: "other" }).done, call({ session_id: "ours", agent_id: "sub" }).done]);
  expect([waiting.child.exitCode, barriers.hasWaiter("other")]).toEqual([null, false]);
  barriers.lower("ours");
  expect(await waiting.done).toMatchObject({ code: 0, stdout: "" });
});

test("a barrier that nobody renews is removed, and with none the hook starts no Node", async () => {
  const { sandbox, call, barriers } = await installed();
  const folder = ".local/state/herd-resume/barriers";
  barriers.raise("ours");
  utimesSync(sandbox.path(folder, sandbox.list(folder)[0]), 1, 1);
  await call({ session_id: "ours" }).done;
  expect(sandbox.list(folder)).toEqual([]);
  sandbox.write(".local/share/herd-resume/hook.cjs", 'require("fs").writeFileSync("started", "")');
  await call({ session_id: "ours" }).done;
  expect(sandbox.read("started")).toBeNull();
  barriers.raise("ours");
  await call({ session_id: "ours" }).done;
  expect(sandbox.read("started")).toBe("");
});
