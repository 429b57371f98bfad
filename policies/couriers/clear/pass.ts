import { isOurClear } from "../../agent/keys.ts";
import type { Situation } from "../../cycle/courier.ts";
import type { Action, EventOf, Observation } from "../../cycle/events.ts";
import { firstClosed } from "../../cycle/gates.ts";
import { noteEarlyAsk, settle } from "../../cycle/moves.ts";
import { isSilent, respondedAfter, rest, SILENT_TURN_MS, sleepOn, unreportedSession } from "../../cycle/on-pass.ts";
import { takeReset } from "../../cycle/reset.ts";
import { type Agent, attemptOf, resumingOf } from "../../cycle/state.ts";
import { noteWait, type Waiting, wait } from "../../cycle/waits.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import { obstacleOn } from "./gates.ts";
import type { ResumeState } from "./state.ts";
import { mayStillArrive, nextMove, type Submission } from "./typing.ts";

/** One pass of the supervisor: from what is true now to the one thing to do. */
export function nextAction(agent: Agent, observation: Observation, situation: Situation): Action {
  takeProof(agent, observation, situation);
  const wanted = plan(agent, observation, situation);
  if (wanted.type === "wait" && wanted.code === "not-due") return rest(agent, observation, situation);
  const next =
    wanted.type === "submit"
      ? submit(agent, wanted, observation, situation)
      : refine(agent, wanted, observation, situation);
  return next.type === "wait" ? sleepOn(agent, next, situation) : next;
}

/** Records what the host said of a write. */
export function afterWrite(agent: Agent, { sent, previous, outcome }: EventOf<"wrote">, situation: Situation): void {
  const { keys } = agent;
  if (keys.typing?.lastWriteAt !== sent.lastWriteAt || keys.typing.enters !== sent.enters) {
    // The proof came first. With no word from the host, it may have been a person's doing.
    if (outcome === "unknown") keys.unconfirmedSentAt = sent.lastWriteAt;
  } else if (outcome === "refused") {
    keys.typing = previous && { ...previous };
    noteWait(agent, "host-trouble", "it refused our keys", situation);
  } else if (outcome === "acknowledged") {
    keys.typing.acknowledged = true;
    agent.stepBlockedSince = null;
  }
}

/** The agent's own files prove a step whose hook failed. */
function takeProof(agent: Agent, { evidence, hookGraceMs, calmSince }: Observation, situation: Situation): void {
  const { now } = situation;
  const { keys } = agent;
  const { typing } = keys;
  const resuming = resumingOf(agent);
  const newSession = unreportedSession(agent, evidence);
  if (!mayStillArrive(agent, now, calmSince)) keys.unconfirmedSentAt = null;
  if (typing && isOurClear(keys) && (newSession || agent.session.cleared) && now - typing.lastWriteAt >= hookGraceMs) {
    takeReset(agent, { how: "clear", session: newSession ?? { id: null, transcriptPath: null } }, situation);
    settle(agent, situation);
  } else if (resuming?.acceptedAt === null && evidence.heardResume) {
    resuming.acceptedAt = typing?.lastWriteAt ?? now;
    keys.typing = null;
  }
}

function plan(agent: Agent, { resetCommand }: Observation, situation: Situation): Submission | Waiting {
  const { language, resumePrompt } = situation.settings;
  const closed = firstClosed(agent, situation);
  if (closed?.code === "memo-wanted") return { type: "submit", purpose: "ask", text: PROMPTS[language].typedAsk };
  if (closed) return closed;
  const state = resumingOf(agent)?.courier as ResumeState | undefined;
  if (!state) return { type: "submit", purpose: "clear", text: resetCommand };
  return { type: "submit", purpose: "resume", text: state.goalCommand ?? resumePrompt ?? PROMPTS[language].resume };
}

function submit(
  agent: Agent,
  wanted: Submission,
  { evidence, look, calmSince }: Observation,
  { now }: Situation,
): Action | Waiting {
  const sessionEnded = agent.session.cleared || unreportedSession(agent, evidence) !== null;
  if (sessionEnded) return isOurClear(agent.keys) ? wait("typing", "clear") : wait("unreported", "a new session");
  if (look === null) return { type: "read" };
  if ("error" in look) return wait("host-trouble", look.error);

  const move = nextMove(agent, wanted, look, now, calmSince);
  if (look.confirmation && agent.pane) {
    agent.pane.currentId = look.confirmation.pane.id;
    agent.pane.isInForeground = look.confirmation.pane.foregroundPids.includes(agent.process.pid);
  }
  if (move.type === "wait") return move;
  // A turn can be under way before its hook has run. Background work also counts as busy, and so hides the answer.
  if (evidence.busy && agent.work.background.length === 0) return wait("working");
  // Hooks that have stopped running would not turn our line into the ask.
  if (wanted.purpose === "ask" && respondedAfter(evidence, agent.turn.at, agent.requestedAt))
    return wait("unreported", "a turn");
  // A draft that has just gone shows a person at the keyboard, so the quiet period starts again.
  if (agent.wait?.code === "draft") return wait("typing", "", now);
  if (move.type === "confirm") return move;
  agent.keys.typing = move.intent;
  if (move.intent.purpose === "ask") noteEarlyAsk(agent, now);
  agent.wait = { code: "typing", detail: move.intent.purpose, since: now };
  return move.type === "paste" ? { type: "paste", text: move.intent.text } : { type: "enter" };
}

/** A turn that has gone silent is told apart by its screen: at work, in a dialog, or left idle by Esc. */
function refine(
  agent: Agent,
  waiting: Waiting,
  { evidence, look }: Observation,
  situation: Situation,
): Action | Waiting {
  if (waiting.code !== "turn-running") return waiting;
  const lookAt = agent.turn.at + Math.min(SILENT_TURN_MS, situation.settings.waitTimeoutMs / 2);
  // Work that goes on after its memo may be driven by something that a reset would end, and never fall silent.
  const wentOn = attemptOf(agent)?.askedAt != null && agent.cycle.phase !== "asked";
  if (situation.now < lookAt && !wentOn) return { ...waiting, until: lookAt };
  if (look === null) return { type: "read" };
  if ("error" in look) return wait("host-trouble", look.error);
  const obstacle = obstacleOn(look.screen);
  if (obstacle?.code === "blocked") return obstacle;
  if (wentOn && obstacle && look.screen.atRisk) return wait("at-risk", look.screen.atRisk);
  agent.stepBlockedSince = null;
  if (obstacle || evidence.busy === true || !isSilent(agent, situation.now)) return waiting;
  agent.turn.state = "interrupted";
  return wait("interrupted", "", situation.now);
}
