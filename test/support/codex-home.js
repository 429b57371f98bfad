import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { isRunning, ROOT } from "./sandbox.js";
import { until } from "./until.js";

/** Lets the real Codex start straight at its composer in these folders, on the scripted API. */
export function prepareCodex(sandbox, apiUrl, projects) {
  const lines = [
    'model_provider = "mock"',
    // The scripted commands are harmless, and not every machine can make Codex's sandbox.
    'sandbox_mode = "danger-full-access"',
    "check_for_update_on_startup = false",
    "analytics.enabled = false",
    "features.plugins = false",
    `model_providers.mock = { name = "mock", base_url = "${apiUrl}", env_key = "MOCK_API_KEY" }`,
    ...projects.map((folder) => `projects.${JSON.stringify(folder)}.trust_level = "trusted"`),
  ];
  sandbox.write(".codex/config.toml", `${lines.join("\n")}\n`);
  symlinkSync(join(ROOT, "node_modules/@openai/codex/bin/codex.js"), sandbox.path("bin/codex"));
  // Its shared server outlives every pane, and so does the process that would update it.
  sandbox.stoppers.push(() => {
    for (const name of ["daemon-updater", "daemon"]) {
      const { pid } = JSON.parse(sandbox.read(`.codex/app-server-daemon/${name}.pid`) || "{}");
      if (pid && isRunning(pid)) process.kill(pid, "SIGKILL");
    }
  });
  Object.assign(sandbox.env, { CODEX_HOME: sandbox.path(".codex"), MOCK_API_KEY: "dummy" });
}

/** Codex draws its review of hooks before it takes keys, so one that has had no effect is typed again. */
export async function trustHooks(pane) {
  let typedAt = 0;
  const isChosen = async () => {
    if (typedAt && /› 2\.|Ask Codex/.test(await pane.text())) return true;
    if (Date.now() - typedAt < 10_000) return false;
    typedAt = Date.now();
    await pane.type("2");
    return false;
  };
  await until("the hooks to be trusted", isChosen, { explain: () => pane.text() });
  await pane.press("enter");
}
