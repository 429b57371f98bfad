import type { Relaunch } from "../port/tooling.ts";

export const opencodeRelaunch: Relaunch = {
  flags: {
    plain: "--standalone --auto -c --continue --print-logs",
    withValue: "--server -s --session --prompt --log-level",
    withValues: "",
    withOptionalValue: "",
    dropped: "-c --continue -s --session --prompt",
  },
  beforePrompt: ["--prompt"],
};
