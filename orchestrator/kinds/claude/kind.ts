import { join, resolve } from "node:path";
import type { Environment } from "../../../pane-io/host.ts";
import { submittedResume } from "../../../policies/agent/keys.ts";
import { clear } from "../../../policies/couriers/clear/courier.ts";
import { inPlace } from "../../../policies/couriers/in-place/courier.ts";
import { attemptOf } from "../../../policies/cycle/state.ts";
import { clip } from "../../../policies/format.ts";
import { shownName } from "../../../policies/handoff/names.ts";
import { maskProse } from "../../../policies/handoff/secrets.ts";
import { homeOf } from "../../system/folders.ts";
import type { Files } from "../../system/system.ts";
import { parseObject, stringIn } from "../../system/text.ts";
import { COMPACT_HOOK, START_HOOKS } from "../hooks-file.ts";
import type { AgentKind } from "../kind.ts";
import { checkUp } from "./check-up.ts";
import { compactionPoint } from "./compaction.ts";
import { callerOf, readCall, readSessionFile, renderAnswer, sessionFileOf, setupOf } from "./dialect.ts";
import { claudeTranscript } from "./entries.ts";
import { openGoal, readGoal, readTasks } from "./open-work.ts";
import { configuredVariables, hooksBlockedBy, modBlockedBy, otherRotators, settingsLayers } from "./settings-files.ts";
import { heardPrompt, readTokens } from "./transcript.ts";

function home(environment: Environment): string {
  return resolve(environment.CLAUDE_CONFIG_DIR || join(homeOf(environment), ".claude"));
}

/** A file beside the transcript says whether Claude Code made the name up. */
function titleOf(files: Files, name: string, transcriptPath: string | null): string | null {
  const note = transcriptPath && files.read(transcriptPath.replace(/\.jsonl$/, "/custom-title.json"), 0, 65_536);
  const { customTitle, by } = parseObject(note?.toString());
  const shown = by === "auto" && customTitle === name ? null : shownName(name);
  return shown && clip(maskProse(shown), 200);
}

export const claude: AgentKind = {
  name: "claude",
  title: "Claude Code",
  oldestVersion: "2.1.200",
  home,
  hooksFile: "settings.json",
  hooks: [
    ...START_HOOKS,
    { event: "UserPromptSubmit" },
    { event: "PostToolBatch" },
    { event: "Stop" },
    { event: "StopFailure" },
    COMPACT_HOOK,
    // While this runs, a `/clear` shows no effect, and it must not be taken for lost.
    { event: "SessionEnd", timeoutSeconds: 5 },
  ],
  afterInstall:
    "Agents that are already running rotate by /clear until you run /reload-plugins in them. `herd-resume watch` shows the fleet.",
  readCall: (payload, system) => readCall(payload, system, home(system.environment)),
  renderAnswer,
  sizeOf: (text) => text.length,
  transcriptFolders: ["projects"],
  readTokens,
  transcriptLagMs: 600,
  couriers: [inPlace, clear],
  mod: {
    folder: "skills/herd-resume",
    oldestVersion: "2.1.358",
    caller: (system) => callerOf(system, home(system.environment), null),
    // Its own word leaves out the percentage that a person set, and the early point of a large window.
    compactsAt(system, { process, project }, { window, model, compactsAt }) {
      const setup = setupOf(system, home(system.environment), project, system.processes.commandLine(process.pid));
      return Math.min(compactsAt ?? Infinity, compactionPoint(window, model, setup));
    },
    blockedBy: (system, project) => modBlockedBy(settingsLayers(system, home(system.environment), project)),
  },
  transcript: claudeTranscript,
  readTasks,
  readGoalText: openGoal,
  readGoal,
  reopenCommand: (sessionId) => ["claude", "--resume", sessionId],
  resetCommand: () => "/clear",
  hookGraceMs: 2000,
  sessionFile: (agent) => sessionFileOf(agent.home, agent.process.pid),
  hooksBlockedBy: (system, project) => hooksBlockedBy(settingsLayers(system, home(system.environment), project)),
  otherRotators,
  configuredVariables,
  checkUp: (system, settings, project) => checkUp(system, home(system.environment), settings, project),

  evidence(files, agent) {
    const { sessionId, status, waitingFor, name, nameSource } = readSessionFile(files, agent.home, agent.process.pid);
    const id = stringIn(sessionId);
    const path = agent.session.transcriptPath;
    const sentResume = submittedResume(agent.keys);
    const mayClear = attemptOf(agent)?.courier.method === "clear" && agent.turn.state !== "running";
    return {
      session: id && /^[\w-]+$/.test(id) ? { id, transcriptPath: path && join(path, "..", `${id}.jsonl`) } : null,
      busy: status === undefined ? null : status === "busy" || status === "waiting",
      statusAt: mayClear ? files.stat(sessionFileOf(agent.home, agent.process.pid))?.modifiedAt : undefined,
      waitingFor: status === "waiting" ? clip(stringIn(waitingFor) ?? "an answer", 100) : null,
      failure: null,
      title: nameSource === "user" ? titleOf(files, stringIn(name) ?? "", path) : null,
      measurement: path ? readTokens(files, path) : null,
      heardResume: path !== null && sentResume !== null && heardPrompt(files, path, sentResume),
      // This reads the whole transcript, so only where a `/clear` may be next.
      goal: path && mayClear ? readGoal(files, path, agent.work.goal) : agent.work.goal,
    };
  },
};
