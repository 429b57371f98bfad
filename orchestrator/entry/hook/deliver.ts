import { isAskedInConversation } from "../../../policies/couriers/typed/state.ts";
import type { Agent } from "../../../policies/cycle/state.ts";
import { blocksOf } from "../../../policies/handoff/additions.ts";
import { type Delivery, PARTS } from "../../../policies/handoff/delivery.ts";
import { leftBehindOf } from "../../../policies/handoff/notes.ts";
import { abridged, PART_SIZE_MAX, partsOf, type SizeOf } from "../../../policies/handoff/parts.ts";
import { PROMPTS } from "../../../policies/handoff/prompts.ts";
import type { Report } from "../../../policies/model/reports.ts";
import type { Settings } from "../../../policies/model/settings.ts";
import type { AgentKind } from "../../agents/port/kind.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { sleep } from "../../platform/system.ts";
import { orElse } from "../../platform/text.ts";
import type { Handoff } from "../../store/handoffs.ts";
import { readAdditions } from "../../thread/additions.ts";
import { followHandoff } from "../../thread/following.ts";

export interface PreparedPart {
  text: string;
  notice: string | undefined;
  /** Called once the text is written, so that a hook killed before then leaves the part to the next one. */
  confirm(): void;
}

/** The start hooks run side by side. The others give the first this long to make the text, then make it themselves. */
const WAITS_MS = [10, 10, 20, 20, 40, 50, 50, 100, 100, 200, 400, 500];
/** What the start hooks have left beside a memo, a ledger and the person's words of the usual size. */
const LOADED_ROOM = 20_000;
/** For the headings, the rest of what is open, and the shortest form of the person's other words. */
const BESIDE_OPEN_REQUEST = 10_000;

export function sizeOfIn({ hooks }: AgentKind): SizeOf {
  return hooks?.sizeOf ?? ((text) => text.length);
}

/** For a mod, which can give its agent a text of any length. */
export async function deliverWhole(
  runtime: Runtime,
  kind: AgentKind,
  agent: Agent,
  settings: Settings,
): Promise<string | undefined> {
  const { delivery } = agent;
  if (!delivery?.pending.length) return undefined;
  const parts = await partsFor(runtime, kind, agent, delivery, 1, settings);
  runtime.apply(agent.key, { type: "delivered", reset: agent.resets.count, part: 1, count: 0 });
  return parts.join("\n\n");
}

/** The part of a claimed handoff that this hook call hands over, if any. */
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
  const { memo } = delivery;
  const parts = await partsFor(runtime, kind, agent, delivery, hookPart, settings);
  const outcome = delivery.pathOnly
    ? "a memo over 6 hours old was not loaded"
    : `${memo?.stale ? "stale " : ""}memo handed over`;
  const delivered = { reset: agent.resets.count, part, count: parts.length };
  return {
    text: parts[part - 1] ?? "",
    notice: part === 1 && memo ? `herd-resume: ${outcome}. It is in ${memo.archivePath}` : undefined,
    confirm: () => runtime.apply(agent.key, { type: "delivered", ...delivered }),
  };
}

/** A start hook delivers its own part. A prompt or tool hook makes up for one that failed, unless it has to ask. */
function partDue(agent: Agent, { type }: Report, hookPart: number): number | null {
  const pending = agent.delivery?.pending ?? [];
  if (type === "start") return pending.includes(hookPart) ? hookPart : null;
  return (type === "prompt" || type === "tools") && !isAskedInConversation(agent) ? (pending[0] ?? null) : null;
}

async function partsFor(
  runtime: Runtime,
  kind: AgentKind,
  agent: Agent,
  delivery: Delivery,
  hookPart: number,
  settings: Settings,
): Promise<string[]> {
  const { handoffs, system } = runtime;
  const { memo } = delivery;
  const prompts = PROMPTS[settings.language];
  if (memo) runtime.memos.archive(memo);
  if (memo && delivery.pathOnly) return [prompts.pathOnly(memo.archivePath)];
  const path = handoffs.pathOf(memo?.archivePath ?? `${delivery.session.id} ${agent.key} ${agent.resets.count}`, null);
  for (const ms of hookPart > 1 ? WAITS_MS : []) if (!system.files.stat(path)) await sleep(system.clock, ms);
  const { blocks } =
    handoffs.load(path) ?? keep(runtime, path, await compose(runtime, kind, agent, delivery, path, settings));
  return partsOf(blocks, {
    heading: (number) => (memo ? prompts.memoHeading(number, memo.archivePath) : prompts.afterCompaction(number, path)),
    cutMark: prompts.cut(path),
    sizeOf: sizeOfIn(kind),
  });
}

async function compose(
  runtime: Runtime,
  kind: AgentKind,
  agent: Agent,
  delivery: Delivery,
  path: string,
  settings: Settings,
): Promise<Handoff> {
  const { memo, session, work } = delivery;
  const prompts = PROMPTS[settings.language];
  const sizeOf = sizeOfIn(kind);
  const loadedFor = { isNewSession: session.id !== agent.session.id, room: LOADED_ROOM };
  const whole = (memo && runtime.memos.text(memo)?.trimEnd()) ?? "";
  const text = memo ? abridged(whole, memo.archivePath, prompts, sizeOf) : "";
  // The open request comes first, and must not push the memo out.
  const openRoom = { size: PARTS.length * PART_SIZE_MAX - sizeOf(text) - BESIDE_OPEN_REQUEST, sizeOf };
  const additions = await readAdditions(runtime, agent, { ...delivery, loadedFor, openRoom }, settings);
  orElse(null, () => followHandoff(runtime, additions.end, path, memo && { path: memo.archivePath, text: whole }));
  if (!memo) return { blocks: [...blocksOf(additions), ...additions.loaded], held: additions.held };
  const answer = (work.answerPath && runtime.memos.textAt(work.answerPath)?.trimEnd()) || null;
  const left = leftBehindOf({ session, promptsAfter: memo.promptsAfter, answer }, prompts);
  const blocks = [
    ...blocksOf(additions, [`${prompts.memo}\n${memo.stale ? `${prompts.stale}\n\n` : ""}${text}`, ...left.first]),
    ...additions.loaded,
    ...left.last,
  ];
  return { blocks, held: additions.held };
}

/** On a full disk the memo still goes over. Each hook then makes the same text for itself. */
function keep({ handoffs }: Runtime, path: string, handoff: Handoff): Handoff {
  try {
    handoffs.saveOnce(path, handoff);
    return handoffs.load(path) ?? handoff;
  } catch {
    return handoff;
  }
}
