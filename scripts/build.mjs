// Bundles the command, the hooks, the recall server and each agent's mod. All but the native node-pty is bundled, so only `run` needs more than dist/.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build as bundle } from "esbuild";
import { writeLicences } from "./licences.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  // jsonc-parser's default entry cannot be bundled.
  mainFields: ["module", "main"],
  external: ["node-pty"],
  // A pattern with Unicode classes is slow to check. As a call, that is done only when it is used.
  supported: { "regexp-set-notation": false, "regexp-unicode-property-escapes": false, "dynamic-import": false },
  logLevel: "warning",
};
const inputs = [];

/** Each file appears whole, as a command may be running from dist/ meanwhile. */
async function build(options) {
  const { metafile, outputFiles } = await bundle({ ...options, metafile: true, write: false });
  inputs.push(...Object.keys(metafile.inputs));
  mkdirSync(`${root}dist`, { recursive: true });
  const temporary = `${root}dist/${process.pid}.tmp`;
  for (const { path, contents, text } of outputFiles) {
    writeFileSync(temporary, contents, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    renameSync(temporary, path);
  }
}

function hashOf(...paths) {
  const hash = createHash("sha256");
  for (const path of paths) hash.update(readFileSync(root + path));
  return hash.digest("hex").slice(0, 12);
}

await build({ ...shared, entryPoints: ["orchestrator/usage/scan-worker.ts"], outfile: "dist/scan.cjs" });
// What `cost` has kept holds only for the code that worked it out.
const sources = ["orchestrator", "policies"].flatMap((folder) =>
  readdirSync(root + folder, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => `${folder}/${name}`),
);
const SOURCE_HASH = JSON.stringify(hashOf("package.json", ...sources.sort()));

async function buildBody(name, entry, command) {
  const outfile = `dist/${name}`;
  await build({
    ...shared,
    entryPoints: [`orchestrator/entry/${entry}`],
    outfile,
    minify: true,
    define: { SOURCE_HASH },
  });
  return { name, hash: hashOf(outfile), command };
}

const bodies = {
  cli: [await buildBody("cost-body.cjs", "cli/cost-main.ts", "cost"), await buildBody("cli-body.cjs", "cli/main.ts")],
  hook: [await buildBody("hook-body.cjs", "hook/main.ts")],
};
for (const [name, bundles] of Object.entries(bodies))
  await build({
    ...shared,
    entryPoints: ["orchestrator/entry/start-up/main.ts"],
    outfile: `dist/${name}.cjs`,
    define: { BUNDLES: JSON.stringify(bundles) },
    banner: { js: "#!/usr/bin/env node" },
  });
await build({
  ...shared,
  entryPoints: ["orchestrator/entry/recall-server/main.ts"],
  outfile: "dist/recall.cjs",
  minify: true,
});
// An agent may read its mod's source, and people may too, so it stays as it is written.
for (const name of readdirSync(`${root}orchestrator/agents`)) {
  const entry = `orchestrator/agents/${name}/mod/main.ts`;
  const options = {
    format: "esm",
    supported: {},
    platform: "neutral",
    target: "es2023",
    packages: "external",
    tsconfigRaw: {},
  };
  if (existsSync(root + entry))
    await build({ ...shared, ...options, entryPoints: [entry], outfile: `dist/mod-${name}.js` });
}
writeLicences(root, inputs);
