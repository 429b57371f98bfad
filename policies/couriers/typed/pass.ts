import type { Situation } from "../../cycle/courier.ts";
import type { Action, Effect, EventOf, Observation } from "../../cycle/events.ts";
import { firstClosed } from "../../cycle/gates.ts";
import { acceptResume, advanceFromFacts, noteEarlyAsk } from "../../cycle/moves.ts";
import { raise } from "../../cycle/notices.ts";
import { isSilent, respondedAfter, rest, SILENT_TURN_MS, sleepOn, unreportedSession } from "../../cycle/on-pass.ts";
import { takeReset, warnIfUndelivered } from "../../cycle/reset.ts";
import { type Agent, attemptOf, resumingOf } from "../../cycle/state.ts";
import { WAITS } from "../../cycle/wait-reasons.ts";
import { awaitKeys, noteProgress, noteWait, type Waiting, wait } from "../../cycle/waits.ts";
import { isUndelivered } from "../../handoff/delivery.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import { isOurClear } from "../../model/keys.ts";
import { amendTyping, endTyping, noteArrival, noteNoneOnTheirWay, noteStalled, setTyping } from "../../session/keys.ts";
import { seePane } from "../../session/process.ts";
import { correctTurn } from "../../session/turn.ts";
import { proofStep, takeFitness } from "./fitness.ts";
import { obstacleOn } from "./gates.ts";
import { resumeStep } from "./resume-text.ts";
import { mayStillArrive, nextMove, PROOF_MS, type Submission } from "./typing.ts";

/** The transcript trails the agent by some 100 ms. */
const ROW_LAG_MS = 150;

/** One pass of the supervisor: from what is true now to the one thing to do. */
export function nextEffects(agent: Agent, observation: Observation, situation: Situation): Effect[] {
  const action = nextAction(agent, observation, situation);
  // The prompt may name the memo's place in the archive, and no hook may have moved it there.
  const memo = action.type === "paste" && isUndelivered(agent.delivery) && agent.delivery.memo;
  return memo ? [{ type: "archive", memo }, action] : [action];
}

export function typePrompt(
  agent: Agent,
  text: string,
  observation: Observation,
  situation: Situation,
): Action | Waiting {
  return submit(agent, { type: "submit", purpose: "go-on", text }, observation, situation);
}

function nextAction(agent: Agent, observation: Observation, situation: Situation): Action {
  if (observation.isStalled) noteStalled(agent.keys, situation.now);
  takeProof(agent, observation, situation);
  if (agent.keys.typing?.purpose === "go-on") return { type: "sleep", ms: null };
  const look = proofStep(agent, observation, situation);
  if (look) return look;
  takeFitness(agent, observation, situation);
  const wanted = plan(agent, observation, situation);
  if (wanted.type === "wait") warnOfTextLeft(agent, wanted, situation.now);
  if (wanted.type === "wait" && wanted.code === "not-due") return rest(agent, observation, situation);
  const next =
    wanted.type === "submit"
      ? submit(agent, wanted, observation, situation)
      : refine(agent, wanted, observation, situation);
  return next.type === "wait" ? sleepOn(agent, next, situation) : next;
}

/** A hold can come between our paste and our Enter. */
function warnOfTextLeft(agent: Agent, { code }: Waiting, now: number): void {
  const { typing } = agent.keys;
  if (!typing || typing.halted || (WAITS[code].alert !== "chosen" && code !== "cannot-type")) return;
  if (typing.enters > 0 && now - typing.lastWriteAt < PROOF_MS) return;
  const text = `"${typing.text}" may be left in its box, as the rotation was held (${WAITS[code].reason}). Delete that text`;
  raise(agent, "text-left", text, now);
}

/** Records what the host said of a write. */
export function afterWrite(agent: Agent, { sent, previous, outcome }: EventOf<"wrote">, situation: Situation): void {
  const { keys } = agent;
  if (keys.typing?.lastWriteAt !== sent.lastWriteAt || keys.typing.enters !== sent.enters) {
    // The proof came first.
    if (outcome !== "unknown" && keys.unconfirmedSentAt === sent.lastWriteAt) noteNoneOnTheirWay(keys);
  } else if (outcome === "refused") {
    setTyping(keys, previous && { ...previous });
    noteWait(agent, "host-trouble", "it refused our keys", situation);
  } else if (outcome === "acknowledged") {
    amendTyping(keys, { acknowledged: true });
    noteProgress(agent);
  }
}

