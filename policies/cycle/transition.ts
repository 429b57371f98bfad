import { followClock, onThisClock } from "../model/clock.ts";
import { takeMeasurement } from "../session/context.ts";
import { disownPane, seePane, setLife } from "../session/process.ts";
import { takeTitle } from "../session/session.ts";
import { correctTurn } from "../session/turn.ts";
import { dropRequest, requestRotation, setPaused } from "../session/wishes.ts";
import { adopt } from "./adoption.ts";
import type { Situation } from "./courier.ts";
import type { Effect, Event, EventOf } from "./events.ts";
import { advanceFromFacts, makeStale, setMemo, takeMemoFile } from "./moves.ts";
import { notePassedOn, raise } from "./notices.ts";
import { takeEvidence } from "./on-pass.ts";
import { takeReport } from "./on-report.ts";
import { finishResume, isUnknownToPerson, noteDelivered } from "./reset.ts";
import { type Agent, memoOf, resumingOf } from "./state.ts";
import { discountSleep } from "./waits.ts";

export interface Transition {
  agent: Agent;
  effects: Effect[];
}

/** The only writer of an agent's record. It is pure, so a caller that lost a race asks again. */
export function transition(before: Agent, given: Event, situation: Situation): Transition {
  const agent = deepCopy(before);
  followClock(agent, situation.clockOffsetMs, situation.now);
  const isFromAgent = given.type === "hook" || given.type === "mod" || given.type === "pass" || given.type === "glance";
  const wokeAt = agent.clock?.wokeAt ?? 0;
  // The record knows of a sleep from before this supervisor's start.
  const seen = given.type === "pass" && wokeAt > given.lastOutageAt ? { ...given, lastOutageAt: wokeAt } : given;
  const event = agent.clock?.setBack && isFromAgent ? deepCopy(seen) : seen;
  if (event !== seen) onThisClock(agent, event, situation.now);
  if (event.type === "pass" && situation.attendant.needsLook(agent, event, situation.now))
    return { agent, effects: [{ type: "read" }] };
  const effects = takeFacts(agent, event, situation);
  situation.attendant.takeFacts(agent, event, situation);
  for (const courier of situation.couriers) {
    advanceFromFacts(agent, situation);
    effects.push(...courier.onEvent(agent, event, situation));
  }
  advanceFromFacts(agent, situation);
  if (event.type === "exited") setLife(agent, "gone");
  const all = situation.attendant.act(agent, event, situation, effects);
  return { agent, effects: [...all, ...dropUnusedMemo(before, agent)] };
}

/** The memo of an early rotation that came to nothing must not turn up at a later clear. */
function dropUnusedMemo(before: Agent, agent: Agent): Effect[] {
  if (!isUnknownToPerson(before) || agent.cycle.phase !== "watching") return [];
  const memo = memoOf(agent) ?? memoOf(before);
  if (!memo?.isForked || memo.stamp === agent.delivery?.memo?.stamp) return [];
  setMemo(agent, null);
  return [{ type: "archive", memo }];
}

function takeFacts(agent: Agent, event: Event, situation: Situation): Effect[] {
  const { now } = situation;
  switch (event.type) {
    case "hook":
      return takeReport(agent, event, situation);
    case "pass":
      discountSleep(agent);
      takeEvidence(agent, event, situation);
      break;
    case "glance":
      takeMemoFile(agent, event.memoFile);
      takeMeasurement(agent, event.measurement);
      if (event.evidence) takeTitle(agent, event.evidence.title);
      break;
    case "command":
      takeCommand(agent, event.command, now);
      break;
    case "delivered":
      noteDelivered(agent, event);
      break;
    case "passed-on":
      notePassedOn(agent, event.notices);
      break;
    case "pane-seen":
      seePane(agent, event.pane);
      break;
    case "found-elsewhere":
      takeTruePane(agent, event, now);
      break;
    case "enrolled":
      adopt(agent, deepCopy(event), now);
      break;
    case "left":
      setLife(agent, "exited");
      break;
    case "damaged":
      makeStale(agent, null);
      raise(
        agent,
        "state-damaged",
        `a damaged state file was set aside in ${event.folder}. Memos are not affected`,
        now,
      );
      break;
    case "exited":
      // The context was replaced and the work was under way, so the history gets its line.
      if (resumingOf(agent)?.acceptedAt)
        finishResume(agent, agent.turn.state === "failed" ? "failed" : "injected", now);
  }
  return [];
}

/** Keys for the pane that its environment names would go astray, so it is treated as an agent outside any pane. */
function takeTruePane(agent: Agent, { endpoint, id }: EventOf<"found-elsewhere">, now: number): void {
  if (agent.keys.typing) return;
  const named = agent.pane ? `its HERDR_PANE_ID names ${agent.pane.id}` : "it has no HERDR_PANE_ID";
  const text = `it runs in ${id} and our hooks run in it, but ${named}, so nothing is ever typed into it`;
  if (!agent.foundIn) raise(agent, "wrong-pane", `${text}. Start it again from that pane's own shell`, now);
  disownPane(agent, { endpoint, id });
}

/** `rotate` lifts what waits for a person's word, and no gate. */
function takeCommand(agent: Agent, command: Extract<Event, { type: "command" }>["command"], now: number): void {
  // A skip is a file, so its end changes no fact. The couriers still hear of it.
  if (command === "unskip") return;
  if (command === "pause" || command === "unpause") setPaused(agent, command === "pause");
  else if (command === "skip") dropRequest(agent);
  else if (!resumingOf(agent)) requestRotation(agent, now);
  // The context is new already, so all that is left to do is its resume prompt.
  else if (agent.turn.state === "interrupted") correctTurn(agent, "ended");
}

/** Several times faster than `structuredClone`, which matters between a read and its key. */
function deepCopy<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy) as T;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = deepCopy(copy[key]);
  return copy;
}
