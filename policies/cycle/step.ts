import type { WriteOutcome } from "../../pane-io/host.ts";
import { type Agent, copyOf, type MemoFile, type Typing } from "./agent.ts";
import type { Measurement } from "./events.ts";
import { makeStale, takeMemoFile } from "./memo.ts";
import { finishResume, raise } from "./notices.ts";
import { plan, type Submission, type Waiting, wait } from "./plan.ts";
import { applyReset, isOurClear, type NewSession } from "./reset.ts";
import type { Situation } from "./settings.ts";
import { takeMeasurement } from "./threshold.ts";
import { type Look, mayStillArrive, nextMove, obstacleOn } from "./typing.ts";
import { noteWait, WAITS } from "./waits.ts";

/** What the agent's own files say, which holds even when a hook has failed. */
export interface Evidence {
  /** The session that the agent is in now, where it tells. */
  session: NewSession | null;
  /** Whether it is in a turn, where it tells. */
  busy: boolean | null;
  measurement: Measurement | null;
  /** Whether its transcript holds the resume prompt that we submitted. */
  heardResume: boolean;
}

export interface Observation {
  situation: Situation;
  evidence: Evidence;
  memoFile: MemoFile | null;
  resetCommand: string;
  /** How long the start hook gets to prove our reset before the agent's files are taken as proof. */
  hookGraceMs: number;
  calmSince: number;
  /** Null until the step asks for it. */
  look: Look | { error: string } | null;
}

export type Action =
  | { kind: "read" }
  | { kind: "confirm" }
  | { kind: "paste"; text: string }
  | { kind: "enter" }
  /** With no time, only a hook or a command makes the next pass worth it. */
  | { kind: "sleep"; ms: number | null };

const POLL_MIN_MS = 10;
const POLL_MAX_MS = 2000;
/** A turn with no hook for this long is worth a look: it may be in a dialog, or interrupted. */
const SILENT_TURN_MS = 2000;
/** The transcript's last row is on disk by then. */
const SETTLE_MS = 1000;

/** One pass of the supervisor over one agent: from what is true now to the state to save and the one thing to do. */
export function nextStep(before: Agent, observation: Observation): { agent: Agent; action: Action } {
  const agent = copyOf(before);
  const { situation } = observation;
  takeEvidence(agent, observation);

  const wanted = plan(agent, situation, observation.resetCommand);
  if (wanted.kind === "rest") {
    // Our count is of a session that has ended, so the agent may be due after all.
    if (unreportedSession(agent, observation.evidence))
      return { agent, action: sleepOn(agent, wait("unreported", "a new session"), situation) };
    agent.wait = null;
    agent.obstructedSince = null;
    return { agent, action: { kind: "sleep", ms: rest(agent, observation) } };
  }
  const next = wanted.kind === "submit" ? submit(agent, wanted, observation) : refine(agent, wanted, observation);
  return { agent, action: next.kind === "wait" ? sleepOn(agent, next, situation) : next };
}

/** Records what the host said of a write. `previous` is the intent from before that write. */
export function afterWrite(
  before: Agent,
  sent: Typing,
  previous: Typing | null,
  outcome: WriteOutcome,
  situation: Situation,
): Agent {
  const agent = copyOf(before);
  if (agent.typing?.lastWriteAt !== sent.lastWriteAt || agent.typing.enters !== sent.enters) {
    // The proof came first. With no word from the host, it may have been a person's doing.
    if (outcome === "unknown") agent.strayWriteAt = sent.lastWriteAt;
    return agent;
  }
  if (outcome === "refused") {
    agent.typing = previous;
    noteWait(agent, "host-trouble", "it refused our keys", situation);
  } else if (outcome === "acknowledged") {
    agent.typing.acknowledged = true;
    agent.obstructedSince = null;
  }
  return agent;
}

/** The process has ended. Its memo stays where it is, for a resumed session or the archive. */
export function afterExit(before: Agent, now: number): Agent {
  const agent = copyOf(before);
  const cleared = agent.resume?.acceptedAt === null || isOurClear(agent);
  const killed = agent.life === "running" && (agent.typing !== null || agent.ask.unattended);
  if (cleared || killed) {
    const path = agent.memo?.path ?? agent.delivery?.memo.archivePath;
    raise(agent, "agent-gone", `the agent ended during its rotation${path ? `. Its memo is in ${path}` : ""}`, now);
  }
  agent.life = "gone";
  return agent;
}

/** A turn whose end no hook reports, as after Esc, is looked at once more when it has gone silent. */
function rest(agent: Agent, { situation: { now }, evidence }: Observation): number | null {
  if (agent.turn.state !== "running") return agent.context.settled ? null : SETTLE_MS;
  if (!isSilent(agent, now)) return SILENT_TURN_MS;
  if (evidence.busy === false) agent.turn.state = "interrupted";
  return null;
}

function isSilent({ turn }: Agent, now: number): boolean {
  return Math.abs(now - turn.at) >= SILENT_TURN_MS;
}

