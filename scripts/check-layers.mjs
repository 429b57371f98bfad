// Layers, and the folders inside them, import each other in one direction only. Only an agent's own folder knows that
// agent, and only one file changes each part of a record. See docs/internals/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A folder may import those before it in its layer. Files at the top of a layer come before every folder. */
const ORDER = {
  "pane-io": [],
  policies: ["context", "screens", "model", "triggers", "handoff", "session", "cycle", "couriers", "attention", "cost"],
  orchestrator: "platform config store agents engine thread alerts usage setup fleet doctor views entry".split(" "),
};
const REGISTRY = "orchestrator/agents/registry.ts";
const AGENTS = readdirSync("orchestrator/agents").filter((name) => name !== "port" && !name.endsWith(".ts"));
const NAMES_AN_AGENT = new RegExp(`(?<![a-z])(?:${AGENTS.join("|")})(?![a-z])`, "i");
/** A web address is no agent, and nor is a model in the price list. */
const NOT_AGENTS = /https:\S+|"(?:claude|gpt)-[\w.-]+"|claude(?:-[(|$]|\[-_ \]|-opus)/g;
/** These only compute, so policies may use them. */
const PURE_PACKAGES = ["@secretlint/secretlint-rule-preset-recommend"];
const IMPURE = /\bDate\.now\b|\bnew Date\(\)|\bMath\.random\b|(?<![.\w])process\.(env|stdout|exit)|\bsetTimeout\b/;
const COMPARES_METHOD = /\bmethod [!=]== "(?:in-place|clear)"/;

/** The parts of an agent's record, and the names that they go by in a function, by the file that may change them. */
const OWNERS = {
  "session/context": "context",
  "session/turn": "turn answeredAt",
  "session/session": "session title work",
  "session/process": "life variables input pane foundIn",
  "session/mod": "mod",
  "session/keys": "keys typing",
  "session/wishes": "paused requestedAt",
  "model/clock": "clock",
  "cycle/moves": "cycle attempt resuming memo",
  "cycle/reset": "delivery resets",
  "cycle/waits": "wait stepBlockedSince",
  "cycle/notices": "alerted outbox",
  "attention/standstill": "standstill pastStandstills",
  "attention/": "attention stoppage",
};
/** It makes a new record from an old one. */
const ADOPTION = "policies/cycle/adoption.ts";
const SEES_RECORDS = /^policies\/(model|triggers|session|cycle|couriers|attention)\//;
const CHANGE = /(?<![\w.])(\w+(?:\.\w+)+)(?: (?:\?\?|\|\||&&|\+|-)?= |\.push\()|Object\.assign\(([\w.]+),/g;

function foreignChangesIn(file, source) {
  return [...source.matchAll(CHANGE)].flatMap(([, assigned, merged]) => {
    const [root, inner] = (assigned ?? merged).split(".");
    if (file === ADOPTION || (root !== "agent" && !SEES_RECORDS.test(file))) return [];
    const part = root === "agent" ? inner : root;
    const owner = Object.keys(OWNERS).find((name) => OWNERS[name].split(" ").includes(part));
    const isForeign = owner ? !file.startsWith(`policies/${owner.replace(/\w$/, "$&.ts")}`) : root === "agent";
    return isForeign ? `${file} changes ${assigned ?? merged}, which it does not own` : [];
  });
}

function placeOf(path) {
  const [layer, folder, inner] = path.split("/");
  const agent = folder === "agents" && AGENTS.includes(inner) ? inner : null;
  return { path, layer, folder, inner, agent, rank: inner ? (ORDER[layer]?.indexOf(folder) ?? -1) : -1 };
}

/** `to` is null for a package. */
function isAllowed(from, to, isTypeOnly) {
  if (!to) return from.layer !== "policies";
  if (to.agent) return to.agent === from.agent || from.path === REGISTRY;
  if (to.path === REGISTRY && from.folder === "agents") return false;
  if (to.folder === "couriers" && from.folder === "agents") return false;
  if (to.layer !== from.layer)
    return from.layer === "orchestrator" || (from.layer === "policies" && to.layer === "pane-io" && isTypeOnly);
  // One courier never knows another, and only the command knows another way in.
  if (to.folder === from.folder && ["couriers", "entry"].includes(to.folder))
    return to.inner === from.inner || from.inner === "cli";
  if (to.folder === "views") return from.folder === "views" || from.inner === "cli";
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
  const named = !from.agent && file !== REGISTRY && NAMES_AN_AGENT.exec(source.replace(NOT_AGENTS, ""));
  if (named) faults.push(`${file} names the agent "${named[0]}"`);
  if (from.folder !== "couriers" && COMPARES_METHOD.test(source)) faults.push(`${file} asks which method it is`);
  return [...faults, ...foreignChangesIn(file, source)];
}

const faults = Object.keys(ORDER).flatMap((layer) =>
  readdirSync(layer, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .flatMap((name) => faultsIn(join(layer, name))),
);
console.log(faults.length > 0 ? faults.join("\n") : "Layers and folders import as allowed.");
process.exitCode = faults.length > 0 ? 1 : 0;
