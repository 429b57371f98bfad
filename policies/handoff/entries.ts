import type { BackgroundTask, ScheduledJob } from "../model/facts.ts";

/** What one row of a transcript says, in terms that every kind of agent shares. */
export type Entry =
  | Prompt
  /** `isFinal`: no tool call was to follow. */
  | { type: "say"; text: string; isFinal: boolean }
  /** `text` is all of its input. */
  | { type: "call"; id: string; tool: string; text: string; action: Action }
  | Result
  /** A command has ended, whether or not its call is still waiting. */
  | { type: "ran"; command: string; folder: string | null; text: string; exitCode: number }
  /** Text that no person wrote. `isOtherWork`: it sets the agent to something that the person has not just asked for. */
  | { type: "note"; text: string; isOtherWork: boolean }
  | { type: "interrupt" }
  /** The file from which a picture of the prompt before was pasted. */
  | { type: "pasted-from"; path: string }
  | { type: "work"; change: WorkChange }
  /** The person took back this many of their latest turns. */
  | { type: "rewind"; turns: number };

export interface Prompt {
  type: "prompt";
  text: string;
  /** A `request` begins a turn, an `aside` comes during one, and a `command` is carried out with no model. */
  role: "request" | "aside" | "command";
  /** The same wherever this prompt is stored again. */
  id?: string | undefined;
  /** Where only this tells that a request came during a turn: the same as that of the one before. */
  turn?: string | undefined;
  /** The channel that it came through, if it was not typed into the agent. */
  source?: string;
  answers?: { callId: string; question: string };
  /** As the transcript has them. The thread's record keeps `picturePaths` in their place. */
  pictures?: Picture[];
  picturePaths?: string[];
  /** Where recall finds its row. */
  handle?: string;
  /** Only the transcript has all of it: it held a secret, or was very long. */
  isAltered?: boolean;
}

export interface Picture {
  mediaType: string;
  base64: string;
}

export interface Result {
  type: "result";
  callId: string;
  text: string;
  failed: boolean;
  /** Null unless a command ran to its end. */
  exitCode: number | null;
}

export type Action =
  | { type: "command"; command: string; folder: string | null }
  /** With no paths it may have changed any file, as a subagent may. */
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
  | { type: "started"; task: Pick<BackgroundTask, "id" | "type">; callId: string }
  | { type: "ended"; id: BackgroundTask["id"]; summary: string }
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
