import { AUTO_BOUNDS } from "../../../policies/cost/auto-threshold.ts";
import { isAskedInConversation } from "../../../policies/couriers/typed/state.ts";
import { ZERO_COUNTS } from "../../../policies/cycle/blindness.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { clip, oneLine } from "../../../policies/format.ts";
import { answerInReply, memoInReply, nextActionOf } from "../../../policies/handoff/memo.ts";
import { maskProse } from "../../../policies/handoff/secrets.ts";
import type { Measurement, Report } from "../../../policies/model/reports.ts";
import { compactionPointOf, effectiveThreshold } from "../../../policies/model/threshold.ts";
import type { AgentKind, HookCall } from "../../agents/port/kind.ts";
import { announceChange } from "../../engine/autostart.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { orElse, parseObject } from "../../platform/text.ts";
import { answerPathOf } from "../../store/notes.ts";
import { followReport } from "../../thread/following.ts";
import { prepareDelivery } from "./deliver.ts";
import { identify, retireOthers } from "./identify.ts";
import { measure } from "./measure.ts";
import { type Recorded, record, saveMemo } from "./record.ts";

const ANSWER_LENGTH_MAX = 100_000;
const QUESTION_LENGTH_MAX = 200;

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
  const { hooks } = kind;
  const call = hooks?.readCall(payload, runtime.system);
  const outcome = call && (await takeCall(runtime, kind, call, part));
  if (!hooks || !call || !outcome) return;
  const { agent, effects, situation } = outcome;
  const { report } = call;

  const answers = effects.filter((effect) => effect.type === "answer");
  const delivery = await prepareDelivery(runtime, kind, agent, report, part, situation.settings);
  const context = delivery?.text || answers.find((answer) => answer.context)?.context;
  const notice = answers.find((answer) => answer.notice)?.notice ?? delivery?.notice;
  const endsTurn = answers.some((answer) => answer.endsTurn);
  if (context || notice) write(JSON.stringify(hooks.renderAnswer(payload, { context, notice, endsTurn })));
  delivery?.confirm();

  const mayNeedSupervisor =
    (report.type !== "tools" && report.type !== "end") ||
    agent.cycle.phase !== "watching" ||
    agent.context.uncounted !== null ||
    agent.outbox.length > 0;
  if (mayNeedSupervisor && part === 1) announceChange(runtime, agent, situation);
  else runtime.inbox.post(agent.key);
}

/** Records what has happened in an agent, whether a hook or a mod tells of it. */
export async function takeCall(
  runtime: Runtime,
  kind: AgentKind,
  call: HookCall,
  part: number,
): Promise<Recorded | null> {
  const { report } = call;
  const isPrompt = report.type === "prompt" || (report.type === "start" && report.source !== "compact");
  const caller = identify(runtime, kind, { ...call, sessionId: report.sessionId }, isPrompt);
  const { variables } = caller;
  const known = runtime.load(caller.key).value;
  if (!known && report.type === "end") return null;

  const memo = known && askedMemoIn(report, known);
  const savedMemo = known && memo ? saveMemo(runtime, kind, known, memo, "in-conversation") : null;
  // Where the mod is in charge, it reports the size, and the turn need not wait for the transcript.
  const isPatient = savedMemo === null && !(known && runtime.doorbells.has(known));
  const measured = await measure(runtime.system, kind, report, known, isPatient);
  // Settings are read once a turn, and not after each tool call.
  const isRoutine = report.type === "tools" && known?.context.compactsAt != null && known.context.requests > 2;
  const compactsAt = isRoutine ? null : (call.compactsAt?.(measured.measurement) ?? null);
  const needsGoal = savedMemo || (known && isPatient && mayBeAsked(runtime, known, measured.measurement, compactsAt));
  const path = needsGoal && report.transcriptPath;
  const goal = (path && kind.ownFiles?.readGoal?.(runtime.system.files, path, null)) || null;
  const input = !known || report.type === "start" || report.type === "prompt" ? (call.input?.() ?? null) : null;
  const question = known && memo && nextActionOf(memo) === "wait" ? questionOf(runtime, known, memo) : null;
  const uncountedReason = measured.hasTranscript
    ? ZERO_COUNTS
    : (kind.hooks?.noTranscriptReason ?? "no transcript is written");
  const outcome = record(runtime, kind, caller, (stored) => ({
    type: "hook",
    ...{ report, part, variables, compactsAt, savedMemo, goal, input, question, uncountedReason, ...measured },
    answerPath: saveAnswer(runtime, stored, report),
    memoFile: runtime.memos.find(stored),
  }));

  const { agent, situation } = outcome;
  // The hooks of one start say the same. Whatever goes wrong in here, the rotation goes on.
  if (part === 1) orElse(null, () => followReport(runtime, agent, report, situation.settings));
  if (isPrompt && part === 1) retireOthers(runtime, agent);
  return outcome;
}

/** Whether this call may lead to an ask in the conversation. */
function mayBeAsked(runtime: Runtime, agent: Agent, measured: Measurement | null, compactsAt: number | null): boolean {
  if (agent.cycle.phase !== "watching") return true;
  const { settings } = runtime.situationOf(agent, runtime.supervision());
  // This very measurement can lower a fitted threshold.
  const threshold = settings.fitThreshold ? AUTO_BOUNDS.lowest : settings.threshold;
  return (measured?.tokens ?? 0) >= effectiveThreshold(compactsAt ?? compactionPointOf(agent), { threshold });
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
