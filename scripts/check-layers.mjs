// Layers, and the folders inside them, import each other in one direction only. See docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A folder may import those before it in its layer. Files at the top of a layer come before every folder. */
const ORDER = {
  "pane-io": [],
  policies: ["screens", "agent", "triggers", "handoff", "cycle", "couriers", "cost"],
  orchestrator:
    "system config store kinds runtime thread alerts usage setup fleet doctor supervisor hooks mod mcp views cli".split(
      " ",
    ),
};
/** These only compute, so policies may use them. */
const PURE_PACKAGES = ["@secretlint/secretlint-rule-preset-recommend"];
const IMPURE = /\bDate\.now\b|\bnew Date\(\)|\bMath\.random\b|(?<![.\w])process\.(env|stdout|exit)|\bsetTimeout\b/;

function placeOf(path) {
  const [layer, folder, inner] = path.split("/");
  return { layer, folder, inner, rank: inner ? (ORDER[layer]?.indexOf(folder) ?? -1) : -1 };
}

/** `to` is null for a package. */
function isAllowed(from, to, isTypeOnly) {
  if (from.folder === "mod") return to?.folder === "mod" || isTypeOnly || to?.inner === "mod-protocol.ts";
  if (!to) return from.layer !== "policies";
  if (to.layer !== from.layer)
    return from.layer === "orchestrator" || (from.layer === "policies" && to.layer === "pane-io" && isTypeOnly);
  if (to.folder === "views") return from.folder === "views" || from.folder === "cli";
  // One courier never knows another.
  if (to.folder === "couriers" && from.folder === "couriers") return to.inner === from.inner;
  return to.rank <= from.rank;
}

function faultsIn(file) {
  const source = readFileSync(file, "utf8");
  const from = placeOf(file);
  const imports = [...source.matchAll(/^(?:import|export) (type )?[^;]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm)];
  const faults = imports.flatMap(([, type, path, lazy]) => {
    const target = path ?? lazy;
    const to = target.startsWith(".") ? placeOf(join(dirname(file), target)) : null;
    return PURE_PACKAGES.includes(target) || isAllowed(from, to, Boolean(type))
      ? []
      : `${file} may not import ${target}`;
  });
  if (from.inner && from.rank < 0 && from.layer !== "pane-io")
    faults.push(`${file} is in a folder with no place in ORDER`);
  if (from.layer === "policies" && IMPURE.test(source)) faults.push(`${file} uses the clock or the process`);
  return faults;
}

const faults = Object.keys(ORDER).flatMap((layer) =>
  readdirSync(layer, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .flatMap((name) => faultsIn(join(layer, name))),
);
console.log(faults.length > 0 ? faults.join("\n") : "Layers and folders import as allowed.");
process.exitCode = faults.length > 0 ? 1 : 0;
