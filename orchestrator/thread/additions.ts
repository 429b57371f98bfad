import { join } from "node:path";
import type { Agent } from "../../policies/cycle/state.ts";
import { type Additions, additionsOf } from "../../policies/handoff/additions.ts";
import type { Entry } from "../../policies/handoff/entries.ts";
import {
  inheritedOf,
  LOADED_TEXT_SIZE_MAX,
  type Loaded,
  loadedBlocks,
  loadedIn,
  toolsIn,
} from "../../policies/handoff/loaded.ts";
import { recordedWork, runningTasks } from "../../policies/handoff/open-work.ts";
import { PROMPTS } from "../../policies/handoff/prompts.ts";
import { MASK } from "../../policies/handoff/secrets.ts";
import type { OpenRoom } from "../../policies/handoff/words.ts";
import type { SessionRef, Work } from "../../policies/model/facts.ts";
import type { Settings } from "../../policies/model/settings.ts";
import { kindNamed } from "../agents/registry.ts";
import type { Runtime } from "../engine/runtime.ts";
import type { Files, System } from "../platform/system.ts";
import { orElse } from "../platform/text.ts";
import { openThread, type ThreadEnd } from "./following.ts";
import { lastingEntries, lastNodeUntil, readEntries, readSkill } from "./read-entries.ts";
import type { Thread } from "./thread.ts";

const GIT_TIMEOUT_MS = 2000;
const GIT_LINES_MAX = 40;
/** The agent's own git commands must not find the index locked by ours. */
const GIT_STATUS = "--no-optional-locks -c color.ui=never -c core.quotePath=false status --short --branch".split(" ");

export interface Moment {
  session: SessionRef;
  work: Work;
  /** Later turns stay in the conversation, where a rewind can still take them back. */
  until?: number;
  loadedFor?: LoadedFor;
  openRoom?: OpenRoom;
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
  { session, work, until, loadedFor, openRoom }: Moment,
  settings: Settings,
): Promise<Additions & { loaded: string[]; tools: string[]; goal: string | null; end: ThreadEnd | null }> {
  const { files, processes } = runtime.system;
  processes.spareMemory?.();
  const gitStatus = readGitStatus(runtime.system, work.folder && files.stat(work.folder) ? work.folder : agent.project);
  // A file that cannot be read must not keep the memo from the agent.
  const thread = orElse(null, () => openThread(runtime, agent, session, settings));
  const entries = thread && settings.ledger ? orElse([], () => readEntries(files, thread, until)) : [];
  const lasting = thread && (loadedFor || !settings.ledger) ? lastingEntries(thread) : [];
  const recorded = recordedWork(settings.ledger ? entries : lasting);
  const { ownFiles } = kindNamed(agent.kind);
  const { id: sessionId, transcriptPath: path } = session;
  const tasks = orElse([], () => (sessionId && ownFiles?.readTasks?.(files, agent.home, sessionId)) || []);
  const unreported = recorded.jobs.filter(({ id, isNew }) => isNew && !work.jobs.some((job) => job.id === id));
  const { planPath, goal } = recorded;
  const source = {
    ...recorded,
    // A new session is given it again, as it was.
    goal: (goal?.includes(MASK) && path && orElse(null, () => ownFiles?.readGoalText?.(files, path))) || goal,
    tasks: tasks.length > 0 ? tasks : recorded.tasks,
    planPath: planPath && orElse(null, () => files.stat(planPath)) ? planPath : null,
    folder: work.folder ?? recorded.folder,
    background: runningTasks(work.background, recorded),
    jobs: [...work.jobs, ...unreported],
    gitStatus: await gitStatus,
  };
  const end = thread && settings.ledger ? { recordId: thread.record.id, node: lastNodeUntil(thread, until) } : null;
  const loaded = thread && loadedFor ? readLoaded(files, thread, lasting, loadedFor, settings) : [];
  return {
    ...additionsOf(entries, source, settings, openRoom),
    loaded,
    tools: toolsIn(lasting),
    goal: source.goal,
    end,
  };
}

export function readLoadedTools(runtime: Runtime, agent: Agent, settings: Settings): string[] {
  const thread = orElse(null, () => openThread(runtime, agent, agent.session, settings));
  return thread ? toolsIn(lastingEntries(thread)) : [];
}

function readLoaded(
  files: Files,
  thread: Thread,
  entries: readonly Entry[],
  { isNewSession, room }: LoadedFor,
  { language }: Settings,
): string[] {
  const { loaded, isPlanning } = loadedIn(entries);
  // A character has up to four bytes.
  const textAt = (path: string): string | null => files.read(path, 0, 4 * LOADED_TEXT_SIZE_MAX)?.toString() ?? null;
  const textOf = ({ type, path }: Loaded): string | null =>
    type === "skill" ? (readSkill(files, thread, path) ?? textAt(join(path, "SKILL.md"))) : textAt(path);
  const withTexts = loaded.map((one) => ({ ...one, text: orElse(null, () => textOf(one)) }));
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
  return additionsOf(entries, { ...recorded, background: runningTasks([], recorded), gitStatus: null }, settings);
}

async function readGitStatus({ processes }: System, folder: string): Promise<string | null> {
  const git = await processes.run("git", ["-C", folder, ...GIT_STATUS], { timeoutMs: GIT_TIMEOUT_MS });
  const lines = git.output.trimEnd().split("\n");
  return git.failure
    ? null
    : [...lines.slice(0, GIT_LINES_MAX), ...(lines.length > GIT_LINES_MAX ? ["…"] : [])].join("\n");
}
