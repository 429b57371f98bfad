import { join } from "node:path";
import { xdgFolder } from "../../platform/folders.ts";
import { parentAsCaller } from "../port/hook-payload.ts";
import type { AgentKind } from "../port/kind.ts";
import { opencodeTranscript } from "./transcript.ts";

export const opencode: AgentKind = {
  name: "opencode",
  title: "OpenCode",
  home: (environment) => join(xdgFolder(environment, "XDG_CONFIG_HOME", ".config"), "opencode"),
  variables: { folders: [], prefixes: ["OPENCODE"] },
  transcript: opencodeTranscript,
  reopenCommand: (sessionId) => ["opencode", "--session", sessionId],
  mod: {
    caller(system, report) {
      const server = parentAsCaller(system, report);
      return server && { ...server, isServed: true };
    },
  },
  server: { isClient: (commandLine) => !/^\S+ (?:serve|run|api)(?: |$)/.test(commandLine), compacts: false },
};
