import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { isRunning, ROOT } from "./sandbox.js";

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
