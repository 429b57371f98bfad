import { rowsWith } from "../../platform/tail.ts";
import { stringIn } from "../../platform/text.ts";
import type { Relaunch } from "../port/tooling.ts";

const BYPASS = "--dangerously-skip-permissions";
const MODE = "--permission-mode";

export const claudeRelaunch: Relaunch = {
  flags: {
    plain:
      `${BYPASS} --allow-dangerously-skip-permissions --allow-account-switch --ax-screen-reader --bare --brief --chrome ` +
      "--no-chrome -c --continue --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session --ide " +
      "--restricted --safe-mode --strict-mcp-config --tmux --verbose",
    withValue:
      "--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file --effort " +
      `--fallback-model --max-budget-usd --model -n --name ${MODE} --permission-prompts --plugin-dir --plugin-url ` +
      "--remote-control-session-name-prefix --session-id --setting-sources --settings --system-prompt --system-prompt-file " +
      "--system-prompt-snapshot --teammate-mode",
    withValues:
      "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools",
    withOptionalValue:
      "-d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport -w --worktree",
    dropped:
      "-c --continue -r --resume --fork-session --session-id --from-pr --teleport -w --worktree --tmux --file --model -n --name",
  },
  beforePrompt: ["--"],

  // A person who has left the mode that it began in must not find it back there.
  asLastSet({ files }, { session: { transcriptPath } }, flags) {
    const isOfMode = (flag: string, index: number): boolean =>
      flag === BYPASS || flag.startsWith(MODE) || flags[index - 1] === MODE;
    if (!transcriptPath || !flags.some(isOfMode)) return [...flags];
    for (const row of rowsWith(files, transcriptPath, '"permissionMode"')) {
      const mode = stringIn(row.permissionMode);
      if (!mode) continue;
      const isAsBefore = flags.includes(BYPASS)
        ? mode === "bypassPermissions"
        : flags.some((flag) => flag.endsWith(mode));
      return isAsBefore ? [...flags] : [...flags.filter((flag, index) => !isOfMode(flag, index)), MODE, mode];
    }
    return [...flags];
  },
};
