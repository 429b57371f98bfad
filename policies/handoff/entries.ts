import type { ScheduledJob } from "../agent/facts.ts";

/** What one row of a transcript says, in terms that every kind of agent shares. */
export type Entry =
  | Prompt
  | { type: "say"; text: string }
  /** `text` is all of its input. */
  | { type: "call"; id: string; tool: string; text: string; action: Action }
  | { type: "result"; callId: string; text: string; failed: boolean }
  /** Text of the agent program's own, such as a notification or a compaction's summary. */
  | { type: "note"; text: string }
  | { type: "work"; change: WorkChange }
  /** The person took back this many of their latest turns. */
  | { type: "rewind"; turns: number };

export interface Prompt {
  type: "prompt";
  text: string;
  /** The same wherever this prompt is stored again. */
  id?: string | undefined;
  /** Only a prompt that began a turn has this: the row that it follows. Two that share one are a rewind. */
  follows?: string;
  answers?: { callId: string; question: string };
}

export type Action =
  | { type: "command"; command: string; inBackground: boolean }
  | { type: "change"; paths: string[] }
  | { type: "read"; path: string }
  | { type: "question" }
  /** Our own search, whose hits are nothing new. */
  | { type: "recall" }
  | { type: "schedule"; schedule: string; prompt: string }
  | { type: "other" };

export type WorkChange =
  | { type: "session" }
  | { type: "place"; folder: string; branch: string | null }
  | { type: "goal"; goal: string | null }
  | { type: "plan"; path: string }
  | { type: "plan-mode"; isOn: boolean }
  | { type: "tools"; names: string[] }
  | { type: "instructions"; path: string }
  | { type: "skill"; folder: string; text: string }
  | { type: "task"; task: Partial<Task> & Pick<Task, "id"> }
  | { type: "tasks"; tasks: Task[] }
  | { type: "scheduled"; callId: string; id: ScheduledJob["id"] }
  | { type: "unscheduled"; id: ScheduledJob["id"] }
  | { type: "link"; url: string };

export interface Task {
  id: string;
  subject: string;
  status: string;
}

/** Whether a tool is our recall, under any of the prefixes that agents give it. */
export function isRecallTool(name: string): boolean {
  return /herd[-_]resume.*recall$/.test(name);
}
