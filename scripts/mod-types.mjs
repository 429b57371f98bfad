// Has the Claude Code from npm write the types of its mod API, which are not ours to commit. It does so only when a
// plugin is loaded in a terminal, so it is started in a throwaway home, with an API address at which nothing answers.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepareClaude } from "../test/support/claude-home.js";
import { ROOT, Sandbox } from "../test/support/sandbox.js";
import { Terminal } from "../test/support/terminal.js";
import { until } from "../test/support/until.js";

const target = join(ROOT, "node_modules/.cache/mod-types");
const stampPath = join(target, "version");
const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules/@anthropic-ai/claude-code/package.json"), "utf8"));

if (!existsSync(stampPath) || readFileSync(stampPath, "utf8") !== version) {
  const sandbox = new Sandbox();
  try {
    prepareClaude(sandbox, "http://127.0.0.1:9", { projects: [sandbox.home] });
    sandbox.write("mod/.claude-plugin/plugin.json", '{"name":"types"}');
    sandbox.write("mod/hooks/hooks.json", '{"modules":["./register.js"]}');
    sandbox.write("mod/hooks/register.js", "export function register() {}");
    const terminal = new Terminal(sandbox, ["claude", "--plugin-dir", sandbox.path("mod")]);
    const written = () =>
      ["claude-code", "claude-code-tools", "claude-code-mcp"].every((name) =>
        sandbox.read(`mod/.claude-plugin/types/${name}/index.d.ts`),
      );
    await until("Claude Code to write its types", written, { every: 500, explain: () => terminal.text() });
    rmSync(target, { recursive: true, force: true });
    cpSync(sandbox.path("mod/.claude-plugin/types"), target, { recursive: true });
    writeFileSync(stampPath, version);
  } finally {
    await sandbox.close();
  }
}
