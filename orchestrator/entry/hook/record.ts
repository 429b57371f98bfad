import type { Situation } from "../../../policies/cycle/courier.ts";
import type { Event } from "../../../policies/cycle/events.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import type { Transition } from "../../../policies/cycle/transition.ts";
import { conversationMark, FORKED_MARK, type MemoFile } from "../../../policies/handoff/memo.ts";
import { maskProse } from "../../../policies/handoff/secrets.ts";
import type { AgentKind } from "../../agents/port/kind.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { messageOf } from "../../platform/text.ts";
import { privateMemoPathOf } from "../../store/memo-paths.ts";
import { sizeOfIn } from "./deliver.ts";
import { enrol } from "./enrol.ts";
import type { Identified } from "./identify.ts";

export type Recorded = Transition & { situation: Situation };

/** Applies an event from inside an agent, which gets its record first if it has none. */
export function record(
  runtime: Runtime,
  kind: AgentKind,
  caller: Identified,
  eventFor: (agent: Agent) => Event,
): Recorded {
  for (;;) {
    const entry = runtime.load(caller.key);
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
    return { size: sizeOfIn(kind)(memo.trimEnd()), file: runtime.memos.save(agent, text, path) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
