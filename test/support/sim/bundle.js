import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { ROOT } from "../sandbox.js";

/** The simulator with the product in one module. `guard` names source text to replace, which switches a guard off. */
export async function loadSimulator(guard) {
  // Under node_modules, so that the bundle finds its packages.
  mkdirSync(join(ROOT, "node_modules/.cache"), { recursive: true });
  const folder = mkdtempSync(join(ROOT, "node_modules/.cache/simulator-"));
  const outfile = join(folder, "run.mjs");
  const edit = ({ path }) => {
    let contents = readFileSync(path, "utf8");
    for (const [file, before, after] of guard?.edits ?? []) {
      if (path !== join(ROOT, file)) continue;
      if (!contents.includes(before)) throw new Error(`${file} no longer has the guard ${before}`);
      contents = contents.replaceAll(before, after);
    }
    return { contents, loader: "ts" };
  };
  await build({
    entryPoints: [join(ROOT, "test/support/sim/run.js")],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    plugins: [{ name: "guard", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, edit) }],
  });
  return import(pathToFileURL(outfile).href).finally(() => rmSync(folder, { recursive: true }));
}
