// Starts or stops the work of an agent whose process runs. A way with no keys comes first.

import type { Courier, Situation } from "../cycle/courier.ts";
import type { Action, Effect, Observation } from "../cycle/events.ts";
import { advanceFromFacts, giveUp } from "../cycle/moves.ts";
import { raiseTextLeft } from "../cycle/notices.ts";
import { type Agent, attemptOf, resumingOf } from "../cycle/state.ts";
import { describeWait, endWait } from "../cycle/waits.ts";
import { isStopped, type Stoppage } from "../model/attention.ts";
import { hasAllOf } from "../model/launch.ts";
import { needsNoKeys, typesKeys } from "../model/methods.ts";
import type { ModReport, WorkOrders } from "../model/mod-protocol.ts";
import { endTyping } from "../session/keys.ts";
import { commandOf, goOnText, mayRecover, prospectOf } from "./recovery.ts";
import { beginErrand, isAtWork, stoppageOf, takeNews } from "./stoppage.ts";

const LOOK_MS = 500;
/** How long a mod has to fetch an errand, and how long the agent has to act on one. */
const FETCH_MS = 20_000;
export const EFFECT_MS = 90_000;
/** A rotation's keys have arrived by then, if ever. */
const KEYS_MS = 30_000;
/** Two presses of Esc in quick succession open a menu. */
const STOP_AGAIN_MS = 3000;
const READ_AGE_MAX_MS = 1000;

/** What a pass does, with whatever goes before it. Null where there is nothing to do. */
export type Step = [...Effect[], Action] | null;

const soon = (ms = LOOK_MS): [Action] => [{ type: "sleep", ms }];

/** The answer to a report of the mod. */
export function workOrdersFor(agent: Agent, { loadId }: ModReport, situation: Situation): WorkOrders {
  const stoppage = stoppageOf(agent);
  const seesToLimits = mayRecover("api-error", situation);
  if (stoppage && isStopped(agent)) return { errand: { type: "stop", isGentle: stoppage.cause === "budget" } };
  if (stoppage?.errand?.way !== "mod" || prospectOf(agent, situation).by !== "us") return { seesToLimits };
  // The prompt may be in the agent's queue, of which a mod that was loaded again knows nothing.
  if (stoppage.errand.isGiven && stoppage.errand.givenTo !== loadId) return { seesToLimits };
  Object.assign(stoppage.errand, { isGiven: true, givenTo: loadId });
  return { seesToLimits, errand: { type: "prompt", id: stoppage.errand.id, text: goOnText(stoppage, situation) } };
}

export function nextStep(agent: Agent, observation: Observation, situation: Situation): Step {
  const stoppage = stoppageOf(agent);
  if (!stoppage) return null;
  if (isStopped(agent)) return stopStep(agent, stoppage, observation, situation);
  const prospect = prospectOf(agent, situation);
  if (prospect.by === "nobody") return null;
  const waitMs = prospect.at - situation.now;
  // An agent that waits by itself can be called off, and its files say so.
  if (prospect.by === "itself" || waitMs > 0) return soon(Math.max(LOOK_MS, Math.min(waitMs, 10_000)));
  return startStep(agent, stoppage, observation, situation);
}

/** A prompt that we have pasted is not sent once the work has gone on otherwise, or a hold has come. */
export function dropUnwantedText(agent: Agent, situation: Situation): void {
  const { typing } = agent.keys;
  if (typing?.purpose !== "go-on") return;
  if (stoppageOf(agent)?.errand?.way === "keys" && prospectOf(agent, situation).by === "us") return;
  if (typing.enters === 0)
    raiseTextLeft(agent, typing.text, `"${typing.text}" may be left in its box. Delete that text`, situation.now);
  endTyping(agent.keys);
  endWait(agent);
}

function courierFor(agent: Agent, { failedWays }: Stoppage, { couriers, settings }: Situation): Courier | undefined {
  const mayType = agent.pane !== null && (settings.method === "auto" || typesKeys(settings.method));
  const isOpen = { mod: agent.mod?.fault === null, server: true, keys: mayType, program: false };
  return couriers.find(({ way }) => isOpen[way] && !failedWays.includes(way));
}

