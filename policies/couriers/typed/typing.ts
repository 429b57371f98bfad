import type { Look } from "../../cycle/events.ts";
import { type Agent, resumingOf } from "../../cycle/state.ts";
import { type Waiting, wait } from "../../cycle/waits.ts";
import type { Keys, Purpose, Typing } from "../../model/keys.ts";
import { holdsOnly, type Verdict } from "../../screens/verdict.ts";
import { amendTyping } from "../../session/keys.ts";
import { draftOn, HOST_GATES, obstacleOn, riskOn } from "./gates.ts";

const ENTER_RESENDS_MAX = 5;
export const TRIES_MAX = 3;
const ENTER_RESEND_MS = 1500;
/** How long acknowledged keys get to show an effect. */
export const PROOF_MS = 10_000;
/** How long a write that was never acknowledged is assumed to be on its way. */
export const IN_DOUBT_MS = 30_000;
/** An older read says too little about the screen now. */
const READ_AGE_MAX_MS = 1000;

export interface Submission {
  type: "submit";
  purpose: Purpose;
  text: string;
}

export type Move = Waiting | { type: "confirm" } | { type: "paste" | "enter"; intent: Typing };

/** How a text gets submitted by typing: paste, read back, Enter only on our own text, then wait for proof. */
export function nextMove(agent: Agent, wanted: Submission, look: Look, now: number, lastOutageAt: number): Move {
  const { confirmation } = look;
  const first = moveOn(agent, wanted, look.screen, now, lastOutageAt);
  if (first.type === "wait") return first;
  if (!confirmation) return { type: "confirm" };

  const second = moveOn(agent, wanted, confirmation.screen, now, lastOutageAt);
  if (second.type === "wait") return second;
  if (second.type !== first.type) return wait("typing");
  const closed = HOST_GATES.map((gate) => gate.closedOn(confirmation, agent)).find(Boolean);
  if (closed) return closed;
  if (now - confirmation.startedAt > READ_AGE_MAX_MS) return wait("host-trouble", "it answers too slowly");
  return second;
}

/** May mark the typing as halted. */
function moveOn(agent: Agent, wanted: Submission, screen: Verdict, now: number, lastOutageAt: number): Move {
  const { typing } = agent.keys;
  const obstacle = obstacleOn(screen);
  if (obstacle) return (obstacle.code === "working" && leadsToReset(wanted.purpose) && riskOn(screen)) || obstacle;
  const draft = screen.draft ?? "";
  if (!typing) {
    const inDoubt = mayStillArrive(agent, now, lastOutageAt) ? wait("write-in-doubt") : null;
    return draftOn(screen, agent) ?? inDoubt ?? paste(wanted, screen, 1, now);
  }

  // A reset that was submitted during a turn is queued, so its time runs from that turn's end.
  const since = latestUpTo(now, typing.lastWriteAt, agent.turn.at, lastOutageAt, agent.keys.stalledAt);
  // It is also queued, with nothing on screen, behind start hooks that still run.
  const mayBeQueued = typing.purpose === "clear" && agent.session.opening !== null;
  // A paste that has never shown may lie unread in the terminal, and a second would join it there.
  const mayBeUnread = typing.enters === 0;
  const settledAt = since + (typing.acknowledged && !mayBeQueued && !mayBeUnread ? PROOF_MS : IN_DOUBT_MS);
  const pending = wait(typing.acknowledged ? "typing" : "write-in-doubt", typing.purpose);
  if (draft === "") {
    if (typing.halted === "keys-mixed" && typing.enters === 0 && typing.acknowledged)
      return paste(wanted, screen, typing.tries, now);
    if (now < settledAt) return pending;
    if (typing.purpose !== wanted.purpose) return paste(wanted, screen, 1, now);
    // It has left the box, so it was taken. Esc can end that turn before anything has told of it.
    const mayBeCalledOff = typing.purpose === "go-on" && typing.enters > 0;
    if (typing.tries < TRIES_MAX && !mayBeCalledOff) return paste(wanted, screen, typing.tries + 1, now);
    return halt(agent.keys, typing, "no-effect");
  }

  if (typing.halted) return halt(agent.keys, typing, typing.halted);
  if (!holdsOnly(draft, typing.text)) {
    // After an Enter, text that is not ours is a new draft. Before one, a part of ours may be a paste half drawn.
    const shown = draft.replace(/\s/g, "");
    const ours = typing.text.replace(/\s/g, "");
    if (typing.enters > 0 && !shown.includes(ours)) return wait("draft");
    const halfDrawn = shown !== "" && shown !== ours && ours.startsWith(shown);
    return halfDrawn && now < settledAt ? pending : halt(agent.keys, typing, "keys-mixed");
  }

  // An ask that was overtaken is harmless to submit, and would otherwise block the box.
  if (typing.purpose !== wanted.purpose && typing.purpose !== "ask") return wait("draft", `our own "${typing.text}"`);
  if (typing.enters > 0 && now < (typing.acknowledged ? since + ENTER_RESEND_MS : settledAt)) return pending;
  if (typing.enters > ENTER_RESENDS_MAX) return halt(agent.keys, typing, "enter-ignored");
  const intent = { ...typing, enters: typing.enters + 1, lastWriteAt: now, acknowledged: false };
  return (typing.purpose === "clear" && riskOn(screen)) || { type: "enter", intent };
}

/** Whether a person's key could still land between our own. A reset and its resume prompt count as one. */
export function isMidTyping(agent: Agent): boolean {
  const { wait } = agent;
  const goesOn = wait?.code === "typing" || wait?.code === "working" || wait?.code === "write-in-doubt";
  return goesOn && (agent.keys.typing !== null || resumingOf(agent)?.acceptedAt === null);
}

export function mayStillArrive({ keys: { unconfirmedSentAt } }: Agent, now: number, lastOutageAt: number): boolean {
  return unconfirmedSentAt !== null && now < latestUpTo(now, unconfirmedSentAt, lastOutageAt) + IN_DOUBT_MS;
}

/** After the clock is set back, a time ahead of it would hold a step for as long. */
function latestUpTo(now: number, ...times: number[]): number {
  return Math.max(...times.filter((time) => time <= now));
}

function paste({ purpose, text }: Submission, screen: Verdict, tries: number, now: number): Move {
  const intent = { purpose, text, tries, enters: 0, lastWriteAt: now, acknowledged: false, halted: null };
  return (leadsToReset(purpose) && riskOn(screen)) || { type: "paste", intent };
}

function halt(keys: Keys, typing: Typing, why: NonNullable<Typing["halted"]>): Waiting {
  amendTyping(keys, { halted: why });
  return wait(why, `${typing.purpose} step, "${typing.text}"`);
}

function leadsToReset(purpose: Purpose): boolean {
  return purpose === "ask" || purpose === "clear";
}
