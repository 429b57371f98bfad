import type { Agent, Delivery } from "../../policies/cycle/agent.ts";
import type { AgentEvent } from "../../policies/cycle/events.ts";
import {
  type InjectionSource,
  memoPart,
  notesOf,
  partCount,
  partDue,
  withNotes,
} from "../../policies/cycle/injection.ts";
import { PROMPTS } from "../../policies/cycle/prompts.ts";
import type { Settings } from "../../policies/cycle/settings.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { Runtime } from "../runtime.ts";
import { overflowPathOf } from "../store/notes.ts";

const GIT_TIMEOUT_MS = 2000;
const GIT_LINES_MAX = 40;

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
  event: AgentEvent,
  hookPart: number,
  settings: Settings,
): Promise<PreparedPart | null> {
  const { delivery } = agent;
  const part = partDue(agent, event, hookPart);
  if (!delivery || part === null) return null;
  runtime.memos.archive(delivery.memo);
  const prompts = PROMPTS[settings.language];
  const path = delivery.memo.archivePath;
  const answer = delivery.answerPath && runtime.memos.textAt(delivery.answerPath)?.trimEnd();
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
      : await lastPart(runtime, agent, source, part);
  const outcome = delivery.pathOnly
    ? "a memo over 6 hours old was not loaded"
    : `${delivery.memo.stale ? "stale " : ""}memo handed over`;
  const isOpen = (candidate: Delivery | null): candidate is Delivery => candidate?.memo.stamp === delivery.memo.stamp;
  return {
    text,
    notice: part === 1 ? `herd-resume: ${outcome}. It is in ${path}` : undefined,
    confirm: () =>
      runtime.agents.update(agent.key, (current) => {
        if (!isOpen(current.delivery) || current.resetAt !== agent.resetAt) return current;
        const pending = current.delivery.pending.filter((other) => other !== part && other <= count);
        return { ...current, delivery: { ...current.delivery, pending } };
      }),
  };
}

async function lastPart({ system }: Runtime, agent: Agent, source: InjectionSource, part: number): Promise<string> {
  // The agent's own git commands must not find the index locked by ours.
  const args = [
    "--no-optional-locks",
    "-C",
    agent.project,
    "-c",
    "color.ui=never",
    "-c",
    "core.quotePath=false",
    "status",
    "--short",
    "--branch",
  ];
  const git = await system.processes.run("git", args, { timeoutMs: GIT_TIMEOUT_MS });
  const lines = git.output.trimEnd().split("\n");
  const status = [...lines.slice(0, GIT_LINES_MAX), ...(lines.length > GIT_LINES_MAX ? ["…"] : [])].join("\n");
  const notes = notesOf(source, git.failure ? null : status);
  const overflowPath = overflowPathOf(system.environment, agent);
  const { text, cut } = withNotes(source, memoPart(source, part), notes, overflowPath);
  if (cut) system.files.replace(overflowPath, notes);
  return text;
}
