import { join } from "node:path";
import { clip, oneLine } from "../../../policies/format.ts";
import { maskProse, Secrets } from "../../../policies/handoff/secrets.ts";
import type { BackgroundTask, ScheduledJob } from "../../../policies/model/facts.ts";
import { JOB_PROMPT_LENGTH_MAX } from "../../../policies/model/facts.ts";
import type { HookAnswer, Measurement, ReportDetail } from "../../../policies/model/reports.ts";
import type { Files, System } from "../../platform/system.ts";
import { arrayIn, countIn, type JsonObject, objectIn, parseObject, stringIn } from "../../platform/text.ts";
import { callingProcess, sessionIn, startReport } from "../port/hook-payload.ts";
import type { Caller, HookCall } from "../port/kind.ts";
import type { Setup } from "./compaction.ts";
import { compactionPoint, likelyWindow } from "./compaction.ts";
import { inputOf } from "./input.ts";
import { settingsLayers } from "./settings-files.ts";

const BATCH_FLAGS = / (?:-p|--print|--(?:in|out)put-format)\b/;
const TASKS_MAX = 50;

export function readCall(payload: JsonObject, system: System, home: string): HookCall | null {
  const session = sessionIn(payload);
  const detail = session && detailOf(payload, session.sessionId);
  if (payload.agent_id || !session || !detail) return null;
  const caller = callerOf(system, home, stringIn(payload.cwd));
  if (!caller) return null;
  // On macOS the command line costs a run of `ps`.
  let known: Setup | undefined;
  const setup = (): Setup =>
    (known ??= setupOf(system, home, caller.project, system.processes.commandLine(caller.process.pid)));
  const window = countIn(objectIn(payload.context_window).context_window_size);
  // Only these two calls name the window, and only in newer releases.
  const mayTell = detail.type === "tools" || detail.type === "stop";
  const compactsAt = (measurement: Measurement | null): number | null => {
    const size = window || (mayTell && measurement && likelyWindow(measurement, setup()));
    return size ? compactionPoint(size, stringIn(payload.model) ?? measurement?.model ?? null, setup()) : null;
  };
  return {
    ...caller,
    report: { ...session, ...detail, turnId: stringIn(payload.prompt_id)?.slice(0, 200) },
    compactsAt,
    input: () => inputOf(system.files, home, setup()),
  };
}

/** The variables of its settings count as its own. */
export function setupOf(system: System, home: string, project: string | null, commandLine = ""): Setup {
  const layers = settingsLayers(system, home, project, commandLine);
  const configured = layers.flatMap(({ values }) => Object.entries(objectIn(values.env)));
  const environment = {
    ...Object.fromEntries(configured.map(([name, value]) => [name, String(value)])),
    ...system.environment,
  };
  return { environment, layers, commandLine };
}

/** Null unless this process was started by a session that runs in a terminal. */
export function callerOf(
  { environment, processes, files }: System,
  home: string,
  folder: string | null,
): Omit<Caller, "sessionId"> | null {
  const entrypoint = environment.CLAUDE_CODE_ENTRYPOINT ?? "cli";
  if (entrypoint === "sdk-cli" || environment.CLAUDE_CODE_SESSION_ATTENDED === "0") return null;
  const process = processes.describe(Number(environment.CLAUDE_PID) || 0) ?? callingProcess(processes);
  // A pane can inherit the entry point of an editor, whose own sessions have no terminal.
  if (!process || (entrypoint !== "cli" && BATCH_FLAGS.test(processes.commandLine(process.pid)))) return null;
  const { kind = "interactive", cwd } = readSessionFile(files, home, process.pid);
  const project = environment.CLAUDE_PROJECT_DIR || folder || stringIn(cwd);
  // A session that was sent to the background keeps the variables of the pane that it left.
  return project && kind === "interactive" ? { process, project } : null;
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
      return {
        type: "prompt",
        text,
        automatic: (payload.source ?? "user") !== "user" || text.startsWith("<task-notification>"),
      };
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
      return failureOf(payload);
    case "PreCompact":
      return payload.trigger === "auto" ? { type: "compacting" } : null;
    case "SessionEnd":
      // `/resume` ends a session too, but not the agent.
      return payload.reason === "resume"
        ? null
        : { type: "end", cleared: payload.reason === "clear", byPerson: payload.reason !== "other" };
    default:
      return null;
  }
}

/** Its message has the time at which a limit is reset, if that is known. */
function failureOf({ error, last_assistant_message: message }: JsonObject): ReportDetail {
  const code = clip(stringIn(error) ?? "unknown", 100);
  const isLimit = code === "rate_limit" || code === "billing_error";
  const parts = [isLimit ? `a usage limit, ${code}` : code, clip(oneLine(stringIn(message) ?? "").trim(), 200)];
  return { type: "failure", error: parts.filter(Boolean).join(": "), isLimit };
}

function taskOf(task: JsonObject): BackgroundTask {
  const description = [stringIn(task.description), stringIn(task.command)].filter(Boolean).join(": ");
  return {
    id: clip(stringIn(task.id) ?? "", 80),
    type: clip(stringIn(task.type) ?? "", 40),
    description: clip(new Secrets().mask(description), 200),
  };
}

function jobOf(job: JsonObject): ScheduledJob {
  const text = (value: unknown, length: number): string => clip(stringIn(value) ?? "", length);
  return {
    id: text(job.id, 80),
    schedule: text(job.schedule, 80),
    prompt: maskProse(text(job.prompt, JOB_PROMPT_LENGTH_MAX)),
  };
}
