import { join } from "node:path";
import { ROOT } from "./sandbox.js";

const MODULES = join(ROOT, "test/agents/node_modules");

/** Lets the real pi start straight at its prompt, on the scripted API. */
export function preparePi(sandbox, apiUrl, settings = {}) {
  const anthropic = { baseUrl: apiUrl, compat: { sendSessionAffinityHeaders: true } };
  sandbox.write(".pi/agent/models.json", JSON.stringify({ providers: { anthropic } }));
  // The scripted API claims sizes that its texts do not have, and pi compacts no conversation that it finds short.
  const compaction = { keepRecentTokens: 1 };
  const model = { defaultProvider: "anthropic", defaultModel: "claude-opus-4-6" };
  sandbox.write(".pi/agent/settings.json", JSON.stringify({ ...model, compaction, ...settings }));
  const program = `'${MODULES}/.node22/bin/node' '${MODULES}/@earendil-works/pi-coding-agent/dist/bundle/cli.js'`;
  sandbox.write("bin/pi", `#!/bin/sh\nexec ${program} "$@"\n`, { mode: 0o755 });
  Object.assign(sandbox.env, { PI_OFFLINE: "1", ANTHROPIC_API_KEY: sandbox.env.ANTHROPIC_API_KEY ?? "dummy" });
}
