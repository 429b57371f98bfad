import type { Relaunch } from "../port/tooling.ts";

export const codexRelaunch: Relaunch = {
  flags: {
    plain:
      "--last --all --include-non-interactive --strict-config --cloud --oss --approve-for-me --yolo --full-auto --worktree " +
      "--dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --search --no-alt-screen --no-daemon",
    withValue:
      "-c --config --enable --disable --remote --remote-auth-token-env --env -m --model --local-provider -p --profile " +
      "-s --sandbox -C --cd --add-dir -a --ask-for-approval",
    withValues: "-i --image",
    withOptionalValue: "",
    dropped: "--last --all --include-non-interactive --worktree -C --cd -i --image -m --model",
  },
  beforePrompt: ["--"],
};