/** The agent's own files prove a step whose hook failed. */
function takeProof(agent: Agent, { evidence, hookGraceMs, lastOutageAt }: Observation, situation: Situation): void {
  const { now } = situation;
  const { keys } = agent;
  const { typing } = keys;
  const resuming = resumingOf(agent);
  const newSession = unreportedSession(agent, evidence);
  if (!mayStillArrive(agent, now, lastOutageAt)) noteNoneOnTheirWay(keys);
  if (typing && isOurClear(keys) && (newSession || agent.session.cleared) && now - typing.lastWriteAt >= hookGraceMs) {
    takeReset(agent, { how: "clear", session: newSession ?? { id: null, transcriptPath: null } }, situation);
    advanceFromFacts(agent, situation);
  } else if (resuming?.acceptedAt === null && evidence.heardResume) {
    acceptResume(agent, typing?.lastWriteAt ?? now);
    noteArrival(keys);
    endTyping(keys);
    if (!typing?.text.includes(resuming.rotation.memoPath ?? "")) warnIfUndelivered(agent, now);
  }
}

function plan(agent: Agent, observation: Observation, situation: Situation): Submission | Waiting {
  const { language } = situation.settings;
  const closed = firstClosed(agent, situation);
  if (closed?.code === "memo-wanted") return { type: "submit", purpose: "ask", text: PROMPTS[language].typedAsk };
  if (closed) return closed;
  if (!resumingOf(agent)) return { type: "submit", purpose: "clear", text: observation.resetCommand };
  return resumeStep(agent, observation, situation);
}

function submit(
  agent: Agent,
  wanted: Submission,
  { evidence, look, lastOutageAt, isStalled }: Observation,
  { now }: Situation,
): Action | Waiting {
  const sessionEnded = agent.session.cleared || unreportedSession(agent, evidence) !== null;
  if (sessionEnded) return isOurClear(agent.keys) ? wait("typing", "clear") : wait("unreported", "a new session");
  if (isStalled) return wait("stalled");
  if (look === null) return { type: "read" };
  if ("error" in look) return wait("host-trouble", look.error);

  const move = nextMove(agent, wanted, look, now, lastOutageAt);
  const seen = look.confirmation?.pane;
  if (seen) seePane(agent, { currentId: seen.id, isInForeground: seen.foregroundPids.includes(agent.process.pid) });
  if (move.type === "wait") return move;
  if (evidence.waitingFor !== null) return wait("blocked", evidence.waitingFor);
  // A turn can be under way before its hook has run. Background work also counts as busy, and so hides the answer.
  if (evidence.busy && agent.work.background.length === 0) return wait("working");
  // Hooks that have stopped running would not turn our line into the ask.
  if (wanted.purpose === "ask" && respondedAfter(evidence, agent.turn.at, agent.requestedAt))
    return wait("unreported", "a turn");
  // A draft that has just gone shows a person at the keyboard, so the quiet period starts again.
  if (agent.wait?.code === "draft") return wait("typing", "", now);
  // A turn that another hook kept going, and Esc then ended, shows only in the transcript.
  const rowsLandAt = (evidence.statusAt ?? -Infinity) + ROW_LAG_MS;
  const awaitsRows = now < rowsLandAt && rowsLandAt - now <= ROW_LAG_MS;
  if (wanted.purpose === "clear" && !agent.keys.typing && awaitsRows) return wait("memo-settling", "", rowsLandAt);
  if (move.type === "confirm") return move;
  setTyping(agent.keys, move.intent);
  if (move.intent.purpose === "ask") noteEarlyAsk(agent, now);
  awaitKeys(agent, move.intent.purpose, now);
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
  noteProgress(agent);
  if (obstacle || evidence.busy === true || !isSilent(agent, situation.now)) return waiting;
  correctTurn(agent, "interrupted");
  return wait("interrupted", "", situation.now);
}
