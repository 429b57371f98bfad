import { join } from "node:path";
import type { Agent } from "../../../policies/cycle/state.ts";
import { clip } from "../../../policies/format.ts";
import { shownName } from "../../../policies/handoff/names.ts";
import { maskProse } from "../../../policies/handoff/secrets.ts";
import { submittedResume } from "../../../policies/model/keys.ts";
import type { Evidence } from "../../../policies/model/reports.ts";
import type { Files, System } from "../../platform/system.ts";
import { parseObject, stringIn } from "../../platform/text.ts";
import type { AgentKind } from "../port/kind.ts";
import { compactionPoint } from "./compaction.ts";
import { callerOf, readCall, readSessionFile, renderAnswer, sessionFileOf, setupOf } from "./dialect.ts";
import { claudeTranscript } from "./entries.ts";
import { readFailure } from "./failure.ts";
import { openGoal, readGoal, readTasks } from "./open-work.ts";
import { claudeHome as home } from "./settings-files.ts";
import { configuredVariables, registeredScripts } from "./shell-scripts.ts";
import { heardPrompt } from "./transcript.ts";

export const claude: AgentKind = {
  name: "claude",
  title: "Claude Code",
  home,
  variables: { folders: ["CLAUDE_CONFIG_DIR"], prefixes: ["CLAUDE", "ANTHROPIC"] },
  transcript: claudeTranscript,
  reopenCommand: (sessionId) => ["claude", "--resume", sessionId],
  openCopyCommand: (path) => ["claude", "--resume", path, "--fork-session"],
  hooks: {
    readCall: (payload, system) => readCall(payload, system, home(system.environment)),
    renderAnswer,
    sizeOf: (text) => text.length,
    transcriptLagMs: 600,
    noTranscriptReason: "no transcript is written, as with CLAUDE_CODE_SKIP_PROMPT_HISTORY=1",
  },
  mod: {
    caller: (system) => callerOf(system, home(system.environment), null),
    // Its own word leaves out the percentage that a person set, and the early point of a large window.
    compactsAt(system, { process, project }, { window, model, compactsAt }) {
      const setup = setupOf(system, home(system.environment), project, system.processes.commandLine(process.pid));
      return Math.min(compactsAt ?? Infinity, compactionPoint(window, model, setup));
    },
  },
  keyboard: { resetCommand: () => "/clear", hookGraceMs: 2000 },
  ownFiles: {
    evidence,
    sessionFile: (agent) => sessionFileOf(agent.home, agent.process.pid),
    readTasks,
    readGoalText: openGoal,
    readGoal,
    configuredVariables,
    rivals: registeredScripts,
  },
};

function evidence({ files }: System, agent: Agent, isToBeCleared: boolean): Partial<Evidence> {
  const { sessionId, status, waitingFor, name, nameSource } = readSessionFile(files, agent.home, agent.process.pid);
  const id = stringIn(sessionId);
  const path = agent.session.transcriptPath;
  const sentResume = submittedResume(agent.keys);
  const mayClear = isToBeCleared && agent.turn.state !== "running";
  const { cause, since = 0 } = agent.attention?.stoppage ?? {};
  return {
    ...(path && cause === "api-error" && readFailure(files, path, since)),
    session: id && /^[\w-]+$/.test(id) ? { id, transcriptPath: path && join(path, "..", `${id}.jsonl`) } : null,
    busy: status === undefined ? null : status === "busy" || status === "waiting",
    statusAt: mayClear ? files.stat(sessionFileOf(agent.home, agent.process.pid))?.modifiedAt : undefined,
    waitingFor: status === "waiting" ? clip(stringIn(waitingFor) ?? "an answer", 100) : null,
    title: nameSource === "user" ? titleOf(files, stringIn(name) ?? "", path) : null,
    heardResume: path !== null && sentResume !== null && heardPrompt(files, path, sentResume),
    // This reads the whole transcript, so only where a `/clear` may be next.
    goal: path && mayClear ? readGoal(files, path, agent.work.goal) : agent.work.goal,
  };
}

/** A file beside the transcript says whether Claude Code made the name up. */
function titleOf(files: Files, name: string, transcriptPath: string | null): string | null {
  const note = transcriptPath && files.read(transcriptPath.replace(/\.jsonl$/, "/custom-title.json"), 0, 65_536);
  const { customTitle, by } = parseObject(note?.toString());
  const shown = by === "auto" && customTitle === name ? null : shownName(name);
  return shown && clip(maskProse(shown), 200);
}
