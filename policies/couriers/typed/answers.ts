import type { Situation } from "../../cycle/courier.ts";
import type { EventOf } from "../../cycle/events.ts";
import { firstClosed } from "../../cycle/gates.ts";
import { acceptResume, advanceFromFacts, closeAsk, makeFresh, makeStale } from "../../cycle/moves.ts";
import { raise } from "../../cycle/notices.ts";
import { isScheduled } from "../../cycle/on-report.ts";
import { finishResume } from "../../cycle/reset.ts";
import { type Agent, memoOf, resumingOf } from "../../cycle/state.ts";
import { noteProgress, noteWait } from "../../cycle/waits.ts";
import { coversAll } from "../../handoff/memo.ts";
import { MEMO_SIZE_MAX } from "../../handoff/parts.ts";
import { PROMPTS } from "../../handoff/prompts.ts";
import type { HookAnswer, ReportOf } from "../../model/reports.ts";
import { endTyping, noteArrival, setTyping } from "../../session/keys.ts";
import { correctTurn } from "../../session/turn.ts";
import { announce, asksAtStop, asksMidTurn, makeAsk, makeReminder, mayStopWork } from "./asks.ts";
import { isTurnEndless } from "./gates.ts";
import { ASKS_MAX, hasUntypableGoal, type ResumeState, typedStateOf } from "./state.ts";

/** A prompt reported within a hook's timeout of our key may have raced with it; a later one shows that our key was lost. */
const RACE_MS = 22_000;

/** What a hook says to the agent while this courier is in charge. */
export function answerTo(agent: Agent, event: EventOf<"hook">, situation: Situation): HookAnswer {
  const { report } = event;
  const state = typedStateOf(agent);
  const isWork = report.type === "tools" || report.type === "stop";
  // The turn that gave this memo ended unrecorded, so any further work is a later turn's.
  if (state.saving && !event.savedMemo && isWork) makeStale(agent, null);
  if (report.type !== "start" && report.type !== "end") state.saving = false;
  advanceFromFacts(agent, situation);

  if (report.type === "prompt") return onPrompt(agent, report, situation);
  if (report.type === "failure") onFailure(agent, situation);
  if (!isWork || situation.rivals.length > 0) return {};
  // This turn may never fall silent, so the alert cannot be left to a pass.
  const closed = hasUntypableGoal(agent) ? firstClosed(agent, situation) : null;
  if (closed?.code === "at-risk") noteWait(agent, closed.code, closed.detail, situation);
  else if (isTurnEndless(agent)) noteWait(agent, "endless-turn", "", situation);
  if (report.type === "stop") return onStop(agent, event, situation);
  return asksMidTurn(agent, situation) ? { context: makeAsk(agent, situation, "mid-turn") } : {};
}

function onPrompt(agent: Agent, report: ReportOf<"prompt">, situation: Situation): HookAnswer {
  const { now, settings } = situation;
  const { keys } = agent;
  const { typing } = keys;
  const resuming = resumingOf(agent);
  const prompts = PROMPTS[settings.language];
  const text = report.text.trim();
  const ours = typing?.text === text ? typing.purpose : null;
  const isAsk = ours === "ask" || text === prompts.typedAsk;
  if (ours) {
    noteArrival(keys);
    endTyping(keys);
  }

  if (ours === "resume" && resuming) {
    acceptResume(agent, now);
    const memoPath = resuming.rotation.memoPath ?? "";
    const unsaid = text === prompts.shortResume ? [settings.resumePrompt ?? prompts.resume] : [];
    if ((resuming.courier as ResumeState).goalCommand === undefined)
      return { context: [...unsaid, prompts.pointer(memoPath)].join("\n") };
    return { context: [settings.resumePrompt ?? [], prompts.goalResume(memoPath)].flat().join("\n") };
  }
  if (!isAsk) typedStateOf(agent).memosInTurn = 0;
  if (!report.automatic && !isScheduled(agent, text) && !isAsk) {
    typedStateOf(agent).question = undefined;
    finishResume(agent, resuming?.acceptedAt ? "resumed" : "taken-over", now);
    typedStateOf(agent).unattended = false;
    noteProgress(agent);
    if (typing?.acknowledged && now - typing.lastWriteAt > RACE_MS) setTyping(keys, null);
  }
  if (situation.rivals.length > 0) return {};
  return { context: isAsk ? makeAsk(agent, situation, "typed") : makeReminder(agent, situation) };
}

function onStop(agent: Agent, { savedMemo, question }: EventOf<"hook">, situation: Situation): HookAnswer {
  const { now, settings } = situation;
  const state = typedStateOf(agent);
  const memo = memoOf(agent);
  const goOn = (context: string): HookAnswer => {
    const { unanswered, shortening } = typedStateOf(agent);
    correctTurn(agent, "running");
    return { context, notice: unanswered <= 1 && !shortening ? announce(agent, situation) : undefined };
  };
  if (savedMemo && "error" in savedMemo) {
    state.unanswered = ASKS_MAX;
    closeAsk(agent, situation);
    raise(agent, "no-memo", `the memo could not be saved: ${savedMemo.error}`, now);
    const notice = `herd-resume: the memo could not be saved (${savedMemo.error}), so nothing is cleared.`;
    if (!state.unattended) return { notice };
    // We told it to stop, and no resume prompt will come.
    state.unattended = false;
    return { ...goOn(PROMPTS[settings.language].calledOff), notice };
  }
  if (savedMemo) makeFresh(agent);
  if (savedMemo && savedMemo.size > MEMO_SIZE_MAX && !state.shortening) {
    state.shortening = true;
    return goOn(PROMPTS[settings.language].shorten(savedMemo.size, MEMO_SIZE_MAX));
  }
  if (asksAtStop(agent, situation)) return goOn(makeAsk(agent, situation, "stop"));

  const answered = agent.cycle.phase === "asked" && coversAll(memo);
  state.shortening = false;
  if (answered) Object.assign(state, { unanswered: 0, memosInTurn: state.memosInTurn + 1 });
  closeAsk(agent, situation);
  if (!answered) return {};
  if (memo.next === "wait") typedStateOf(agent).question = question ?? "";
  // A goal would keep the turn going and make the memo stale. It is set again after the clear.
  const endsTurn = Boolean(agent.work.goal?.open?.command) && memo.next !== "wait" && mayStopWork(agent, situation);
  if (endsTurn) typedStateOf(agent).unattended = true;
  return { notice: announce(agent, situation), endsTurn };
}

/** A failed ask is not the agent's refusal, so the next good turn asks again. */
function onFailure(agent: Agent, situation: Situation): void {
  if (agent.cycle.phase !== "asked") return;
  Object.assign(typedStateOf(agent), { askedAtTokens: null, unanswered: 0, shortening: false });
  closeAsk(agent, situation);
}
