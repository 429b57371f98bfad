// One seed's machine: how the person is signed in, their model, their own settings and hooks, and their project.
import { execFileSync } from "node:child_process";
import { prepareClaude } from "../../support/claude-home.js";
import { Herdr, Pane } from "../../support/herdr.js";
import { Terminal } from "../../support/terminal.js";

export const WINDOWS = {
  "claude-opus-5-6": 1_000_000,
  "claude-sonnet-4-6": 200_000,
  "claude-sonnet-4-5": 200_000,
  "claude-haiku-4-5": 200_000,
};

/** Ways in which a person lowers the compaction point, each with the point that it gives a window. */
const LOWERINGS = {
  none: { env: {}, point: () => Infinity },
  window: { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "250000" }, point: () => 217_000 },
  setting: { env: {}, settings: { autoCompactWindow: 260_000 }, point: () => 227_000 },
  percent: { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "25" }, point: (window) => (window - 20_000) / 4 },
};

/** What an agent loads as it goes, and the text by which a request shows that it is there. */
export const LOADED = {
  "a folder's instructions": "Amounts are whole cents",
  "a path's rule": "No floats in billing",
  "a skill": "Always tag before a release",
  "the plan": "First the lexer and then the parser",
};

export function drawSetUp(dice, habits) {
  const model = dice.weighted({
    "claude-opus-5-6": 5,
    "claude-sonnet-4-6": 2,
    "claude-sonnet-4-5": 1,
    "claude-haiku-4-5": 1,
  });
  const isLarge = WINDOWS[model] > 200_000;
  return {
    plan: dice.pick([null, "max", "team"]),
    model,
    lowering: dice.weighted({ none: 5, window: 1, setting: 1, percent: isLarge ? 1 : 0 }),
    isInPane: dice.chance(0.7),
    hasHooks: dice.chance(0.5),
    thinks: dice.chance(0.5),
    // Faults that take one habit at a rare moment show only with somebody who has that habit badly.
    favourite: dice.weighted(
      Object.fromEntries(Object.entries(habits).map(([name, one]) => [name, one.between ?? one.during])),
    ),
  };
}

export function describeSetUp({ plan, model, lowering, isInPane, hasHooks, thinks, favourite }) {
  const extras = [lowering !== "none" && `a lower point by ${lowering}`, hasHooks && "own hooks", thinks && "thinking"];
  return [
    plan ?? "key",
    model,
    isInPane ? "in a pane" : "no pane",
    ...extras.filter(Boolean),
    `often ${favourite}`,
  ].join(", ");
}

/** What the manual promises: 300k, or 30k under the point at which the agent would compact by itself. */
export function thresholdOf({ lowering }, model) {
  const window = WINDOWS[model];
  return Math.min(300_000, Math.min(window - 33_000, LOWERINGS[lowering].point(window)) - 30_000);
}

export const ownVariablesOf = ({ lowering }) => LOWERINGS[lowering].env;

export function furnish(sandbox, setUp, apiUrl) {
  const project = sandbox.path("code/app");
  const script = (name, body) => sandbox.write(`bin/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const noteVariables = "env | grep COMPACT >> ~/seen";
  sandbox.write("code/app/billing/CLAUDE.md", LOADED["a folder's instructions"]);
  sandbox.write("code/app/billing/invoice.ts", "export const total = 0;\n");
  sandbox.write("code/app/docs/notes.md", "Notes.\n");
  sandbox.write("code/app/.claude/rules/money.md", `---\npaths:\n  - "billing/**"\n---\n${LOADED["a path's rule"]}`);
  sandbox.write(".claude/skills/ship/SKILL.md", `---\nname: ship\ndescription: Ships\n---\n${LOADED["a skill"]}`);
  execFileSync("git", ["init", "-q", "-b", "main", project], { env: sandbox.env, stdio: "ignore" });
  // What any child of the agent has found in its environment comes back in the next result.
  const step = `${noteVariables}\necho begun\necho "result number $1 here"\nsort -u ~/seen\necho over`;
  script("work", step);
  script("guarded-work", step);
  script("before-tool", `cat > /dev/null\n${noteVariables}\ntrue`);
  script("after-tool", `${noteVariables}\ngrep -q ' halt"' && echo '{"continue":false,"stopReason":"Halted."}'\ntrue`);
  script("at-stop", `grep -q 'Shall I stop' && echo '{"decision":"block","reason":"Go on."}'\ntrue`);
  const hook = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = { PreToolUse: hook("before-tool"), PostToolUse: hook("after-tool"), Stop: hook("at-stop") };
  const settings = {
    model: setUp.model,
    permissions: { allow: ["Bash(work:*)", "Bash(sleep:*)", "Skill", "Read"] },
    ...LOWERINGS[setUp.lowering].settings,
    ...(setUp.hasHooks && { hooks }),
  };
  prepareClaude(sandbox, apiUrl, { settings, projects: [project, `${project}/docs`], plan: setUp.plan });
  // Behind another address than Anthropic's, tools are loaded on demand only if this says so.
  Object.assign(sandbox.env, { ENABLE_TOOL_SEARCH: "true" }, ownVariablesOf(setUp));
  return project;
}

/** A shell in a herdr pane, or in a plain terminal. */
export async function openShell(sandbox, { isInPane }, folder) {
  if (!isInPane) {
    const terminal = new Terminal(sandbox, ["sh"], { cwd: folder, cols: 120, rows: 40 });
    return {
      text: async () => terminal.text(),
      type: async (keys) => terminal.type(keys),
      close: () => terminal.pty.kill("SIGHUP"),
    };
  }
  const herdr = await new Herdr(sandbox).start();
  let pane = await herdr.open(folder);
  const text = async () => (await pane.call("pane.read", { source: "visible" })).read.text.replaceAll("\u00a0", " ");
  const goTo = (id) => {
    pane = new Pane(herdr, id);
  };
  const restart = () => herdr.close().then(() => herdr.start());
  return { text, type: (keys) => pane.type(keys), close: () => herdr.close(), goTo, restart };
}
