import { join, resolve } from "node:path";
import type { Environment } from "../../../pane-io/host.ts";
import type { SessionRef } from "../../../policies/agent/facts.ts";
import { isOurClear, submittedResume } from "../../../policies/agent/keys.ts";
import { clear } from "../../../policies/couriers/clear/courier.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { attemptOf, memoOf } from "../../../policies/cycle/state.ts";
import { coversAll } from "../../../policies/handoff/memo.ts";
import { homeOf } from "../../system/folders.ts";
import type { Files } from "../../system/system.ts";
import { rowsWith } from "../../system/tail.ts";
import { shortHash, stringIn } from "../../system/text.ts";
import { COMPACT_HOOK, START_HOOKS } from "../hooks-file.ts";
import type { AgentKind } from "../kind.ts";
import { checkCodex } from "./check-up.ts";
import { configValue } from "./config.ts";
import { NO_DAEMON_ADVICE, readCodexCall, renderCodexAnswer } from "./dialect.ts";
import { codexTranscript } from "./entries.ts";
import {
  findRollout,
  readRolloutGoal,
  readRolloutTokens,
  readTurn,
  rolloutHasPrompt,
  sessionsBegunAfter,
} from "./rollout.ts";

function home(environment: Environment): string {
  return resolve(environment.CODEX_HOME || join(homeOf(environment), ".codex"));
}

export const codex: AgentKind = {
  name: "codex",
  title: "Codex",
  oldestVersion: "0.147.0",
  home,
  hooksFile: "hooks.json",
  hooks: [
    ...START_HOOKS,
    { event: "UserPromptSubmit" },
    { event: "PostToolUse" },
    { event: "Stop" },
    { event: "SessionEnd", timeoutSeconds: 3 },
    COMPACT_HOOK,
  ],
  serversFile: "config.toml",
  afterInstall: `${NO_DAEMON_ADVICE}, and trust the hooks when it asks: until then it skips them. \`herd-resume doctor\` checks both.`,
  readCall: (payload, system) => readCodexCall(payload, system, home(system.environment)),
  renderAnswer: renderCodexAnswer,
  sizeOf: (text) => Buffer.byteLength(text),
  transcriptFolders: ["sessions", "archived_sessions"],
  findTranscript,
  readTokens: readRolloutTokens,
  transcriptLagMs: 0,
  couriers: [clear],
  transcript: codexTranscript,
  readGoal: readRolloutGoal,
  reopenCommand: (sessionId) => ["codex", "resume", "--no-daemon", sessionId],
  resetCommand: (agent) => `/clear ${successorName(agent)}`,
  // SessionStart comes only with the next prompt.
  hookGraceMs: 0,
  hooksBlockedBy: ({ files, environment }, project) =>
    ["features.hooks", "features.codex_hooks"].some(
      (key) => configValue(key, files, home(environment), project) === false,
    )
      ? "features.hooks is false in Codex's config.toml"
      : null,
  otherRotators: () => [],
  configuredVariables: () => ({}),
  checkUp: (system) => checkCodex(system, home(system.environment)),

  evidence(files, agent) {
    const path = findTranscript(files, agent);
    const sentResume = submittedResume(agent.keys);
    return {
      session: isOurClear(agent.keys) ? successorOf(files, agent) : null,
      ...(path ? readTurn(files, path) : { busy: null, failure: null }),
      waitingFor: null,
      title: null,
      measurement: path ? readRolloutTokens(files, path) : null,
      heardResume: Boolean(path && sentResume && rolloutHasPrompt(files, path, sentResume)),
      goal: path && attemptOf(agent) ? readRolloutGoal(files, path, agent.work.goal) : agent.work.goal,
      mayHaveMovedOn: !isOurClear(agent.keys) && hasRivalSession(files, agent),
    };
  },
};

function findTranscript(files: Files, { session, home }: Agent): string | null {
  return session.transcriptPath ?? (session.id && findRollout(files, home, session.id));
}

/** The name is the proof of our reset, so no other cycle may have it. */
function successorName({ key, session, resets, keys: { typing } }: Agent): string {
  const typed = typing?.purpose === "clear" && typing.text.split(" ")[1];
  return typed || `handoff-${shortHash(`${key} ${session.id} ${resets.count ?? 0}`)}`;
}

/** A person's own `/clear` leaves no trace but a rollout, which does not say whose it is. Other agents' resets are named. */
function hasRivalSession(files: Files, agent: Agent): boolean {
  const memo = memoOf(agent);
  if (!coversAll(memo)) return false;
  return sessionsBegunAfter(files, agent.home, agent.project, memo.savedAt).some((id) => {
    const [named] = rowsWith(files, join(agent.home, "session_index.jsonl"), `"${id}"`);
    const name = stringIn(named?.thread_name) ?? "";
    return !name.startsWith("handoff-") || name.startsWith(successorName(agent));
  });
}

function successorOf(files: Files, agent: Agent): SessionRef | null {
  const [named] = rowsWith(files, join(agent.home, "session_index.jsonl"), `"${successorName(agent)}"`);
  const sessionId = stringIn(named?.id);
  return sessionId ? { id: sessionId, transcriptPath: null } : null;
}
