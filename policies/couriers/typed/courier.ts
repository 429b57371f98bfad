import { type Courier, courierInCharge, type Reset, type Situation } from "../../cycle/courier.ts";
import type { Effect, Event } from "../../cycle/events.ts";
import { setClearing } from "../../cycle/moves.ts";
import { allowAgain, raise, raiseTextLeft } from "../../cycle/notices.ts";
import { applyReset, type OurReset } from "../../cycle/reset.ts";
import { type Agent, attemptOf, memoOf, resumingOf } from "../../cycle/state.ts";
import { coversAll } from "../../handoff/memo.ts";
import { isOurClear } from "../../model/keys.ts";
import { amendTyping, noteArrival, setTyping } from "../../session/keys.ts";
import { isEarly } from "../../triggers/cause.ts";
import { answerTo } from "./answers.ts";
import { lastingUnfitness } from "./fitness.ts";
import { TYPED_GATES } from "./gates.ts";
import { afterWrite, nextEffects, typePrompt } from "./pass.ts";
import { newTypedState, type ResumeState, typedStateOf, typingHold } from "./state.ts";

/** Asks for the memo in the conversation, types the reset command, and types the resume prompt. */
export const typed: Courier = {
  method: "clear",
  way: "keys",
  typePrompt,
  keepsTail: false,
  canAsk: (agent) => agent.pane?.isInForeground !== false && lastingUnfitness(agent) === null,
  gates: TYPED_GATES,
  objection: () => null,
  manner: () => null,
  isEngaged: ({ keys }) => keys.typing !== null,
  holdOn: typingHold,
  begin: newTypedState,
  canUse: coversAll,
  claimReset,

  onEvent(agent, event, situation) {
    if (event.type === "wrote") afterWrite(agent, event, situation);
    if (courierInCharge(agent, situation).courier !== typed) return [];
    const effects = respond(agent, event, situation);
    if (agent.cycle.phase !== "watching" && agent.cycle.courier.method === "clear")
      setClearing(agent, agent.keys.typing?.purpose === "clear");
    return effects;
  },

  shownWait(agent, closed, { supervisor }) {
    const gate = closed?.code === "memo-wanted" ? null : closed;
    if (gate && gate.code !== "turn-running") return gate;
    // What stands in the way in the pane itself, only the supervisor has seen.
    return supervisor === "running" ? (agent.wait ?? gate) : { code: "no-supervisor", detail: "" };
  },
};

function respond(agent: Agent, event: Event, situation: Situation): Effect[] {
  const { now } = situation;
  const { keys } = agent;
  const state = typedStateOf(agent);
  switch (event.type) {
    case "hook":
      return [{ type: "answer", ...answerTo(agent, event, situation) }];
    case "pass":
      return nextEffects(agent, event, situation);
    case "saving-memo":
      state.saving = true;
      break;
    case "command":
      if (event.command !== "rotate") break;
      Object.assign(state, { unanswered: 0, memosInTurn: 0, question: undefined });
      if (agent.cycle.phase !== "asked") state.askedAtTokens = null;
      allowAgain(agent, "no-memo", "endless-turn");
      break;
    case "damaged":
      // The step that is lost may have been a key of ours.
      amendTyping(keys, { enters: (keys.typing?.enters ?? 0) + 1, lastWriteAt: now, acknowledged: false });
      break;
    case "exited": {
      // Its memo stays where it is, for a resumed session or the archive.
      const cleared = resumingOf(agent)?.acceptedAt === null || isOurClear(keys);
      const killed = agent.life === "running" && (keys.typing !== null || state.unattended);
      const path = memoOf(agent)?.path ?? agent.delivery?.memo?.archivePath;
      if (cleared || killed)
        raise(agent, "agent-gone", `the agent ended during its rotation${path ? `. Its memo is in ${path}` : ""}`, now);
    }
  }
  return [];
}

function claimReset(agent: Agent, reset: Reset, situation: Situation): boolean {
  const { keys } = agent;
  const { typing } = keys;
  if (typing && reset.how === "compact") {
    applyReset(agent, reset, null, situation);
    // Keys already sent are not undone by a compaction.
    if (typing.purpose === "resume" || typing.enters > 0) setTyping(keys, typing);
    else if (!typing.halted) {
      const text = `a compaction came before our Enter, so "${typing.text}" may be left in the box`;
      raiseTextLeft(agent, typing.text, text, situation.now);
    }
    return true;
  }
  if (!typing || !isOurClear(keys)) return false;

  noteArrival(keys);
  const memo = memoOf(agent);
  const goalCommand = agent.work.goal?.open?.command ?? undefined;
  // An early rotation stopped no work, so it starts none.
  const wasAtWork = memo?.next === "continue" && !isEarly(attemptOf(agent)?.cause);
  const goesOn = memo !== null && (wasAtWork || memo.stale || goalCommand !== undefined);
  const resumes: ResumeState = { method: "clear", why: courierInCharge(agent, situation).why, goalCommand };
  const ours: OurReset = {
    origin: goesOn ? "rotation" : "fresh",
    resumes: goesOn ? resumes : null,
    needsDelivery: true,
    checked: ["memo-on-disk", "new-session"],
  };
  applyReset(agent, reset, ours, situation);
  return true;
}
