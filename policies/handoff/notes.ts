import { printable } from "../format.ts";
import type { SessionRef, Work } from "../model/facts.ts";
import type { Task } from "./entries.ts";
import type { OpenWork } from "./open-work.ts";
import type { Prompts } from "./prompts.ts";
import { fenced, inline, withoutTrustedTags } from "./quoting.ts";
import { maskProse, type Secrets } from "./secrets.ts";

/** Where the work stands now. */
export interface NotesSource extends OpenWork, Pick<Work, "folder" | "background" | "jobs"> {
  earlierTasks: Task[];
  doneTasks: Task[];
  branch: string | null;
  /** What was said of each background task that has just ended. */
  justEnded: string[];
  gitStatus: string | null;
}

/** What only a new session lacks. In place these stay in the conversation. */
export interface LeftBehind {
  session: SessionRef;
  promptsAfter: readonly string[];
  answer: string | null;
}

/** The most needed first. */
export function notesOf(source: NotesSource, secrets: Secrets, { notes }: Prompts): string[] {
  const taskLine = ({ id, status, subject }: Task): string => inline(`#${id} [${status}] ${maskProse(subject)}`, 400);
  const blocks = [
    ...section(notes.goal, [source.goal && maskProse(source.goal)]),
    ...list(notes.todo, source.tasks.map(taskLine)),
    ...list(notes.doneTodo, source.tasks.length > 0 ? source.doneTasks.map(taskLine) : []),
    ...list(notes.earlierTodo, source.earlierTasks.map(taskLine)),
    ...section(notes.plan, [source.planPath && inline(source.planPath, 1000)]),
    ...section(notes.folder, [source.folder && inline(source.folder, 1000)]),
    ...list(
      notes.tasks,
      source.background.map(({ id, type, description }) =>
        inline(`${id} (${type}): ${secrets.mask(description)}`, 400),
      ),
    ),
    ...list(
      notes.endedTasks,
      source.justEnded.map((summary) => inline(secrets.mask(summary), 300)),
    ),
    ...list(
      notes.jobs,
      source.jobs.map(({ id, schedule, prompt }) => inline(`${id} (${schedule}): ${maskProse(prompt)}`, 1200)),
    ),
    ...section(notes.branch, [source.gitStatus ? null : source.branch && inline(source.branch, 200)]),
    ...section(notes.git, [source.gitStatus && fenced(withoutTrustedTags(printable(source.gitStatus)))]),
  ];
  return blocks.length > 0 ? [`## ${notes.heading}`, ...blocks] : [];
}

/** The answer can be of any length, so it comes last, where a cut costs least. */
export function leftBehindOf(
  { session, promptsAfter, answer }: LeftBehind,
  prompts: Prompts,
): { first: string[]; last: string[] } {
  return {
    first: [
      ...list(prompts.promptsAfter, promptsAfter),
      ...section(prompts.notes.session, [session.id, session.transcriptPath]),
    ],
    last: section(prompts.notes.answer, [answer && fenced(answer)]),
  };
}

function section(title: string, lines: readonly (string | null)[]): string[] {
  const body = lines.filter(Boolean).join("\n");
  return body ? [`${title}\n${body}`] : [];
}

function list(title: string, items: readonly string[]): string[] {
  return section(
    title,
    items.map((item) => `- ${item}`),
  );
}
