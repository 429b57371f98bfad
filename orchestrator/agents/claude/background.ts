import type { Entry, WorkChange } from "../../../policies/handoff/entries.ts";
import { type JsonObject, stringIn } from "../../platform/text.ts";

// Shells and subagents that work on beside the conversation.

export function startedBy(callId: string, details: JsonObject): WorkChange | null {
  const shell = stringIn(details.backgroundTaskId);
  if (shell) return { type: "started", task: { id: shell, type: "shell" }, callId };
  const agent = details.status === "async_launched" && stringIn(details.agentId);
  return agent ? { type: "started", task: { id: agent, type: "subagent" }, callId } : null;
}

export function stoppedBy(tool: string, input: JsonObject): WorkChange | null {
  const id = (tool === "TaskStop" || tool === "KillShell") && stringIn(input.task_id ?? input.shell_id);
  return id ? { type: "ended", id, summary: "stopped" } : null;
}

/** A monitor's notices have no status, as it goes on. */
export function noticeEntries(text: string): Entry[] {
  const tagged = (tag: string): string | undefined => new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(text)?.[1];
  const [id, status, callId] = ["task-id", "status", "tool-use-id"].map(tagged);
  if (!text.startsWith("<task-notification>") || !id || !status || status === "running") return [];
  const summary = tagged("summary") ?? status;
  const code = /exit code (\d+)\)?$/.exec(summary)?.[1];
  const ended: Entry = { type: "work", change: { type: "ended", id, summary } };
  if (!callId || code === undefined) return [ended];
  return [{ type: "result", callId, text: summary, failed: code !== "0", exitCode: Number(code) }, ended];
}
