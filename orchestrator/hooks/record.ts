import type { Situation } from "../../policies/cycle/courier.ts";
import type { Event } from "../../policies/cycle/events.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import type { Transition } from "../../policies/cycle/transition.ts";
import { conversationMark, FORKED_MARK, type MemoFile } from "../../policies/handoff/memo.ts";
import { maskProse } from "../../policies/handoff/secrets.ts";
import type { AgentKind, Caller } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { keyOf } from "../store/agents.ts";
import { privateMemoPathOf } from "../store/memo-paths.ts";
import { messageOf } from "../system/text.ts";
import { enrol } from "./enrol.ts";

/** Applies an event from inside an agent, which gets its record first if it has none. */
export function record(
  runtime: Runtime,
  kind: AgentKind,
  caller: Caller,
  eventFor: (agent: Agent) => Event,
): Transition & { situation: Situation } {
  for (;;) {
    const entry = runtime.load(keyOf(caller.process));
    const agent = entry.value ?? enrol(runtime, kind, caller, entry.damaged.length > 0);
    const outcome = runtime.decide(agent, eventFor(agent));
    if (runtime.save(entry, outcome, outcome.situation)) return outcome;
  }
}

/** Saves a memo that came with a call, and says what became of it. */
export function saveMemo(
  runtime: Runtime,
  kind: AgentKind,
  agent: Agent,
  memo: string,
  how: "by-fork" | "in-conversation",
): { size: number; file: MemoFile | null } | { error: string } {
  try {
    runtime.apply(agent.key, { type: "saving-memo" });
    const [path, mark] = how === "by-fork" ? [privateMemoPathOf(agent), FORKED_MARK] : [agent.memoPath, ""];
    const text = `${maskProse(memo)}${conversationMark(agent)}${mark}`;
    return { size: kind.sizeOf(memo.trimEnd()), file: runtime.memos.save(agent, text, path) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
