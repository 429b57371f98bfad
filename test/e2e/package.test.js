import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox.js";
import { useFleet } from "../support/use.js";

/** The packages come from the cache that installed this checkout, so that no network is needed. */
function npmOptions() {
  const setting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  return {
    npm_config_cache: setting("cache"),
    npm_config_registry: setting("registry"),
    npm_config_prefer_offline: "true",
  };
}

async function run(fleet, cwd, ...command) {
  const env = { ...npmOptions(), npm_config_audit: "false", npm_config_update_notifier: "false" };
  const { code, stdout, stderr } = await fleet.spawn(command, { cwd, env }).done;
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

const SOURCES = {
  async "npm pack"(fleet) {
    const name = await run(fleet, ROOT, "npm", "pack", "--silent", "--pack-destination", fleet.home);
    return fleet.path(name);
  },
  async "a git URL"(fleet) {
    const clone = fleet.path("clone");
    const files = (
      await run(fleet, ROOT, "git", "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard")
    ).split("\n");
    for (const file of files.filter((name) => existsSync(join(ROOT, name))))
      cpSync(join(ROOT, file), join(clone, file));
    await run(
      fleet,
      clone,
      "sh",
      "-c",
      "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t",
    );
    return `git+file://${clone}`;
  },
};

test.each(Object.keys(SOURCES))(
  "installed globally from %s, it rotates an agent, also once the package is gone",
  async (source) => {
    const fleet = await useFleet({ install: false, config: { autostart: true } });
    await run(
      fleet,
      fleet.home,
      "npm",
      "install",
      "-g",
      "--prefix",
      fleet.path("global"),
      await SOURCES[source](fleet),
    );
    await run(fleet, fleet.home, fleet.path("global/bin/herd-resume"), "install");
    rmSync(fleet.path("global"), { recursive: true });
    const pane = await fleet.agent();
    await pane.submit("TOKENS=310000");
    expect(await fleet.rotated(pane)).toMatchObject({ outcome: "resumed" });
  },
  400_000,
);
