import type { Report } from "../../policies/agent/reports.ts";
import type { Settings } from "../../policies/agent/settings.ts";
import { isAskedInConversation } from "../../policies/couriers/clear/state.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { notesOf } from "../../policies/handoff/notes.ts";
import { type InjectionSource, memoPart, partCount, withNotes } from "../../policies/handoff/parts.ts";
import { PROMPTS } from "../../policies/handoff/prompts.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { overflowPathOf } from "../store/notes.ts";
import { readNotes } from "./notes.ts";

export interface PreparedPart {
  text: string;
  notice: string | undefined;
  /** Called once the text is written, so that a hook killed before then leaves the part to the next one. */
  confirm(): void;
}

/** The part of a claimed memo that this hook call hands over, if any. */
export async function prepareDelivery(
  runtime: Runtime,
  kind: AgentKind,
  agent: Agent,
  report: Report,
  hookPart: number,
  settings: Settings,
): Promise<PreparedPart | null> {
  const { delivery } = agent;
  const part = partDue(agent, report, hookPart);
  if (!delivery || part === null) return null;
  runtime.memos.archive(delivery.memo);
  const prompts = PROMPTS[settings.language];
  const path = delivery.memo.archivePath;
  const answer = delivery.work.answerPath && runtime.memos.textAt(delivery.work.answerPath)?.trimEnd();
  const source = {
    delivery,
    memo: runtime.memos.text(delivery.memo) ?? "",
    answer: answer ?? null,
    prompts,
    sizeOf: kind.sizeOf,
  };
  const count = partCount(source);
  if (part > count) return null;

  const text = delivery.pathOnly
    ? prompts.pathOnly(path)
    : part < count
      ? memoPart(source, part)
      : await lastPart(runtime, kind, agent, source, part);
  const outcome = delivery.pathOnly
    ? "a memo over 6 hours old was not loaded"
    : `${delivery.memo.stale ? "stale " : ""}memo handed over`;
  const delivered = { stamp: delivery.memo.stamp, resetAt: agent.resets.lastAt, part, count };
  return {
    text,
    notice: part === 1 ? `herd-resume: ${outcome}. It is in ${path}` : undefined,
    confirm: () => runtime.apply(agent.key, { type: "delivered", ...delivered }),
  };
}

/** A start hook delivers its own part. A prompt or tool hook makes up for one that failed, unless it has to ask. */
function partDue(agent: Agent, { type }: Report, hookPart: number): number | null {
  const pending = agent.delivery?.pending ?? [];
  if (type === "start") return pending.includes(hookPart) ? hookPart : null;
  return (type === "prompt" || type === "tools") && !isAskedInConversation(agent) ? (pending[0] ?? null) : null;
}

async function lastPart(
  { system }: Runtime,
  kind: AgentKind,
  agent: Agent,
  source: InjectionSource,
  part: number,
): Promise<string> {
  const { delivery, answer, prompts } = source;
  const left = { session: delivery.session, promptsAfter: delivery.memo.promptsAfter, answer };
  const notes = notesOf({ ...(await readNotes(system, kind, agent, delivery)), left }, prompts);
  const overflowPath = overflowPathOf(system.environment, agent);
  const { text, cut } = withNotes(source, memoPart(source, part), notes, overflowPath);
  if (cut) system.files.replace(overflowPath, notes);
  return text;
}
