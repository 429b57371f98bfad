import { join, resolve } from "node:path";
import { homeOf } from "../../platform/folders.ts";
import { parentAsCaller } from "../port/hook-payload.ts";
import type { AgentKind } from "../port/kind.ts";
import { piTranscript } from "./transcript.ts";

export const pi: AgentKind = {
  name: "pi",
  title: "pi",
  home(environment) {
    const chosen = environment.PI_CODING_AGENT_DIR?.replace(/^~(?=\/|$)/, () => homeOf(environment));
    return resolve(chosen || join(homeOf(environment), ".pi/agent"));
  },
  variables: { folders: ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"], prefixes: ["PI_"] },
  transcript: piTranscript,
  reopenCommand: (sessionId) => ["pi", "--session", sessionId],
  openCopyCommand: (path) => ["pi", "--fork", path],
  mod: { caller: parentAsCaller },
};
