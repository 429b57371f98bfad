import stripAnsi from "strip-ansi";
import { type Action, type Entry, isRecallTool, type WorkChange } from "../../../policies/handoff/entries.ts";
import { arrayIn, type JsonObject, objectIn, stringIn } from "../../platform/text.ts";
import { textBlocksIn, textsIn } from "../port/transcript-format.ts";
import { startedBy, stoppedBy } from "./background.ts";

const CHANGES_A_FILE = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
/** Subagents of other types have tools that change files. */
const ONLY_READS: readonly unknown[] = ["Explore", "Plan", "claude-code-guide"];
/** An error that is not the command's own: it never ran, or was cut off. */
const DID_NOT_END =
  /^(?:<tool_use_error>|The user |\[Request interrupted|Permission |.*\bhook\b|.*\b(?:denied|blocked|cancell?ed|requires approval)\b.*\b(?:permission|mode|policy|user|tool)|Exit code 1(?:24|3[07]|4[34])\n(?:Command timed out|\[Request interrupted)|Command timed out)/i;
const REFUSED = "The user doesn't want to proceed with this tool use.";
const REFUSAL = /^[^\n]*the user said:\n([\s\S]+)/;
const AFTER_REFUSAL = /\n\nNote: The user's next message may contain[\s\S]*$/;

export function callEntries(block: JsonObject): Entry[] {
  const tool = stringIn(block.name) ?? "";
  const input = objectIn(block.input);
  const change = changeByCall(tool, input) ?? stoppedBy(tool, input);
  const call: Entry = {
    type: "call",
    id: stringIn(block.id) ?? "",
    tool,
    text: textsIn(input),
    action: actionOf(tool, input),
  };
  return change ? [call, { type: "work", change }] : [call];
}

export function resultEntries(block: JsonObject, row: JsonObject): Entry[] {
  const callId = stringIn(block.tool_use_id) ?? "";
  const text = stripAnsi(textBlocksIn(block.content).join("\n"));
  const failed = block.is_error === true;
  const details = objectIn(row.toolUseResult);
  const change = changeByResult(callId, text, details) ?? startedBy(callId, details);
  const answers = Object.entries(objectIn(details.answers)).map(([question, answer]): Entry => {
    const notes = stringIn(objectIn(objectIn(details.annotations)[question]).notes);
    const said = [textsIn(answer), notes].filter(Boolean).join("\n");
    return { type: "prompt", text: said, role: "aside", id: `${callId} ${question}`, answers: { callId, question } };
  });
  const reason =
    failed && text.startsWith(REFUSED) && !row.mcpMeta && REFUSAL.exec(text)?.[1]?.replace(AFTER_REFUSAL, "").trim();
  return [
    {
      type: "result",
      callId,
      text: failed && text.startsWith(REFUSED) ? "Refused by the user." : text,
      failed,
      exitCode: exitCodeOf(text, failed, details),
    },
    ...answers,
    ...(reason ? [{ type: "prompt", text: reason, role: "aside", id: callId } as const] : []),
    ...(change ? [{ type: "work", change } as const] : []),
  ];
}

function exitCodeOf(text: string, failed: boolean, details: JsonObject): number | null {
  const code = /^(?:Error: )?Exit code (\d+)/.exec(text)?.[1];
  if (details.interrupted === true || (failed && DID_NOT_END.test(text.slice(0, 300)))) return null;
  if (failed) return Number(code ?? 1);
  // Claude Code calls some codes no error, such as that of a search that found nothing.
  const isOpen =
    details.backgroundTaskId || details.returnCodeInterpretation || /^Command .{0,80}\bbackground/.test(text);
  return isOpen ? null : Number(code ?? 0);
}

function actionOf(tool: string, input: JsonObject): Action {
  const path = stringIn(input.file_path ?? input.notebook_path);
  const command = stringIn(input.command);
  if (tool === "Bash" && command) return { type: "command", command, folder: null };
  if ((tool === "Agent" || tool === "Task") && !ONLY_READS.includes(input.subagent_type))
    return { type: "change", paths: [] };
  if (path && CHANGES_A_FILE.includes(tool)) return { type: "change", paths: [path] };
  if (path && tool === "Read") return { type: "read", path };
  if (tool === "CronCreate")
    return { type: "schedule", schedule: stringIn(input.cron) ?? "", prompt: stringIn(input.prompt) ?? "" };
  return { type: tool === "AskUserQuestion" ? "question" : isRecallTool(tool) ? "recall" : "other" };
}

function changeByCall(tool: string, input: JsonObject): WorkChange | null {
  const field = (name: string): string | undefined => stringIn(input[name]) ?? undefined;
  if (tool === "CronDelete") return { type: "unscheduled", id: String(input.id) };
  if (tool === "TaskUpdate") {
    const [subject, status] = [field("subject"), field("status")];
    return { type: "task", task: { id: String(input.taskId), ...(subject && { subject }), ...(status && { status }) } };
  }
  if (tool === "Write" && /\/plans\/[^/]+\.md$/.test(field("file_path") ?? ""))
    return { type: "plan", path: field("file_path") ?? "" };
  if (tool !== "TodoWrite") return null;
  const tasks = arrayIn(input.todos)
    .map(objectIn)
    .map(({ content, status }, index) => ({ id: `${index + 1}`, subject: textsIn(content), status: textsIn(status) }));
  return { type: "tasks", tasks };
}

function changeByResult(callId: string, text: string, details: JsonObject): WorkChange | null {
  const [, id, subject] = /^Task #(\w+) created successfully: (.+)/.exec(text) ?? [];
  if (id && subject) return { type: "task", task: { id, subject, status: "pending" } };
  if ("total_deferred_tools" in details) return { type: "tools", names: arrayIn(details.matches).map(String) };
  const path = "plan" in details && stringIn(details.filePath);
  if (path) return { type: "plan", path };
  const jobId = stringIn(details.id);
  return jobId ? { type: "scheduled", callId, id: jobId } : null;
}
