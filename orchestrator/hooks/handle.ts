import type { Agent } from "../../policies/cycle/agent.ts";
import type { AgentEvent, HookAnswer } from "../../policies/cycle/events.ts";
import { answerInReply, memoInReply } from "../../policies/cycle/memo.ts";
import { acceptsMemo, type HookFacts, onEvent } from "../../policies/cycle/on-event.ts";
import { clip } from "../../policies/format.ts";
import { variablesIn } from "../config/settings.ts";
import type { AgentKind, HookCall } from "../kinds/kind.ts";
import type { Runtime } from "../runtime.ts";
import { keyOf } from "../store/agents.ts";
import { answerPathOf } from "../store/notes.ts";
import { autostart } from "../supervisor/autostart.ts";
import { messageOf, parseObject } from "../system/text.ts";
import { prepareDelivery } from "./deliver.ts";
import { enrol } from "./enrol.ts";
import { measure } from "./measure.ts";
import { noteUnplaced } from "./unplaced.ts";

const ANSWER_LENGTH_MAX = 100_000;

/** One hook call from input to output. The decisions are in policies/cycle. */
export async function handleHook(
  runtime: Runtime,
  kind: AgentKind,
  input: string,
  part: number,
  write: (output: string) => void,
): Promise<void> {
  const payload = parseObject(input);
  if (typeof payload.hook_event_name !== "string") throw new Error("its input is not a hook's JSON");
  const call = kind.readCall(payload, runtime.system);
  if (!call) return;
  if (call.unplaced) return noteUnplaced(runtime, kind, call, call.unplaced);
  const { event } = call;
  const known = runtime.agents.load(keyOf(call.process)).value;
  if (!known && event.type === "end") return;

  const replyMemo = known && saveMemo(runtime, kind, known, event);
  const measured = await measure(runtime.system, kind, event, known, replyMemo === null);
  const { agent, answer, facts } = record(runtime, kind, call, { ...measured, replyMemo });

  const delivery = await prepareDelivery(runtime, kind, agent, event, part, facts.situation.settings);
  const context = delivery?.text ?? answer.context;
  const notice = answer.notice ?? delivery?.notice;
  if (context || notice) write(JSON.stringify(kind.renderAnswer(payload, { context, notice })));
  delivery?.confirm();

  runtime.inbox.post(agent.key);
  const mayNeedSupervisor =
    event.type === "start" || event.type === "stop" || event.type === "failure" || agent.ask.open;
  if (mayNeedSupervisor && agent.pane && part === 1 && facts.situation.settings.autostart) autostart(runtime);
}

function saveMemo(runtime: Runtime, kind: AgentKind, agent: Agent, event: AgentEvent): HookFacts["replyMemo"] {
  const memo = event.type === "stop" && acceptsMemo(agent, event) ? memoInReply(event.reply) : null;
  if (memo === null) return null;
  try {
    runtime.agents.update(agent.key, (current) => ({ ...current, ask: { ...current.ask, saving: true } }));
    runtime.memos.save(agent, memo);
    return { size: kind.sizeOf(memo.trimEnd()) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function record(
  runtime: Runtime,
  kind: AgentKind,
  call: HookCall,
  found: Pick<HookFacts, "measurement" | "settled" | "replyMemo">,
): { agent: Agent; answer: HookAnswer; facts: HookFacts } {
  for (;;) {
    const entry = runtime.agents.load(keyOf(call.process));
    const stored = entry.value ?? enrol(runtime, kind, call, entry.damaged.length > 0);
    const before: Agent = {
      ...stored,
      variables: variablesIn(runtime.system.environment),
      context: { ...stored.context, compactsAt: call.compactsAt ?? stored.context.compactsAt },
      answerPath: saveAnswer(runtime, stored, call.event) ?? stored.answerPath,
    };
    const facts = {
      ...found,
      situation: runtime.situationOf(before, runtime.supervision()),
      memoFile: runtime.memos.find(before),
    };
    const { agent, answer } = onEvent(before, call.event, facts);
    if (!runtime.agents.commit(entry, agent)) continue;
    if (agent.resetAt !== before.resetAt && facts.situation.rivals.length === 0) runtime.holds.afterReset(agent);
    return { agent, answer, facts };
  }
}

/** What an agent says around its memo is not an answer to the person, so an open ask keeps the earlier one. */
function saveAnswer({ system }: Runtime, agent: Agent, event: AgentEvent): string | null {
  if (event.type !== "stop" || (agent.ask.open && (event.continued || agent.answerPath !== null))) return null;
  const answer = agent.ask.open ? answerInReply(event.reply) : event.reply.trim();
  if (answer === "") return null;
  const path = answerPathOf(system.environment, agent);
  system.files.replace(path, `${clip(answer, ANSWER_LENGTH_MAX)}\n`);
  return path;
}
