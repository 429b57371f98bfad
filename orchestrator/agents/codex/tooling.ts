import type { System } from "../../platform/system.ts";
import { messageOf } from "../../platform/text.ts";
import { HooksFile } from "../port/hook-install.ts";
import type { Step, Tooling } from "../port/tooling.ts";
import { checkTrust } from "./check-up.ts";
import { compactThread } from "./compaction.ts";
import { configValue } from "./config.ts";
import { codexContext } from "./context.ts";
import { codex } from "./kind.ts";
import { setRecallServer } from "./recall-server.ts";
import { codexRelaunch } from "./relaunch.ts";
import { classifyCodex } from "./screen.ts";
import { steerThread } from "./steering.ts";
import { codexUsage } from "./usage-scan.ts";

const EVENTS = {
  UserPromptSubmit: null,
  PostToolUse: null,
  Stop: null,
  SessionEnd: 3,
  PreCompact: null,
  PreToolUse: null,
};
const NEXT =
  "Trust the hooks when Codex asks at its next start: until then it skips them. `herd-resume doctor` checks that.";

const codexHooks = new HooksFile(codex, "hooks.json", EVENTS);

export const codexTooling: Tooling = {
  kind: codex,
  oldestVersion: "0.147.0",
  usage: codexUsage,
  context: codexContext,
  screen: classifyCodex,
  relaunch: codexRelaunch,
  compact: compactThread,
  steer: steerThread,
  standing: (system) => codexHooks.standing(system),

  install: async (system, { dryRun = false }) => [
    codexHooks.install(system, dryRun),
    addRecall(system, dryRun),
    ...(dryRun ? [] : [NEXT]),
  ],

  uninstall(system, isDryRun) {
    const hooks = codexHooks.uninstall(system, isDryRun);
    const server = setRecallServer(system, false, isDryRun);
    return [hooks, { ...server, done: `Removed the recall tool from ${server.path}.` }];
  },

  blockedBy: ({ files, environment }, project) =>
    ["features.hooks", "features.codex_hooks"].some(
      (key) => configValue(key, files, codex.home(environment), project) === false,
    )
      ? "features.hooks is false in Codex's config.toml"
      : null,

  checkUp: async (system) => [
    ...codexHooks.check(system, "Run `herd-resume install --agent codex`."),
    ...(codexHooks.standing(system) === "absent" ? [] : [await checkTrust(system)]),
  ],
};

/** Rotation works without it, so a config that cannot take it does not fail the install. */
function addRecall(system: System, isDryRun: boolean): Step {
  try {
    const change = setRecallServer(system, true, isDryRun);
    return { ...change, done: `Set the recall tool up in ${change.path}.` };
  } catch (error) {
    return messageOf(error);
  }
}
