import { join, resolve } from "node:path";
import type { Environment } from "../../../pane-io/host.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { attemptOf, memoOf } from "../../../policies/cycle/state.ts";
import { coversAll } from "../../../policies/handoff/memo.ts";
import type { SessionRef } from "../../../policies/model/facts.ts";
import { isOurClear, submittedResume } from "../../../policies/model/keys.ts";
import type { Evidence } from "../../../policies/model/reports.ts";
import { homeOf } from "../../platform/folders.ts";
import type { Files, System } from "../../platform/system.ts";
import { rowsWith } from "../../platform/tail.ts";
import { shortHash, stringIn } from "../../platform/text.ts";
import type { AgentKind } from "../port/kind.ts";
import { readCodexCall, renderCodexAnswer } from "./dialect.ts";
import { codexTranscript } from "./entries.ts";
import { findRollout, readRolloutGoal, readTurn, rolloutHasPrompt, sessionsBegunBetween } from "./rollout.ts";

function home(environment: Environment): string {
  return resolve(environment.CODEX_HOME || join(homeOf(environment), ".codex"));
}

export const codex: AgentKind = {
  name: "codex",
  title: "Codex",
  home,
  variables: { folders: ["CODEX_HOME"], prefixes: ["CODEX", "OPENAI"] },
  transcript: codexTranscript,
  reopenCommand: (sessionId) => ["codex", "resume", sessionId],
  hooks: {
    readCall: (payload, system) => readCodexCall(payload, system, home(system.environment)),
    renderAnswer: renderCodexAnswer,
    sizeOf: (text) => Buffer.byteLength(text),
    transcriptLagMs: 0,
  },
  // SessionStart comes only with the next prompt.
  keyboard: { resetCommand: (agent) => `/clear ${successorName(agent)}`, hookGraceMs: 0 },
  server: { isClient: (commandLine) => !/ (?:app-server|exec|--no-daemon)(?: |$)/.test(commandLine), compacts: true },
  ownFiles: { evidence, readGoal: readRolloutGoal },
};

function evidence({ files, clock }: System, agent: Agent): Partial<Evidence> {
  const path = agent.session.transcriptPath ?? (agent.session.id && findRollout(files, agent.home, agent.session.id));
  const sentResume = submittedResume(agent.keys);
  return {
    session: isOurClear(agent.keys) ? successorOf(files, agent) : null,
    ...(path && readTurn(files, path)),
    heardResume: Boolean(path && sentResume && rolloutHasPrompt(files, path, sentResume)),
    goal: path && attemptOf(agent) ? readRolloutGoal(files, path, agent.work.goal) : agent.work.goal,
    mayHaveMovedOn: !isOurClear(agent.keys) && hasRivalSession(files, agent, clock.now()),
  };
}

/** The name is the proof of our reset, so no other cycle may have it. */
function successorName({ key, session, resets, keys: { typing } }: Agent): string {
  const typed = typing?.purpose === "clear" && typing.text.split(" ")[1];
  return typed || `handoff-${shortHash(`${key} ${session.id} ${resets.count ?? 0}`)}`;
}

/** A person's own `/clear` leaves no trace but a rollout, which does not say whose it is. Other agents' resets are named. */
function hasRivalSession(files: Files, agent: Agent, now: number): boolean {
  const memo = memoOf(agent);
  if (!coversAll(memo)) return false;
  return sessionsBegunBetween(files, agent.home, agent.project, [memo.savedAt, now]).some((id) => {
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
