// Makes a checkout ready: installs the packages if they are missing, then builds. npm runs this on install and pack,
// and the other scripts start with it, so each works on a fresh clone.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const forTests = process.argv.includes("--for-tests");
const has = (path) => existsSync(join(root, "node_modules", path));
const npm = (...args) =>
  execFileSync("npm", [...args, "--global=false", "--prefix", root], { cwd: root, stdio: ["ignore", 2, 2] });

if (!Object.keys(manifest.devDependencies).every(has))
  npm("ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
if (forTests && process.platform === "linux" && !has("node-pty/build/Release/pty.node")) {
  // Only tests and the demo need node-pty compiled. The headers that come with Node save a download.
  const prefix = join(realpathSync(process.execPath), "../..");
  if (existsSync(join(prefix, "include/node/node.h"))) process.env.npm_config_nodedir ??= prefix;
  npm(
    ...(has("node-pty")
      ? ["rebuild", "node-pty"]
      : ["ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund"]),
  );
  if (!has("node-pty/build/Release/pty.node"))
    throw new Error("node-pty did not compile. It needs python3, make and g++.");
}
if (forTests) await import("./test-agents.mjs");
await import("./build.mjs");

// In `npm install -g git+…`, npm's inner install inherits --global and links the package to this temporary clone.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  const link = join(
    process.env.npm_config_global_prefix ?? process.env.npm_config_prefix ?? "",
    "lib/node_modules",
    manifest.name,
  );
  if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(link) === realpathSync(root)) {
    rmSync(link);
    mkdirSync(link);
  }
}
