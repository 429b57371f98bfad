import type { PaneDetails } from "../../pane-io/host.ts";
import { holdsOnly, type Verdict } from "../screens/verdict.ts";
import type { Agent, Typing } from "./agent.ts";
import { type Submission, type Waiting, wait } from "./plan.ts";

export const ENTER_RESENDS_MAX = 5;
export const TRIES_MAX = 3;
const ENTER_RESEND_MS = 1500;
/** How long acknowledged keys get to show an effect. */
const PROOF_MS = 10_000;
/** How long a write that was never acknowledged is assumed to be on its way. */
export const IN_DOUBT_MS = 30_000;
/** An older read says too little about the screen now. */
const READ_AGE_MAX_MS = 1000;

/** What the supervisor has seen of the pane in this pass. */
export interface Look {
  screen: Verdict;
  /** A second read, made after the host was asked about the pane. No key is sent without it. */
  confirmation: { pane: PaneDetails; screen: Verdict; startedAt: number } | null;
}

export type Move = Waiting | { kind: "confirm" } | { kind: "paste" | "enter"; intent: Typing };

/**
 * How a text gets submitted by typing: paste, read back, Enter only on our own text, then wait for proof.
 * `calmSince` is the last time that the host or this machine was out of action, which no deadline counts.
 */
export function nextMove(agent: Agent, wanted: Submission, look: Look, now: number, calmSince: number): Move {
  const { confirmation } = look;
  const first = moveOn(agent, wanted, look.screen, now, calmSince);
  if (first.kind === "wait") return first;
  if (!confirmation) return { kind: "confirm" };

  const second = moveOn(agent, wanted, confirmation.screen, now, calmSince);
  if (second.kind === "wait") return second;
  if (second.kind !== first.kind) return wait("typing");
  if (!confirmation.pane.foregroundPids.includes(agent.process.pid)) return wait("other-process");
  if (confirmation.pane.blocked) return wait("blocked", "says the host");
  if (now - confirmation.startedAt > READ_AGE_MAX_MS) return wait("host-trouble", "it answers too slowly");
  return second;
}

/** May mark `agent.typing` as halted. */
function moveOn(agent: Agent, wanted: Submission, screen: Verdict, now: number, calmSince: number): Move {
  const { typing } = agent;
  const obstacle = obstacleOn(screen);
  if (obstacle?.code === "working" && screen.atRisk && !agent.resume) return wait("at-risk", screen.atRisk);
  if (obstacle) return obstacle;
  const draft = screen.draft ?? "";
  if (!typing && draft !== "") return wait("draft");
  if (!typing) return mayStillArrive(agent, now, calmSince) ? wait("write-in-doubt") : paste(wanted, screen, 1, now);

  // A reset that was submitted during a turn is queued, so its time runs from that turn's end.
  const since = latestUpTo(now, typing.lastWriteAt, agent.turn.at, calmSince);
  // It is also queued, with nothing on screen, behind start hooks that still run.
  const mayBeQueued = typing.purpose === "clear" && agent.session.opening !== null;
  const settledAt = since + (typing.acknowledged && !mayBeQueued ? PROOF_MS : IN_DOUBT_MS);
  const pending = wait(typing.acknowledged ? "typing" : "write-in-doubt", typing.purpose);
  if (draft === "") {
    if (typing.halted === "keys-mixed" && typing.enters === 0 && typing.acknowledged)
      return paste(wanted, screen, typing.tries, now);
    if (now < settledAt) return pending;
    if (typing.purpose !== wanted.purpose) return paste(wanted, screen, 1, now);
    if (typing.tries < TRIES_MAX) return paste(wanted, screen, typing.tries + 1, now);
    return halt(typing, "no-effect");
  }

  if (typing.halted) return halt(typing, typing.halted);
  if (!holdsOnly(draft, typing.text)) {
    // After an Enter, text that is not ours is a new draft. Before one, a part of ours may be a paste half drawn.
    const shown = draft.replace(/\s/g, "");
    const ours = typing.text.replace(/\s/g, "");
    if (typing.enters > 0 && !shown.includes(ours)) return wait("draft");
    const halfDrawn = shown !== "" && shown !== ours && ours.startsWith(shown);
    return halfDrawn && now < settledAt ? pending : halt(typing, "keys-mixed");
  }

  // An ask that was overtaken is harmless to submit, and would otherwise block the box.
  if (typing.purpose !== wanted.purpose && typing.purpose !== "ask") return wait("draft", `our own "${typing.text}"`);
  if (typing.enters > 0 && now < (typing.acknowledged ? since + ENTER_RESEND_MS : settledAt)) return pending;
  if (typing.enters > ENTER_RESENDS_MAX) return halt(typing, "enter-ignored");
  if (screen.atRisk && typing.purpose === "clear") return wait("at-risk", screen.atRisk);
  return { kind: "enter", intent: { ...typing, enters: typing.enters + 1, lastWriteAt: now, acknowledged: false } };
}

/** Whether a person's key could still land between our own. A reset and its resume prompt count as one. */
export function isMidTyping({ typing, resume, wait }: Agent): boolean {
  const goesOn = wait?.code === "typing" || wait?.code === "working" || wait?.code === "write-in-doubt";
  return goesOn && (typing !== null || resume?.acceptedAt === null);
}

export function mayStillArrive({ strayWriteAt }: Agent, now: number, calmSince: number): boolean {
  return strayWriteAt !== null && now < latestUpTo(now, strayWriteAt, calmSince) + IN_DOUBT_MS;
}

/** After the clock is set back, a time ahead of it would hold a step for as long. */
function latestUpTo(now: number, ...times: number[]): number {
  return Math.max(...times.filter((time) => time <= now));
}

export function obstacleOn(screen: Verdict): Waiting | null {
  if (screen.state === "working") return wait("working");
  if (screen.state === "blocked" || screen.state === "trust-prompt") return wait("blocked");
  return screen.state === "idle" && screen.draft !== null ? null : wait("unknown-screen", screen.rule);
}

function paste({ purpose, text }: Submission, screen: Verdict, tries: number, now: number): Move {
  if (screen.atRisk && purpose !== "resume") return wait("at-risk", screen.atRisk);
  return {
    kind: "paste",
    intent: { purpose, text, tries, enters: 0, lastWriteAt: now, acknowledged: false, halted: null },
  };
}

function halt(typing: Typing, why: NonNullable<Typing["halted"]>): Waiting {
  typing.halted = why;
  return wait(why, `${typing.purpose} step, "${typing.text}"`);
}
