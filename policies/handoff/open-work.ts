import type { ScheduledJob } from "../agent/facts.ts";
import type { Entry, Task } from "./entries.ts";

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
  folder: string | null;
  branch: string | null;
  /** `isNew`: made in the latest turn, so that no hook has reported it yet. */
  jobs: (ScheduledJob & { isNew: boolean })[];
}

export function isOpen({ status }: Task): boolean {
  return status === "pending" || status === "in_progress";
}

export function recordedWork(entries: readonly Entry[]): RecordedWork {
  const work: RecordedWork = {
    ...{ goal: null, tasks: [], earlierTasks: [], planPath: null },
    ...{ folder: null, branch: null, jobs: [] },
  };
  const orders = new Map<string, Omit<ScheduledJob, "id">>();
  let tasks = new Map<string, Task>();
  for (const entry of entries) {
    if (entry.type === "prompt" && entry.follows !== undefined) for (const job of work.jobs) job.isNew = false;
    if (entry.type === "call" && entry.action.type === "schedule") orders.set(entry.id, entry.action);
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
        const order = orders.get(change.callId);
        if (order) work.jobs.push({ id: change.id, schedule: order.schedule, prompt: order.prompt, isNew: true });
        break;
      }
      case "unscheduled":
        work.jobs = work.jobs.filter(({ id }) => id !== change.id);
    }
  }
  return { ...work, tasks: [...tasks.values()].filter(isOpen), earlierTasks: tasks.size > 0 ? [] : work.earlierTasks };
}
