import { type Agent, copyOf, type MemoFile } from "./agent.ts";
import { ASKS_MAX, announce, asksAtStop, asksMidTurn, makeAsk, makeReminder } from "./asks.ts";
import type { AgentEvent, HookAnswer, Measurement } from "./events.ts";
import { MEMO_SIZE_MAX } from "./injection.ts";
import { makeStale, takeMemoFile } from "./memo.ts";
import { finishResume, raise } from "./notices.ts";
import { PROMPTS } from "./prompts.ts";
import { applyReset, beginContext, isOurClear } from "./reset.ts";
import type { Situation } from "./settings.ts";
import { takeMeasurement } from "./threshold.ts";

/** What a hook found on disk, beside the event itself. */
export interface HookFacts {
  situation: Situation;
  measurement: Measurement | null;
  /** Whether the measurement includes the latest response. */
  settled: boolean;
  memoFile: MemoFile | null;
  /** What became of a memo in this Stop's reply. */
  replyMemo: { size: number } | { error: string } | null;
}

type Event<Type> = Extract<AgentEvent, { type: Type }>;

/** A prompt reported within a hook's timeout of our key may have raced with it; a later one shows that our key was lost. */
const RACE_MS = 22_000;

/** Decides what one hook call records and answers. */
export function onEvent(before: Agent, event: AgentEvent, facts: HookFacts): { agent: Agent; answer: HookAnswer } {
  const agent = copyOf(before);
  const { situation } = facts;
  takeMemoFile(agent, facts.memoFile);
  // The turn that gave this memo ended unrecorded, so any further work is a later turn's.
  if (agent.ask.saving && !facts.replyMemo && (event.type === "tools" || event.type === "stop")) makeStale(agent, null);
  if (event.type !== "start" && event.type !== "end") agent.ask.saving = false;
  followSession(agent, event, situation);
  takeMeasurement(agent, facts.measurement);
  if (situation.problems.length > 0) raise(agent, "bad-setting", situation.problems.join(" "), situation.now);

  const answer = respond(agent, event, facts);
  if (
    event.type === "start" &&
    event.source === "startup" &&
    before.session.opening === null &&
    situation.problems.length > 0
  ) {
    answer.notice = `herd-resume: ${situation.problems.join(" ")}`;
  }
  return { agent, answer };
}

/** Whether a memo in this reply counts: only after an ask, and in the session that was asked. */
export function acceptsMemo(agent: Agent, event: AgentEvent): boolean {
  return agent.ask.open && agent.session.id === event.sessionId;
}

function followSession(agent: Agent, event: AgentEvent, situation: Situation): void {
  const { session } = agent;
  const changed = session.id !== null && session.id !== event.sessionId;
  if (event.type === "end") return;
  agent.life = "running";
  if (event.type === "start") {
    if (session.opening !== event.opening) startSession(agent, event, changed, situation);
  } else if (changed && event.switchesSilently && !isOurClear(agent)) {
    startSession(agent, { ...event, type: "start", source: "resume", opening: "" }, changed, situation);
  } else if (changed) {
    // The hook for the start of this session failed, so this event does its work.
    applyReset(agent, "clear", event, situation);
  }
  agent.session.id = event.sessionId;
  agent.session.transcriptPath = event.transcriptPath ?? agent.session.transcriptPath;
  agent.session.opening = event.type === "start" ? event.opening : null;
}

function startSession(agent: Agent, event: Event<"start">, changed: boolean, situation: Situation): void {
  const { now } = situation;
  // The supervisor may have seen a clear before its hook ran.
  const alreadyReset = !changed && agent.resetAt > 0 && agent.activityAt <= agent.resetAt;
  if (event.source === "compact") applyReset(agent, "compact", event, situation);
  else if (event.source === "clear") {
    if (!alreadyReset) applyReset(agent, "clear", event, situation);
  } else if (changed || agent.session.id === null || agent.session.cleared) {
    const leftBehind = agent.session.id === null ? agent.memo : null;
    finishResume(agent, "taken-over", now);
    beginContext(agent, event.source === "startup" ? "fresh" : "joined", event, now);
    // A memo from before this process started can be injected by a person's clear, but never permits ours.
    agent.memo = leftBehind && { ...leftBehind, stale: true };
    agent.delivery = null;
    agent.answerPath = null;
    agent.turn = { state: "ended", at: now, error: null };
  }
}

function respond(agent: Agent, event: AgentEvent, facts: HookFacts): HookAnswer {
  const { situation } = facts;
  switch (event.type) {
    case "start":
      return {};
    case "prompt":
      return onPrompt(agent, event, situation);
    case "tools":
      return onTools(agent, facts);
    case "stop":
      return onStop(agent, event, facts);
    case "failure":
      onFailure(agent, event, situation);
      return {};
    case "end":
      if (event.sessionId !== agent.session.id) return {};
      if (event.cleared) agent.session.cleared = true;
      else agent.life = "exited";
      return {};
  }
}

