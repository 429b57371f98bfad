import { chmodSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

// node-pty's helper for macOS unpacks without its execute bit.
if (process.platform === "darwin")
  chmodSync(require.resolve(`node-pty/prebuilds/darwin-${process.arch}/spawn-helper`), 0o755);

export const { spawn } = require("node-pty");
