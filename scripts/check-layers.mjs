// The three layers may import each other in one direction only. See docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RULES = {
  "pane-io": ({ layer }) => layer === "pane-io" || layer === null,
  policies: ({ layer, typeOnly }) => layer === "policies" || (layer === "pane-io" && typeOnly),
};
const IMPURE = /\bDate\.now\b|\bnew Date\(\)|\bMath\.random\b|(?<![.\w])process\.(env|stdout|exit)|\bsetTimeout\b/;

const faults = Object.entries(RULES).flatMap(([folder, allows]) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .flatMap((name) => {
      const file = join(folder, name);
      const source = readFileSync(file, "utf8");
      const imports = [...source.matchAll(/^(?:import|export) (type )?[^;]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm)];
      const forbidden = imports.flatMap(([, type, path, lazy]) => {
        const target = path ?? lazy;
        const layer = target.startsWith(".") ? join(dirname(file), target).split("/")[0] : null;
        return allows({ layer, typeOnly: Boolean(type) }) ? [] : `${file} may not import ${target}`;
      });
      return folder === "policies" && IMPURE.test(source)
        ? [...forbidden, `${file} uses the clock or the process`]
        : forbidden;
    }),
);

console.log(faults.length > 0 ? faults.join("\n") : "Layers import as allowed.");
process.exitCode = faults.length > 0 ? 1 : 0;
