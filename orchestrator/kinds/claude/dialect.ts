import { join } from "node:path";
import type { Environment } from "../../../pane-io/host.ts";
import type { BackgroundTask, ScheduledJob } from "../../../policies/agent/facts.ts";
import type { HookAnswer, ReportDetail } from "../../../policies/agent/reports.ts";
import { clip } from "../../../policies/format.ts";
import { parseCount } from "../../config/values.ts";
import type { Files, System } from "../../system/system.ts";
import { arrayIn, countIn, type JsonObject, objectIn, parseObject, stringIn } from "../../system/text.ts";
import { callingProcess, sessionIn, startReport } from "../hook-payload.ts";
import type { Caller, HookCall } from "../kind.ts";

export const COMPACTION_RESERVE = 33_000;
const LARGE_WINDOW = 1_000_000;
const LARGE_WINDOW_COMPACTS_AT = 360_000;
const TASKS_MAX = 50;

export function readCall(payload: JsonObject, system: System, home: string): HookCall | null {
  const session = sessionIn(payload);
  const detail = session && detailOf(payload, session.sessionId);
  if (payload.agent_id || !session || !detail) return null;
  const caller = callerOf(system, home, stringIn(payload.cwd));
  const window = countIn(objectIn(payload.context_window).context_window_size);
  const compactsAt = window ? compactionPoint(window, system.environment) : null;
  return caller && { ...caller, report: { ...session, ...detail }, compactsAt };
}

/** Null unless this process was started by a session that runs in a terminal. */
export function callerOf(
  { environment, processes, files }: System,
  home: string,
  folder: string | null,
): Omit<Caller, "sessionId"> | null {
  if ((environment.CLAUDE_CODE_ENTRYPOINT ?? "cli") !== "cli" || environment.CLAUDE_CODE_SESSION_ATTENDED === "0")
    return null;
  const process = processes.describe(Number(environment.CLAUDE_PID) || 0) ?? callingProcess(processes);
  if (!process) return null;
  const { kind = "interactive", cwd } = readSessionFile(files, home, process.pid);
  const project = environment.CLAUDE_PROJECT_DIR || folder || stringIn(cwd);
  // A session that was sent to the background keeps the variables of the pane that it left.
  return project && kind === "interactive" ? { process, project } : null;
}

export function compactionPoint(window: number, environment: Environment): number {
  const chosen = parseCount(environment.CLAUDE_CODE_AUTO_COMPACT_WINDOW);
  if (!chosen && window >= LARGE_WINDOW) return LARGE_WINDOW_COMPACTS_AT;
  return Math.min(window, chosen || window) - COMPACTION_RESERVE;
}

export function sessionFileOf(home: string, pid: number): string {
  return join(home, "sessions", `${pid}.json`);
}

export function readSessionFile(files: Files, home: string, pid: number): JsonObject {
  return parseObject(files.read(sessionFileOf(home, pid), 0, 65_536)?.toString());
}

/** `additionalContext` also keeps a turn going at Stop, without the failure notice that a block draws. */
export function renderAnswer(payload: JsonObject, { context, notice, endsTurn }: HookAnswer): object {
  if (endsTurn) return { continue: false, stopReason: notice };
  const hookSpecificOutput = context
    ? { hookEventName: payload.hook_event_name, additionalContext: context }
    : undefined;
  return { systemMessage: notice, hookSpecificOutput };
}

function detailOf(payload: JsonObject, sessionId: string): ReportDetail | null {
  switch (payload.hook_event_name) {
    case "SessionStart":
      return startReport(payload, sessionId);
    case "UserPromptSubmit": {
      const text = stringIn(payload.prompt) ?? "";
      return { type: "prompt", text, automatic: text.startsWith("<task-notification>") };
    }
    case "PostToolBatch":
      return { type: "tools" };
    case "Stop": {
      const tasks = arrayIn(payload.background_tasks)
        .map(objectIn)
        .filter((task) => (task.status ?? "running") === "running");
      const reply = stringIn(payload.last_assistant_message) ?? "";
      return {
        type: "stop",
        reply,
        continued: payload.stop_hook_active === true,
        background: tasks.slice(0, TASKS_MAX).map(taskOf),
        jobs: arrayIn(payload.session_crons).slice(0, TASKS_MAX).map(objectIn).map(jobOf),
      };
    }
    case "StopFailure":
      return { type: "failure", error: clip(stringIn(payload.error) ?? "unknown", 100) };
    case "SessionEnd":
      // `/resume` ends a session too, but not the agent.
      return payload.reason === "resume" ? null : { type: "end", cleared: payload.reason === "clear" };
    default:
      return null;
  }
}

function taskOf(task: JsonObject): BackgroundTask {
  const description = [stringIn(task.description), stringIn(task.command)].filter(Boolean).join(": ");
  return {
    id: clip(stringIn(task.id) ?? "", 80),
    type: clip(stringIn(task.type) ?? "", 40),
    description: clip(description, 200),
  };
}

function jobOf(job: JsonObject): ScheduledJob {
  const text = (value: unknown, length: number): string => clip(stringIn(value) ?? "", length);
  return { id: text(job.id, 80), schedule: text(job.schedule, 80), prompt: text(job.prompt, 1000) };
}