function startStep(agent: Agent, stoppage: Stoppage, observation: Observation, situation: Situation): Step {
  const { now } = situation;
  const { errand } = stoppage;
  const courier = courierFor(agent, stoppage, situation);
  const fail = (reason: string): null => {
    takeNews(agent, { stage: "failed", reason }, now);
    return null;
  };
  if (agent.standstill?.code === "blocked" || observation.isStalled) return soon(2000);
  if (errand?.way === "keys") return typeStep(agent, stoppage, observation, situation);
  if (errand) {
    const waitedMs = now - Math.max(errand.at, observation.lastOutageAt);
    if (errand.isGiven && waitedMs >= EFFECT_MS) return fail("it was told to go on, and has not");
    if (!errand.isGiven && waitedMs >= FETCH_MS)
      takeNews(agent, { stage: "refused", reason: "our mod does not answer" }, now);
    return soon();
  }
  // A rotation that is under way comes first, so that the next request is a small one.
  const isRotating = agent.cycle.phase === "clearing" || agent.wait?.code === "next-gap";
  const isTyping = now - (agent.keys.typing?.lastWriteAt ?? 0) < KEYS_MS || resumingOf(agent)?.acceptedAt === null;
  if (isTyping || (isRotating && now - stoppage.since < EFFECT_MS) || agent.turn.state === "running") return soon();

  const wanted = stoppage.exit && commandOf(stoppage);
  const { launch } = agent.attention ?? {};
  if (wanted && !("obstacle" in wanted)) {
    if (!launch) return soon();
    if (!hasAllOf(wanted, launch)) return replaceStep(agent, observation, situation);
  }
  if (!courier) return fail(stoppage.obstacle ?? "there is no way to give it a prompt");
  if (now < observation.nextStartAt) return soon(observation.nextStartAt - now);
  beginErrand(agent, courier.way, now);
  if (courier.way !== "server") return [...(courier.way === "mod" ? [{ type: "summon" } as const] : []), ...soon(10)];
  return [{ type: "tell-server", errand: { type: "prompt", id: `${now}`, text: goOnText(stoppage, situation) } }];
}

function typeStep(agent: Agent, stoppage: Stoppage, observation: Observation, situation: Situation): Step {
  const courier = situation.couriers.find(({ typePrompt }) => typePrompt);
  if (needsNoKeys(attemptOf(agent)?.courier.method) && attemptOf(agent)?.askedAt !== null) {
    if (agent.cycle.phase === "clearing") return soon();
    giveUp(agent, situation);
  }
  const move = courier?.typePrompt?.(agent, goOnText(stoppage, situation), observation, situation);
  // With our text in the box, the cycle is that courier's too.
  advanceFromFacts(agent, situation);
  if (move?.type !== "wait") return move ? [move] : null;
  const isBrief = move.code === "typing";
  if (agent.keys.typing?.halted)
    takeNews(agent, { stage: "failed", reason: describeWait({ ...move, detail: "" }) }, situation.now);
  else stoppage.obstacle = isBrief ? null : describeWait(move);
  return soon(isBrief ? 50 : 2000);
}

/** Its host has opened the session again with a bare command. It is ended, and then started as it had been. */
function replaceStep(agent: Agent, { look, evidence }: Observation, { now }: Situation): Step {
  if (!look) return [{ type: "read" }];
  if ("screen" in look && look.screen.safe && !evidence.busy) {
    if (!look.confirmation) return [{ type: "confirm" }];
    if (look.confirmation.screen.safe) return [{ type: "end-process" }];
  }
  takeNews(
    agent,
    { stage: "waiting", reason: "it is back without its flags, and its box is not seen to be empty" },
    now,
  );
  return soon(2000);
}

/** A stop is a state: a turn that the agent starts by itself is stopped too. */
function stopStep(agent: Agent, stoppage: Stoppage, observation: Observation, situation: Situation): Step {
  const { now } = situation;
  const { look, evidence, activity } = observation;
  const way = courierFor(agent, stoppage, situation)?.way;
  const isGentle = stoppage.cause === "budget" && !activity?.isAtBarrier;
  if (!isAtWork(agent) && !(way === "server" && evidence.busy)) return null;
  if (evidence.busy === false) return soon();
  if (way === "server") return [{ type: "tell-server", errand: { type: "stop", isGentle } }];
  if (!way || (way === "keys" && agent.turn.state !== "running")) {
    stoppage.obstacle = "there is no way to interrupt it";
    return null;
  }
  if (now - (stoppage.errand?.at ?? 0) < STOP_AGAIN_MS) return soon();
  if (way === "keys") {
    if (isGentle && activity?.openCall) return soon(100);
    if (!look) return [{ type: "read" }];
    // At a dialog, Esc would answer it.
    if (!("screen" in look) || look.screen.state !== "working" || evidence.waitingFor !== null) return soon();
    const { confirmation: seen } = look;
    if (!seen) return [{ type: "confirm" }];
    const isSafe = seen.screen.state === "working" && seen.pane.foregroundPids.includes(agent.process.pid);
    if (!isSafe || seen.pane.blocked || now - seen.startedAt > READ_AGE_MAX_MS) return soon();
  }
  stoppage.errand = { id: `${now}`, way, at: now, isGiven: true };
  return way === "keys" ? [{ type: "escape" }] : [{ type: "summon" }, ...soon()];
}
