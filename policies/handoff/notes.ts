import type { SessionRef, Work } from "../agent/facts.ts";
import type { Prompts } from "./prompts.ts";

/** What the agent's own files say is unfinished. */
export interface OpenWork {
  goal: string | null;
  tasks: string[];
  planPath: string | null;
}

export interface NotesSource {
  work: Work;
  open: OpenWork;
  gitStatus: string | null;
  /** What only a new session lacks. In place these stay in the conversation. */
  left: { session: SessionRef; promptsAfter: readonly string[]; answer: string | null } | null;
}

/** What code knows better than a model, the most needed first. */
export function notesOf({ work, open, gitStatus, left }: NotesSource, prompts: Prompts): string {
  const { notes } = prompts;
  const section = (title: string, lines: readonly (string | null | undefined)[]): string[] => {
    const body = lines.filter(Boolean).join("\n");
    return body ? [`${title}\n${body}`] : [];
  };
  const list = (title: string, items: readonly string[]): string[] =>
    section(
      title,
      items.map((item) => `- ${item}`),
    );
  return [
    `## ${notes.heading}`,
    ...list(prompts.promptsAfter, left?.promptsAfter ?? []),
    ...section(notes.goal, [open.goal]),
    ...list(notes.todo, open.tasks),
    ...section(notes.plan, [open.planPath]),
    ...section(notes.folder, [work.folder]),
    ...list(
      notes.tasks,
      work.background.map(({ id, type, description }) => `${id} (${type}): ${description}`),
    ),
    ...list(
      notes.jobs,
      work.jobs.map(({ id, schedule, prompt }) => `${id} (${schedule}): ${prompt}`),
    ),
    ...section(notes.session, [left?.session.id, left?.session.transcriptPath]),
    ...section(notes.git, [gitStatus]),
    ...section(notes.answer, [left?.answer]),
  ].join("\n\n");
}
