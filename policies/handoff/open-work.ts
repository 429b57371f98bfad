import type { BackgroundTask, ScheduledJob } from "../model/facts.ts";
import type { Entry, Task } from "./entries.ts";
import { isOurPrompt } from "./requests.ts";

/** A task that ended more tool calls ago than this has been seen to. */
const JUST_ENDED_CALLS = 20;
const DONE_TASKS_TOLD = 5;

/** What is unfinished, and where. */
export interface OpenWork {
  goal: string | null;
  tasks: Task[];
  planPath: string | null;
}

/** The same as far as a transcript tells, which is less than a running agent does. */
export interface RecordedWork extends OpenWork {
  /** What was open when an earlier session ended, if this one has no list of its own. */
  earlierTasks: Task[];
  doneTasks: Task[];
  folder: string | null;
  branch: string | null;
  /** `isNew`: made in the latest turn, so that no hook has reported it yet. */
  jobs: (ScheduledJob & { isNew: boolean })[];
  /** Background tasks that were started since the latest request, so that no hook may have listed them yet. */
  started: BackgroundTask[];
  endedIds: Set<string>;
  justEnded: string[];
}

export function isOpen({ status }: Task): boolean {
  return status === "pending" || status === "in_progress";
}

export function recordedWork(entries: readonly Entry[]): RecordedWork {
  const work: RecordedWork = {
    ...{ goal: null, tasks: [], earlierTasks: [], doneTasks: [], planPath: null },
    ...{ folder: null, branch: null, jobs: [], started: [], endedIds: new Set(), justEnded: [] },
  };
  const calls = new Map<string, Extract<Entry, { type: "call" }>>();
  const endings = new Map<string, { summary: string; atCall: number }>();
  let tasks = new Map<string, Task>();
  for (const entry of entries) {
    if (entry.type === "prompt" && entry.role === "request" && !isOurPrompt(entry.text)) {
      for (const job of work.jobs) job.isNew = false;
      work.started = [];
    }
    if (entry.type === "call") calls.set(entry.id, entry);
    if (entry.type !== "work") continue;
    const { change } = entry;
    switch (change.type) {
      case "session":
        if (tasks.size > 0) work.earlierTasks = [...tasks.values()].filter(isOpen);
        tasks = new Map();
        work.goal = null;
        break;
      case "place":
        Object.assign(work, { folder: change.folder, branch: change.branch });
        break;
      case "goal":
        work.goal = change.goal;
        break;
      case "plan":
        work.planPath = change.path;
        break;
      case "tasks":
        tasks = new Map(change.tasks.map((task) => [task.id, task]));
        break;
      case "task": {
        const { id, subject = tasks.get(id)?.subject, status = tasks.get(id)?.status ?? "pending" } = change.task;
        if (subject) tasks.set(id, { id, subject, status });
        break;
      }
      case "scheduled": {
        const order = calls.get(change.callId)?.action;
        if (order?.type === "schedule")
          work.jobs.push({ id: change.id, schedule: order.schedule, prompt: order.prompt, isNew: true });
        break;
      }
      case "started": {
        const call = calls.get(change.callId);
        const description = call?.action.type === "command" ? call.action.command : (call?.text ?? "");
        work.started.push({ ...change.task, description });
        work.endedIds.delete(change.task.id);
        break;
      }
      case "ended":
        if (!work.endedIds.has(change.id)) endings.set(change.id, { summary: change.summary, atCall: calls.size });
        work.endedIds.add(change.id);
        break;
      case "unscheduled":
        work.jobs = work.jobs.filter(({ id }) => id !== change.id);
    }
  }
  work.doneTasks = [...tasks.values()].filter(({ status }) => status === "completed").slice(-DONE_TASKS_TOLD);
  const justEnded = [...endings].filter(([, { atCall }]) => calls.size - atCall <= JUST_ENDED_CALLS);
  work.justEnded = justEnded.map(([id, { summary }]) => `${id}: ${summary}`);
  return { ...work, tasks: [...tasks.values()].filter(isOpen), earlierTasks: tasks.size > 0 ? [] : work.earlierTasks };
}

/** `listed`: those that ran when the agent last ended a turn. */
export function runningTasks(listed: readonly BackgroundTask[], { started, endedIds }: RecordedWork): BackgroundTask[] {
  const unlisted = started.filter(({ id }) => !listed.some((task) => task.id === id));
  return [...listed, ...unlisted].filter(({ id }) => !endedIds.has(id));
}
