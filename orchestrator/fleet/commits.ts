import type { Agent } from "../../policies/cycle/state.ts";
import { clip } from "../../policies/format.ts";
import { maskProse } from "../../policies/handoff/secrets.ts";
import { kindNamed } from "../agents/registry.ts";
import { subagentFilesOf } from "../engine/activity.ts";
import type { Runtime } from "../engine/runtime.ts";
import { rowsWith } from "../platform/tail.ts";
import { timeIn } from "../platform/text.ts";

const COMMITS_MAX = 200;
const SUBJECT_LENGTH_MAX = 200;
/** A commit whose message is in a file is known by its time. */
const AFTER_CALL_MS = 5000;
const MAKES_COMMITS = /\bgit\b[^\n]*\bcommit\b/;

export interface Commit {
  hash: string;
  subject: string;
}

/** Those in its repository that one of its own commands has made, newest first. Several agents can share a repository. */
export async function commitsOf({ system, threads }: Runtime, agent: Agent, since: number): Promise<Commit[]> {
  const { files, processes } = system;
  const { transcript } = kindNamed(agent.kind);
  const calls: { at: number; text: string }[] = [];
  const mains = threads.sessionsUpTo(agent.session).flatMap(({ transcriptPath }) => transcriptPath ?? []);
  for (const path of mains.flatMap((main) => [main, ...subagentFilesOf(files, main)])) {
    if ((files.stat(path)?.modifiedAt ?? 0) < since) continue;
    for (const row of rowsWith(files, path, " commit")) {
      const at = timeIn(row.timestamp) ?? since;
      if (at < since) break;
      for (const entry of transcript.entriesIn({ ...row, isSidechain: false }))
        if (entry.type === "call" && MAKES_COMMITS.test(entry.text)) calls.push({ at, text: entry.text });
    }
  }
  if (calls.length === 0) return [];
  const range = [`--since=${new Date(since).toISOString()}`, `-${COMMITS_MAX}`, "--branches", "HEAD"];
  const args = ["-C", agent.project, "log", "--no-show-signature", "--format=%h %ct %s", ...range];
  const { output } = await processes.run("git", args, { timeoutMs: 5000 });
  return [...output.matchAll(/^(\w+) (\d+) (.*)$/gm)].flatMap(([, hash = "", seconds, subject = ""]) => {
    const madeAt = Number(seconds) * 1000 + 999;
    const isItsCall = ({ at, text }: (typeof calls)[number]): boolean =>
      /\s(?:-\w*m|--message)\b/.test(text) && !/["'`$\\]/.test(subject)
        ? text.includes(subject)
        : madeAt >= at && madeAt - at <= AFTER_CALL_MS;
    return calls.some(isItsCall) ? { hash, subject: clip(maskProse(subject), SUBJECT_LENGTH_MAX) } : [];
  });
}
