import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./sandbox.js";

/** Lets the real OpenCode start straight at its prompt, on the scripted API. */
export function prepareOpenCode(sandbox, apiUrl) {
  const config = {
    model: "anthropic/claude-opus-4-6",
    provider: { anthropic: { options: { baseURL: `${apiUrl}/v1` } } },
  };
  sandbox.write(".config/opencode/opencode.json", JSON.stringify(config));
  const program = `test/agents/node_modules/@opencode/cli-${process.platform}-${process.arch}/bin/opencode`;
  symlinkSync(join(ROOT, program), sandbox.path("bin/opencode"));
  Object.assign(sandbox.env, {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    ANTHROPIC_API_KEY: sandbox.env.ANTHROPIC_API_KEY ?? "dummy",
  });
  // Its server outlives every pane.
  sandbox.stoppers.push(() => sandbox.spawn(["opencode", "service", "stop"]).done);
}
