import type { HookAnswer, ReportDetail } from "../../../policies/model/reports.ts";
import type { System } from "../../platform/system.ts";
import { countIn, type JsonObject, stringIn } from "../../platform/text.ts";
import { callingProcess, sessionIn, startReport } from "../port/hook-payload.ts";
import type { HookCall } from "../port/kind.ts";
import { inputFor } from "../port/submit-key.ts";
import { configValue } from "./config.ts";
import { isMainConversation, readCompactionPoint } from "./rollout.ts";

export function readCodexCall(payload: JsonObject, { processes, files }: System, home: string): HookCall | null {
  const session = sessionIn(payload);
  const detail = session && detailOf(payload, session.sessionId);
  const project = stringIn(payload.cwd);
  const process = callingProcess(processes);
  // A session with no rollout cannot be measured.
  if (payload.agent_id || !session?.transcriptPath || !detail || !project || !process) return null;
  const server = [process.pid, process.parent]
    .map((pid) => processes.commandLine(pid))
    .find((line) => / app-server( |$)/.test(line));
  const isShared = server?.includes("--managed-daemon") === true;
  if ((server && !isShared) || !isMainConversation(files, session.transcriptPath)) return null;
  const { transcriptPath } = session;
  const setting = (key: string): unknown => configValue(key, files, home, project, processes.commandLine(process.pid));
  return {
    // The server ends a session when no pane shows it any more.
    report: {
      ...session,
      ...detail,
      ...(isShared && detail.type === "end" && { cleared: false, byPerson: true }),
      switchesSilently: true,
    },
    process,
    project,
    compactsAt() {
      const limit = countIn(setting("model_auto_compact_token_limit")) || Infinity;
      const point = Math.min(readCompactionPoint(files, transcriptPath) ?? Infinity, limit);
      return Number.isFinite(point) ? point : null;
    },
    input() {
      const keys = setting("tui.keymap.composer.submit") ?? setting("tui.keymap.global.submit") ?? "enter";
      return inputFor([keys].flat().map(String), "tui.keymap in Codex's config.toml");
    },
    isServed: isShared,
  };
}

export function renderCodexAnswer({ hook_event_name: event }: JsonObject, { context, notice }: HookAnswer): object {
  if (!context) return { systemMessage: notice };
  return event === "Stop"
    ? { systemMessage: notice, decision: "block", reason: context }
    : { systemMessage: notice, hookSpecificOutput: { hookEventName: event, additionalContext: context } };
}

function detailOf(payload: JsonObject, sessionId: string): ReportDetail | null {
  switch (payload.hook_event_name) {
    case "SessionStart":
      return startReport(payload, sessionId);
    case "UserPromptSubmit":
      return { type: "prompt", text: stringIn(payload.prompt) ?? "", automatic: false };
    case "PostToolUse":
      return { type: "tools" };
    case "Stop": {
      // The ask reaches the model with its tags escaped, and may be answered in kind.
      const reply = (stringIn(payload.last_assistant_message) ?? "").replace(/&lt;(\/?handoff)&gt;/g, "<$1>");
      return { type: "stop", reply, continued: payload.stop_hook_active === true, background: [], jobs: [] };
    }
    case "SessionEnd":
      // It also comes a minute after a person's `/clear`. An exit shows in the process table.
      return { type: "end", cleared: true, byPerson: false };
    case "PreCompact":
      return payload.trigger === "auto" ? { type: "compacting" } : null;
    default:
      return null;
  }
}
