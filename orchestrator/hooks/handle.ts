import type { Measurement, Report } from "../../policies/agent/reports.ts";
import { compactionPointOf, effectiveThreshold } from "../../policies/agent/threshold.ts";
import { isAskedInConversation } from "../../policies/couriers/clear/state.ts";
import { ZERO_COUNTS } from "../../policies/cycle/blindness.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { clip, oneLine } from "../../policies/format.ts";
import { answerInReply, memoInReply, nextActionOf } from "../../policies/handoff/memo.ts";
import { maskProse } from "../../policies/handoff/secrets.ts";
import type { AgentKind, Caller } from "../kinds/kind.ts";
import { announceChange, autostart } from "../runtime/autostart.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { keyOf } from "../store/agents.ts";
import { answerPathOf } from "../store/notes.ts";
import { orElse, parseObject } from "../system/text.ts";
import { followReport } from "../thread/following.ts";
import { prepareDelivery } from "./deliver.ts";
import { measure } from "./measure.ts";
import { record, saveMemo } from "./record.ts";

const ANSWER_LENGTH_MAX = 100_000;
const QUESTION_LENGTH_MAX = 200;
const NO_TRANSCRIPT = "no transcript is written, as with CLAUDE_CODE_SKIP_PROMPT_HISTORY=1";

/** One hook call from input to output. The decisions are in policies/cycle. */
export async function handleHook(
  runtime: Runtime,
  kind: AgentKind,
  text: string,
  part: number,
  write: (output: string) => void,
): Promise<void> {
  const payload = parseObject(text);
  if (typeof payload.hook_event_name !== "string") throw new Error("its input is not a hook's JSON");
  const call = kind.readCall(payload, runtime.system);
  if (!call) return;
  const { report, noPaneReason } = call;
  const caller = { ...call, sessionId: report.sessionId };
  const variables = runtime.ownVariables();
  const known = runtime.load(keyOf(call.process)).value;
  if (noPaneReason) return known ? undefined : noteUnplaced(runtime, kind, caller, noPaneReason);
  if (!known && report.type === "end") return;

  const memo = known && askedMemoIn(report, known);
  const savedMemo = known && memo ? saveMemo(runtime, kind, known, memo, "in-conversation") : null;
  // Where the mod is in charge, it reports the size, and the turn need not wait for the transcript.
  const isPatient = savedMemo === null && !(known && runtime.doorbells.has(known));
  const measured = await measure(runtime.system, kind, report, known, isPatient);
  // Settings are read once a turn, and not after each tool call.
  const isRoutine = report.type === "tools" && known?.context.compactsAt != null && known.context.requests > 2;
  const compactsAt = isRoutine ? null : call.compactsAt(measured.measurement);
  const needsGoal = savedMemo || (known && isPatient && mayBeAsked(runtime, known, measured.measurement, compactsAt));
  const path = needsGoal && report.transcriptPath;
  const goal = (path && kind.readGoal?.(runtime.system.files, path, null)) || null;
  const input = !known || report.type === "start" || report.type === "prompt" ? call.input() : null;
  const question = known && memo && nextActionOf(memo) === "wait" ? questionOf(runtime, known, memo) : null;
  const uncountedReason = measured.hasTranscript ? ZERO_COUNTS : NO_TRANSCRIPT;
  const { agent, effects, situation } = record(runtime, kind, caller, (stored) => ({
    type: "hook",
    ...{ report, part, variables, compactsAt, savedMemo, goal, input, question, uncountedReason, ...measured },
    answerPath: saveAnswer(runtime, stored, report),
    memoFile: runtime.memos.find(stored),
  }));

  // The hooks of one start say the same. Whatever goes wrong in here, the rotation goes on.
  if (part === 1) orElse(null, () => followReport(runtime, agent, report, situation.settings));

  const answers = effects.filter((effect) => effect.type === "answer");
  const delivery = await prepareDelivery(runtime, kind, agent, report, part, situation.settings);
  const context = delivery?.text || answers.find((answer) => answer.context)?.context;
  const notice = answers.find((answer) => answer.notice)?.notice ?? delivery?.notice;
  const endsTurn = answers.some((answer) => answer.endsTurn);
  if (context || notice) write(JSON.stringify(kind.renderAnswer(payload, { context, notice, endsTurn })));
  delivery?.confirm();

  const mayNeedSupervisor =
    (report.type !== "tools" && report.type !== "end") ||
    agent.cycle.phase !== "watching" ||
    agent.context.uncounted !== null ||
    agent.outbox.length > 0;
  if (mayNeedSupervisor && part === 1) announceChange(runtime, agent, situation);
  else runtime.inbox.post(agent.key);
}

/**
 * A process that serves the sessions of many panes gets one record, with no pane, which waits and alerts. Its reports
 * are dropped: a memo could otherwise reach the wrong session.
 */
function noteUnplaced(runtime: Runtime, kind: AgentKind, caller: Caller, reason: string): void {
  const event = { type: "unplaced", reason, variables: runtime.ownVariables() } as const;
  const { agent, situation } = record(runtime, kind, caller, () => event);
  runtime.inbox.post(agent.key);
  if (situation.settings.autostart) autostart(runtime);
}

/** Whether this call may lead to an ask in the conversation. */
function mayBeAsked(runtime: Runtime, agent: Agent, measured: Measurement | null, compactsAt: number | null): boolean {
  if (agent.cycle.phase !== "watching") return true;
  const { settings } = runtime.situationOf(agent, runtime.supervision());
  return (measured?.tokens ?? 0) >= effectiveThreshold(compactsAt ?? compactionPointOf(agent), settings);
}

/** A memo in a reply counts only after an ask in the conversation, and in the session that was asked. */
function askedMemoIn(report: Report, agent: Agent): string | null {
  const counts = report.type === "stop" && isAskedInConversation(agent) && agent.session.id === report.sessionId;
  return counts ? memoInReply(report.reply) : null;
}

/** What an agent says around its memo is not an answer to the person, so an open ask keeps the earlier one. */
function saveAnswer({ system }: Runtime, agent: Agent, report: Report): string | null {
  const isAsked = isAskedInConversation(agent);
  if (report.type !== "stop" || (isAsked && (report.continued || agent.work.answerPath !== null))) return null;
  // A memo that comes late, after an ask that failed, is no answer either.
  const answer = answerInReply(report.reply);
  if (answer === "") return null;
  const path = answerPathOf(system.environment, agent);
  system.files.replace(path, `${maskProse(clip(answer, ANSWER_LENGTH_MAX))}\n`);
  return path;
}

/** The last question of the answer before the memo, or else of the memo, or else that answer's last line. */
function questionOf({ memos }: Runtime, { work }: Agent, memo: string): string {
  const [answer = [], own = []] = [(work.answerPath && memos.textAt(work.answerPath)) || "", memo].map((text) =>
    text.split("\n").filter((line) => line.trim() !== ""),
  );
  const line = [...own, ...answer].findLast((one) => /[?？]/.test(one)) ?? answer.at(-1) ?? "";
  return clip(oneLine(maskProse(line)).trim(), QUESTION_LENGTH_MAX);
}