function takeEvidence(agent: Agent, { situation, evidence, memoFile, hookGraceMs, calmSince }: Observation): void {
  const { now } = situation;
  const { typing, resume } = agent;
  // During a turn the hooks follow the memo file: they know which tool call wrote it.
  if (agent.turn.state !== "running") takeMemoFile(agent, memoFile);
  if (agent.turn.state !== "running" || resume || isSilent(agent, now)) takeMeasurement(agent, evidence.measurement);
  if (agent.turn.state !== "running" && respondedAfter(evidence, agent.turn.at, agent.memo?.savedAt))
    makeStale(agent, null);
  if (!mayStillArrive(agent, now, calmSince)) agent.strayWriteAt = null;
  if (now - agent.turn.at >= SETTLE_MS) agent.context.settled = true;

  const newSession = unreportedSession(agent, evidence);
  if (typing && isOurClear(agent) && (newSession || agent.session.cleared) && now - typing.lastWriteAt >= hookGraceMs) {
    applyReset(agent, "clear", newSession ?? { sessionId: null, transcriptPath: null }, situation);
  } else if (resume?.acceptedAt === null && evidence.heardResume) {
    resume.acceptedAt = typing?.lastWriteAt ?? now;
    agent.typing = null;
  } else if (resume?.acceptedAt && (evidence.measurement?.at ?? 0) >= resume.acceptedAt) {
    finishResume(agent, "resumed", now);
  }
}

function respondedAfter({ measurement }: Evidence, ...times: (number | null | undefined)[]): boolean {
  return measurement?.estimate === false && times.every((time) => (measurement.at ?? 0) > (time ?? 0));
}

function unreportedSession({ session }: Agent, evidence: Evidence): NewSession | null {
  const id = evidence.session?.sessionId;
  // The agent's file can trail its hooks, and still name a session that has ended.
  return id && session.id !== null && id !== session.id && !session.formerIds.includes(id) ? evidence.session : null;
}

function submit(
  agent: Agent,
  wanted: Submission,
  { situation, evidence, look, calmSince }: Observation,
): Action | Waiting {
  const sessionEnded = agent.session.cleared || unreportedSession(agent, evidence) !== null;
  if (sessionEnded) return isOurClear(agent) ? wait("typing", "clear") : wait("unreported", "a new session");
  if (look === null) return { kind: "read" };
  if ("error" in look) return wait("host-trouble", look.error);

  const move = nextMove(agent, wanted, look, situation.now, calmSince);
  if (look.confirmation && agent.pane) {
    agent.pane.currentId = look.confirmation.pane.id;
    agent.pane.held = look.confirmation.pane.foregroundPids.includes(agent.process.pid);
  }
  if (move.kind === "wait") return move;
  // A turn can be under way before its hook has run. Background work also counts as busy, and so hides the answer.
  if (evidence.busy && agent.tasks.length === 0) return wait("working");
  // Hooks that have stopped running would not turn our line into the ask.
  if (wanted.purpose === "ask" && respondedAfter(evidence, agent.turn.at, agent.requestedAt))
    return wait("unreported", "a turn");
  // A draft that has just gone shows a person at the keyboard, so the quiet period starts again.
  if (agent.wait?.code === "draft") return wait("typing", "", situation.now);
  if (move.kind === "confirm") return move;
  agent.typing = move.intent;
  agent.wait = { code: "typing", detail: move.intent.purpose, since: situation.now };
  return move.kind === "paste" ? { kind: "paste", text: move.intent.text } : { kind: "enter" };
}

/** A turn that has gone silent is told apart by its screen: at work, in a dialog, or left idle by Esc. */
function refine(agent: Agent, waiting: Waiting, { situation, evidence, look }: Observation): Action | Waiting {
  if (waiting.code !== "turn-running") return waiting;
  const lookAt = agent.turn.at + Math.min(SILENT_TURN_MS, situation.settings.waitTimeoutMs / 2);
  // Work that goes on after its memo may be driven by something that a reset would end, and never fall silent.
  const wentOn = agent.ask.firstAt !== null && !agent.ask.open;
  if (situation.now < lookAt && !wentOn) return { ...waiting, until: lookAt };
  if (look === null) return { kind: "read" };
  if ("error" in look) return wait("host-trouble", look.error);
  const obstacle = obstacleOn(look.screen);
  if (obstacle?.code === "blocked") return obstacle;
  if (wentOn && obstacle && look.screen.atRisk) return wait("at-risk", look.screen.atRisk);
  agent.obstructedSince = null;
  if (obstacle || evidence.busy === true || !isSilent(agent, situation.now)) return waiting;
  agent.turn.state = "interrupted";
  return wait("interrupted", "", situation.now);
}

function sleepOn(agent: Agent, { code, detail, until }: Waiting, situation: Situation): Action {
  const { now } = situation;
  const deadline = noteWait(agent, code, detail, situation);
  // A screen that has just changed is about to change again; one that has stood for long is polled slowly.
  const watchesScreen = code === "typing" || WAITS[code].alert === "obstacle";
  const waitedMs = now - (agent.wait?.since ?? now);
  const pollMs = watchesScreen ? Math.min(POLL_MAX_MS, Math.max(POLL_MIN_MS, waitedMs / 4)) : POLL_MAX_MS;
  if (code === "measuring-only" || code === "no-pane" || code === "unplaced") return { kind: "sleep", ms: null };
  return { kind: "sleep", ms: Math.max(0, Math.min(pollMs, (until ?? Infinity) - now, (deadline ?? Infinity) - now)) };
}