function onPrompt(agent: Agent, event: Event<"prompt">, situation: Situation): HookAnswer {
  const { now, settings } = situation;
  const { typing, resume } = agent;
  const prompts = PROMPTS[settings.language];
  const text = event.text.trim();
  const ours = typing?.text === text ? typing.purpose : null;
  const isAsk = ours === "ask" || text === prompts.typedAsk;
  noteActivity(agent, now);
  makeStale(agent, isAsk ? null : text);
  if (ours) agent.typing = null;

  if (ours === "resume" && resume) {
    resume.acceptedAt = now;
    return { context: prompts.pointer(resume.rotation.memoPath) };
  }
  if (!event.automatic && !isAsk) {
    finishResume(agent, resume?.acceptedAt ? "resumed" : "taken-over", now);
    agent.ask.unattended = false;
    agent.obstructedSince = null;
    if (typing?.acknowledged && now - typing.lastWriteAt > RACE_MS) agent.typing = null;
  }
  if (situation.rivals.length > 0) return {};
  return { context: isAsk ? makeAsk(agent, situation, "typed") : makeReminder(agent, situation) };
}

function onTools(agent: Agent, { situation, memoFile }: HookFacts): HookAnswer {
  // The tool call that writes a memo file does not make it stale.
  const justWritten = memoFile !== null && agent.turn.state === "running" && memoFile.savedAt > agent.turn.at;
  noteActivity(agent, situation.now);
  if (!justWritten) makeStale(agent, null);
  // The first tool hook can run before the new context's size is on disk, and the history wants that size.
  if (agent.context.baseline !== null) noteResponse(agent, situation.now);
  if (situation.rivals.length > 0 || !asksMidTurn(agent, situation)) return {};
  return { context: makeAsk(agent, situation, "mid-turn") };
}

function onStop(agent: Agent, event: Event<"stop">, { situation, replyMemo, settled }: HookFacts): HookAnswer {
  const { now, settings } = situation;
  const { ask } = agent;
  // The end of a turn whose start was never reported: something came after the memo.
  if (
    agent.turn.state !== "running" &&
    !event.continued &&
    agent.activityAt > 0 &&
    (agent.memo?.savedAt ?? 0) <= agent.turn.at
  ) {
    makeStale(agent, null);
  }
  noteResponse(agent, now);
  agent.turn = { state: "ended", at: now, error: null };
  agent.activityAt = Math.max(agent.activityAt, agent.resetAt + 1);
  agent.context.settled = settled;
  agent.tasks = event.tasks;
  if (situation.rivals.length > 0) return {};

  const goOn = (context: string): HookAnswer => {
    agent.turn.state = "running";
    return { context, notice: ask.unanswered <= 1 && !ask.shortening ? announce(agent, situation) : undefined };
  };
  if (replyMemo && "error" in replyMemo) {
    Object.assign(ask, { open: false, unanswered: ASKS_MAX });
    raise(agent, "no-memo", `the memo could not be saved: ${replyMemo.error}`, now);
    return { notice: `herd-resume: the memo could not be saved (${replyMemo.error}), so nothing is cleared.` };
  }
  if (replyMemo && agent.memo) agent.memo.stale = false;
  if (replyMemo && replyMemo.size > MEMO_SIZE_MAX && !ask.shortening) {
    ask.shortening = true;
    return goOn(PROMPTS[settings.language].shorten(replyMemo.size, MEMO_SIZE_MAX));
  }
  if (asksAtStop(agent, situation)) return goOn(makeAsk(agent, situation, "stop"));

  const answered = ask.open && agent.memo?.stale === false;
  Object.assign(ask, { open: false, shortening: false });
  if (!answered) return {};
  ask.unanswered = 0;
  finishResume(agent, "taken-over", now);
  return { notice: announce(agent, situation) };
}

function onFailure(agent: Agent, event: Event<"failure">, { now }: Situation): void {
  if (agent.resume?.acceptedAt) {
    finishResume(agent, "failed", now);
    raise(
      agent,
      "resume-failed",
      `the resume prompt ended in an API error (${event.error}). The memo is in the context; send any prompt to go on`,
      now,
    );
  }
  // A failed ask is not the agent's refusal, so the next good turn asks again.
  if (agent.ask.open) Object.assign(agent.ask, { open: false, tokens: null, unanswered: 0, shortening: false });
  agent.turn = { state: "failed", at: now, error: event.error };
}

function noteActivity(agent: Agent, now: number): void {
  agent.activityAt = Math.max(now, agent.resetAt + 1);
  agent.turn = { state: "running", at: now, error: null };
}

/** A response after the accepted resume prompt completes the rotation. */
function noteResponse(agent: Agent, now: number): void {
  if (agent.resume?.acceptedAt) finishResume(agent, "resumed", now);
}
