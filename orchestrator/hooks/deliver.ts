import { join } from "node:path";
import type { Report } from "../../policies/agent/reports.ts";
import type { Settings } from "../../policies/agent/settings.ts";
import { isAskedInConversation } from "../../policies/couriers/clear/state.ts";
import type { Agent } from "../../policies/cycle/state.ts";
import { blocksOf } from "../../policies/handoff/additions.ts";
import { type Delivery, PARTS } from "../../policies/handoff/delivery.ts";
import { leftBehindOf } from "../../policies/handoff/notes.ts";
import { abridged, PART_SIZE_MAX, partsOf } from "../../policies/handoff/parts.ts";
import { PROMPTS } from "../../policies/handoff/prompts.ts";
import { SETTINGS_BYTES_MAX } from "../kinds/hooks-file.ts";
import type { AgentKind } from "../kinds/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Handoff } from "../store/handoffs.ts";
import { sleep } from "../system/system.ts";
import { orElse } from "../system/text.ts";
import { readAdditions } from "../thread/additions.ts";
import { followHandoff } from "../thread/following.ts";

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
/** Release 0.1 installed this many start hooks. */
const FIRST_RELEASE_PARTS = 2;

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
  if (memo) runtime.memos.archive(memo);
  const parts =
    memo && delivery.pathOnly
      ? [PROMPTS[settings.language].pathOnly(memo.archivePath)]
      : await partsFor(runtime, kind, agent, delivery, hookPart, settings);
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
  const path = handoffs.pathOf(
    memo?.archivePath ?? `${delivery.session.id} ${agent.key} ${agent.resets.count}`,
    "clear",
  );
  for (const ms of hookPart > 1 ? WAITS_MS : []) if (!system.files.stat(path)) await sleep(system.clock, ms);
  const partsMax = hasAllStartHooks(runtime, kind, agent) ? PARTS.length : FIRST_RELEASE_PARTS;
  const { blocks } =
    handoffs.load(path) ??
    keep(runtime, path, await compose(runtime, kind, agent, delivery, { path, partsMax }, settings));
  return partsOf(blocks, {
    partsMax,
    heading: (number) => (memo ? prompts.memoHeading(number, memo.archivePath) : prompts.afterCompaction(number, path)),
    cutMark: prompts.cut(path),
    sizeOf: kind.sizeOf,
  });
}

async function compose(
  runtime: Runtime,
  kind: AgentKind,
  agent: Agent,
  delivery: Delivery,
  { path, partsMax }: { path: string; partsMax: number },
  settings: Settings,
): Promise<Handoff> {
  const { memo, session, work } = delivery;
  const prompts = PROMPTS[settings.language];
  const loadedFor = { isNewSession: session.id !== agent.session.id, room: LOADED_ROOM };
  const whole = (memo && runtime.memos.text(memo)?.trimEnd()) ?? "";
  const text = memo ? abridged(whole, memo.archivePath, prompts, kind.sizeOf) : "";
  // The open request comes first, and must not push the memo out.
  const openRoom = { size: partsMax * PART_SIZE_MAX - kind.sizeOf(text) - BESIDE_OPEN_REQUEST, sizeOf: kind.sizeOf };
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

function hasAllStartHooks({ system }: Runtime, kind: AgentKind, { home }: Agent): boolean {
  const registered = system.files.read(join(home, kind.hooksFile), 0, SETTINGS_BYTES_MAX);
  return registered?.includes(`/hook.sh' ${kind.name} ${PARTS.length} `) ?? false;
}
