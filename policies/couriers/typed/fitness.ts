// Work is told to stop only once a look at the pane has shown that every later step can be done there.

import type { Situation } from "../../cycle/courier.ts";
import type { Action, Observation } from "../../cycle/events.ts";
import type { Agent } from "../../cycle/state.ts";
import { attemptOf } from "../../cycle/state.ts";
import type { Waiting } from "../../cycle/waits.ts";
import { wait } from "../../cycle/waits.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import { fitsIn } from "../../screens/verdict.ts";
import { seePane } from "../../session/process.ts";
import { typingHold } from "./state.ts";

const LOOK_AGAIN_MS = 30_000;
const LOOK_AT_FAULT_MS = 2000;
const PROOF_AGE_MAX_MS = 120_000;

/** The read that is needed to keep the proof fresh, if any. */
export function proofStep(agent: Agent, { look }: Observation, situation: Situation): Action | null {
  const { pane, turn, cycle, keys } = agent;
  const isDue = attemptOf(agent) !== null;
  const mayBeNeeded = cycle.phase !== "resuming" && (turn.state === "running" || isDue) && keys.typing === null;
  const ageMax = isDue && pane?.fitness?.fault ? LOOK_AT_FAULT_MS : LOOK_AGAIN_MS;
  const isFresh = situation.now - (pane?.fitness?.at ?? -Infinity) < ageMax;
  if (!mayBeNeeded || isFresh || typingHold(agent, situation) || situation.rivals.length > 0) return null;
  if (look === null) return { type: "read" };
  return "error" in look || look.confirmation ? null : { type: "confirm" };
}

export function takeFitness(agent: Agent, { look, resetCommand }: Observation, { now, settings }: Situation): void {
  const { pane } = agent;
  const seen = look && "screen" in look ? look.confirmation : null;
  if (!pane || !seen || agent.cycle.phase === "resuming") return;
  const { state, room } = seen.screen;
  const isInForeground = seen.pane.foregroundPids.includes(agent.process.pid);
  // A dialog hides the box, and says nothing against it.
  if (state === "blocked" && pane.fitness && isInForeground) {
    seePane(agent, { isInForeground, fitness: { ...pane.fitness, at: now } });
    return;
  }
  const { shortResume, typedAsk } = PROMPTS[settings.language];
  const texts = [resetCommand, typedAsk, agent.work.goal?.open?.command ?? shortResume];
  const isBox = state === "idle" || state === "working";
  const boxFault = isBox ? (texts.every((text) => fitsIn(text, room)) ? null : "too-small") : "unknown-screen";
  const fault = isInForeground ? boxFault : "other-process";
  seePane(agent, { isInForeground, fitness: { at: now, fault, room: room ?? pane.fitness?.room } });
}

export function isProvedFit(agent: Agent, now: number): boolean {
  const fitness = agent.pane?.fitness;
  return fitness?.fault === null && now - fitness.at < PROOF_AGE_MAX_MS && agent.input.obstacle === null;
}

/** What will not pass by itself. */
export function lastingUnfitness({ input, pane }: Agent): string | null {
  return input.obstacle ?? (pane?.fitness?.fault === "too-small" ? "the pane is too small to show what we type" : null);
}

/** Between turns, the gates on the screen itself tell of the faults that can pass. */
export function unfitness(agent: Agent): Waiting | null {
  const lasting = lastingUnfitness(agent);
  const fault = agent.pane?.fitness?.fault;
  if (lasting) return wait("cannot-type", lasting);
  const keepsAskBack = agent.turn.state === "running" && agent.cycle.phase === "due" && !agent.standstill;
  return keepsAskBack && fault && fault !== "too-small" ? wait(fault) : null;
}
