import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { programPath } from "../../platform/folders.ts";
import { orElse } from "../../platform/text.ts";

// Starts a bundle from the code that V8 has compiled of it before, which saves a hook most of its own time. Node does
// this by itself only from 22 on.

interface Bundle {
  name: string;
  hash: string;
  /** The only command that it holds. The last bundle holds all, and has none. */
  command?: string;
}

/** The build gives these. */
declare const BUNDLES: readonly Bundle[];

const { name, hash } = BUNDLES.find(({ command }) => !command || command === process.argv[2]) as Bundle;
const path = join(__dirname, name);
const cachePath = programPath(process.env, `${name}.${hash}.${process.version}.${process.arch}.cache`);
const cachedData = orElse(undefined, () => readFileSync(cachePath));
const source = `(function (require, __filename, __dirname) {${readFileSync(path, "utf8")}\n})`;
const script = new Script(source, { filename: path, cachedData });

// At the end it also holds the functions that have run. Before `install` or `cost` there is no folder for it.
if (!cachedData || script.cachedDataRejected)
  process.on("exit", () =>
    orElse(undefined, () => {
      writeFileSync(`${cachePath}.${process.pid}`, script.createCachedData(), { mode: 0o600 });
      renameSync(`${cachePath}.${process.pid}`, cachePath);
    }),
  );
script.runInThisContext()(require, __filename, __dirname);
