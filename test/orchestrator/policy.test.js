import { expect, test } from "vitest";
import { useSandbox } from "../support/use.js";

const GUARD = { "cc-plugin-sec-default@builtin": { options: { allowManagedModsOnly: true } } };

async function doctorUnder(file, settings) {
  const sandbox = useSandbox();
  sandbox.env.CLAUDE_CODE_MANAGED_SETTINGS_PATH = sandbox.path("managed");
  await sandbox.cli("install");
  const path = sandbox.write(file, JSON.stringify(settings));
  return { path, said: (await sandbox.run(["doctor"])).stdout };
}

test.each([
  ["allowManagedModsOnly", "managed/managed-settings.json", { pluginConfigs: GUARD }, "The mod does not load"],
  [
    "strictKnownMarketplaces",
    "managed/managed-settings.d/a.json",
    { strictKnownMarketplaces: [] },
    "The mod does not load",
  ],
  [
    "strictPluginOnlyCustomization",
    ".claude/remote-settings.json",
    { strictPluginOnlyCustomization: ["skills"] },
    "The mod does not load",
  ],
  [
    "strictPluginOnlyCustomization",
    "managed/managed-settings.json",
    { strictPluginOnlyCustomization: true },
    "No hook of Claude Code runs",
  ],
  [
    "allowManagedHooksOnly",
    ".claude/remote-settings.json",
    { allowManagedHooksOnly: true },
    "No hook of Claude Code runs",
  ],
])("doctor names %s and its file %s", async (name, file, settings, effect) => {
  const { path, said } = await doctorUnder(file, settings);
  expect(said).toContain(`${effect} where ${name} is set in ${path}`);
});

test.each([
  [
    "managed/managed-settings.json",
    { strictKnownMarketplaces: [{ source: "skills-dir" }], strictPluginOnlyCustomization: ["mcp"] },
  ],
  [".claude/settings.local.json", { pluginConfigs: GUARD, strictKnownMarketplaces: [] }],
])("a setting in %s that does not bind our mod is not blamed, and no rotation is claimed", async (file, settings) => {
  const { said } = await doctorUnder(file, settings);
  expect(said).not.toMatch(/does not load|No hook of|is rotated in place/);
  expect(said).toContain("No rotation of Claude Code has been seen yet");
});
