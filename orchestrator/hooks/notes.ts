import type { SessionRef, Work } from "../../policies/agent/facts.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { NotesSource } from "../../policies/handoff/notes.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { System } from "../system/system.ts";

const GIT_TIMEOUT_MS = 2000;
const GIT_LINES_MAX = 40;
/** The agent's own git commands must not find the index locked by ours. */
const GIT_STATUS = "--no-optional-locks -c color.ui=never -c core.quotePath=false status --short --branch".split(" ");

/** What the agent's files and git say of the work in a session. */
export async function readNotes(
  { files, processes }: System,
  kind: AgentKind,
  agent: Agent,
  { session, work }: { session: SessionRef; work: Work },
): Promise<Omit<NotesSource, "left">> {
  const folder = work.folder && files.stat(work.folder) ? work.folder : agent.project;
  const git = await processes.run("git", ["-C", folder, ...GIT_STATUS], { timeoutMs: GIT_TIMEOUT_MS });
  const lines = git.output.trimEnd().split("\n");
  const status = [...lines.slice(0, GIT_LINES_MAX), ...(lines.length > GIT_LINES_MAX ? ["…"] : [])].join("\n");
  return { work, open: kind.readOpenWork(files, agent.home, session), gitStatus: git.failure ? null : status };
}
