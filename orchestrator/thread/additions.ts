import type { SessionRef, Work } from "../../policies/agent/facts.ts";
import type { Settings } from "../../policies/agent/settings.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { type Additions, additionsOf } from "../../policies/handoff/additions.ts";
import type { Entry } from "../../policies/handoff/entries.ts";
import { inheritedOf, LOADED_TEXT_SIZE_MAX, loadedBlocks, loadedIn, toolsIn } from "../../policies/handoff/loaded.ts";
import { recordedWork } from "../../policies/handoff/open-work.ts";
import { PROMPTS } from "../../policies/handoff/prompts.ts";
import { kindNamed } from "../kinds/index.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Files, System } from "../system/system.ts";
import { orElse } from "../system/text.ts";
import { readEntries } from "./read-entries.ts";
import { type Thread, threadOf } from "./thread.ts";

const GIT_TIMEOUT_MS = 2000;
const GIT_LINES_MAX = 40;
/** The agent's own git commands must not find the index locked by ours. */
const GIT_STATUS = "--no-optional-locks -c color.ui=never -c core.quotePath=false status --short --branch".split(" ");

export interface Moment {
  session: SessionRef;
  work: Work;
  /** Later prompts stay in the conversation, where they are no history. */
  promptsUntil?: number;
  loadedFor?: LoadedFor;
}

interface LoadedFor {
  isNewSession: boolean;
  /** How many characters the instructions, skills and plan that were loaded may take. */
  room: number;
}

/** Code's parts of an agent's handoff, from its thread, its own files and git. */
export async function readAdditions(
  runtime: Runtime,
  agent: Agent,
  { session, work, promptsUntil = Infinity, loadedFor }: Moment,
  settings: Settings,
): Promise<Additions & { loaded: string[]; tools: string[]; goal: string | null }> {
  const { files } = runtime.system;
  const kind = kindNamed(agent.kind);
  const gitStatus = readGitStatus(runtime.system, work.folder && files.stat(work.folder) ? work.folder : agent.project);
  // A file that cannot be read must not keep the memo from the agent.
  const read =
    settings.ledger || loadedFor ? orElse([], () => readEntries(files, threadOf(runtime, kind, session))) : [];
  const all = settings.ledger ? read : [];
  const entries = all.filter(({ type, at }) => type !== "prompt" || (at ?? 0) <= promptsUntil);
  const recorded = recordedWork(all);
  const own = orElse(undefined, () => kind.readOpenWork?.(files, agent.home, session));
  const unreported = recorded.jobs.filter(({ id, isNew }) => isNew && !work.jobs.some((job) => job.id === id));
  const planPath = own?.planPath ?? recorded.planPath;
  const source = {
    ...recorded,
    goal: own?.goal ?? null,
    tasks: own?.tasks.length ? own.tasks : recorded.tasks,
    planPath: planPath && orElse(null, () => files.stat(planPath)) ? planPath : null,
    folder: work.folder ?? recorded.folder,
    background: work.background,
    jobs: [...work.jobs, ...unreported],
    gitStatus: await gitStatus,
  };
  const loaded = loadedFor ? readLoaded(files, read, loadedFor, settings) : [];
  return { ...additionsOf(entries, source, settings), loaded, tools: toolsIn(read), goal: source.goal };
}

export function readLoadedTools(runtime: Runtime, agent: Agent): string[] {
  const thread = threadOf(runtime, kindNamed(agent.kind), agent.session);
  return orElse([], () => toolsIn(readEntries(runtime.system.files, thread)));
}

function readLoaded(
  files: Files,
  entries: readonly Entry[],
  { isNewSession, room }: LoadedFor,
  { language }: Settings,
): string[] {
  const { loaded, isPlanning } = loadedIn(entries);
  // A character has up to four bytes.
  const textAt = (path: string): string | null =>
    orElse(null, () => files.read(path, 0, 4 * LOADED_TEXT_SIZE_MAX)?.toString() ?? null);
  const withTexts = loaded.map((one) => ({ ...one, text: one.text ?? textAt(one.path) }));
  return loadedBlocks(
    isNewSession ? withTexts : inheritedOf(withTexts),
    isNewSession && isPlanning,
    room,
    PROMPTS[language],
  );
}

/** The same from transcripts alone. */
export function additionsIn(files: Files, thread: Thread, settings: Settings): Additions {
  const entries = readEntries(files, thread);
  const recorded = recordedWork(entries);
  const gitStatus = recorded.branch && `## ${recorded.branch}`;
  return additionsOf(entries, { ...recorded, background: [], gitStatus }, settings);
}

async function readGitStatus({ processes }: System, folder: string): Promise<string | null> {
  const git = await processes.run("git", ["-C", folder, ...GIT_STATUS], { timeoutMs: GIT_TIMEOUT_MS });
  const lines = git.output.trimEnd().split("\n");
  return git.failure
    ? null
    : [...lines.slice(0, GIT_LINES_MAX), ...(lines.length > GIT_LINES_MAX ? ["…"] : [])].join("\n");
}
