import { jobOf } from "../../../policies/couriers/swap/state.ts";
import type { Situation } from "../../../policies/cycle/courier.ts";
import { type Agent, attemptOf, memoOf } from "../../../policies/cycle/state.ts";
import { blocksOf } from "../../../policies/handoff/additions.ts";
import { tailBlocks, toolsBlocks } from "../../../policies/handoff/loaded.ts";
import { memoInReply } from "../../../policies/handoff/memo.ts";
import { PROMPTS } from "../../../policies/handoff/prompts.ts";
import { swapHeading } from "../../../policies/handoff/swap-text.ts";
import { LIFETIMES_MS } from "../../../policies/model/cache.ts";
import { MOD_PROTOCOL, type ModAnswer, type ModReport, type Move } from "../../../policies/model/mod-protocol.ts";
import type { Measurement } from "../../../policies/model/reports.ts";
import type { AgentKind } from "../../agents/port/kind.ts";
import { announceChange } from "../../engine/autostart.ts";
import type { Runtime } from "../../engine/runtime.ts";
import { configPath } from "../../platform/folders.ts";
import { orElse, parseObject } from "../../platform/text.ts";
import { saveSizes } from "../../store/notes.ts";
import { readAdditions, readLoadedTools } from "../../thread/additions.ts";
import { followHandoff, followRewind } from "../../thread/following.ts";
import { deliverWhole } from "./deliver.ts";
import { takeCall } from "./handle.ts";
import { identify } from "./identify.ts";
import { record, saveMemo } from "./record.ts";

/** About what an agent's own compaction gives to skills. */
const LOADED_ROOM = 100_000;

const STAND_BY: ModAnswer = {
  task: null,
  reportAt: { tokens: null, requests: null, time: null },
  handoff: null,
  doorbell: null,
  watch: [],
};

/** One report of our mod, from input to orders. The decisions are in policies/couriers/swap. */
export async function handleModCall(runtime: Runtime, kind: AgentKind, input: string): Promise<ModAnswer> {
  const report = parseObject(input) as unknown as ModReport;
  const { mod } = kind;
  const found = report.protocol === MOD_PROTOCOL && mod?.caller(runtime.system, report);
  if (!mod || !found) return STAND_BY;
  const { sessionId, place } = report;
  for (const detail of report.happened ?? []) {
    const session = { sessionId, transcriptPath: place?.transcriptPath ?? null, folder: place?.folder ?? null };
    await takeCall(runtime, kind, { ...found, report: { ...detail, ...session } }, 1);
  }
  const caller = identify(runtime, kind, { ...found, sessionId }, false);
  const known = runtime.load(caller.key).value;
  // A server keeps a session that nobody shows any more. Its next prompt makes it an agent again.
  if (caller.isServed && (known ? known.life !== "running" : report.turn.state !== "running")) return STAND_BY;
  // The start hook makes the record, as it knows which session this one goes on from.
  if (!known && report.requests === 0)
    return {
      ...STAND_BY,
      reportAt: { tokens: null, requests: 1, time: null },
      watch: [runtime.agents.folderOf(caller.key)],
    };
  if (known) noteMemoRequest(runtime, report, known);
  const memo = known && forkedMemoIn(report, known);
  const saved = known && memo ? saveMemo(runtime, kind, known, memo, "by-fork") : null;
  // The agent waits for a report that asks for the permit, and its settings were read for the one before.
  const isAwaited = report.job?.stage === "swapping" && known?.mod;
  const compactsAt = isAwaited
    ? isAwaited.compactsAt
    : report.limits && (mod.compactsAt?.(runtime.system, caller, report.limits) ?? report.limits.compactsAt);
  const { agent, effects, situation } = record(runtime, kind, caller, (stored) => ({
    type: "mod",
    ...{ report, variables: caller.variables, savedMemo: saved },
    compactsAt,
    measurement: measurementOf(runtime, kind, report, stored),
    memoFile: saved && "file" in saved ? saved.file : runtime.memos.find(stored),
  }));
  announceChange(runtime, agent, situation);
  orElse(null, () => report.pieces && saveSizes(runtime.system, agent, report.pieces));
  const rewind =
    report.rewinds > (known?.mod?.rewinds ?? 0) && agent.session.id === report.sessionId && report.lastRewind;
  if (rewind) orElse(null, () => followRewind(runtime, agent, rewind, situation.settings));

  const orders = effects.find((effect) => effect.type === "orders")?.orders ?? STAND_BY;
  const move = orders.task?.type === "swap-now" && report.job?.stage === "swapping" ? report.job.move : undefined;
  const isFirstOrder = orders.task?.type === "swap" && report.job?.stage !== "ready" && report.way === "same-session";
  const doorbell = runtime.doorbells.pathOf(agent);
  const holds = agent.cycle.phase === "watching" ? [] : runtime.holds.pathsFor(agent);
  return {
    ...orders,
    ...effects.find((effect) => effect.type === "work-orders")?.orders,
    ...(move || isFirstOrder ? await handoffOf(runtime, agent, situation, move, report.seenUntil) : { handoff: null }),
    ...(attemptOf(agent) &&
      !runtime.doorbells.has(agent) && { tools: readLoadedTools(runtime, agent, situation.settings) }),
    ...(!kind.hooks && { context: await deliverWhole(runtime, kind, agent, situation.settings) }),
    keepsWords: situation.settings.ledger,
    doorbell,
    watch: [doorbell, runtime.doorbells.summonsPathOf(agent), configPath(runtime.system.environment), ...holds],
  };
}

/** Only the transcript has the model's id and the cache's lifetime. */
function measurementOf({ system }: Runtime, kind: AgentKind, { place }: ModReport, agent: Agent): Measurement | null {
  const path = place?.transcriptPath ?? agent.session.transcriptPath;
  return path ? kind.transcript.readTokens(system.files, path) : null;
}

/** It was paid for, whether or not its memo is used. A repeated report repeats the id. */
function noteMemoRequest({ memoRequests }: Runtime, { job, sessionId }: ModReport, agent: Agent): void {
  if (job?.stage !== "written" || !job.usage) return;
  const { model, cache } = agent.context;
  const whose = { id: `${agent.key}-${job.id}`, session: sessionId, project: agent.project };
  memoRequests.append({
    at: job.startedAt,
    ...whose,
    model,
    usage: job.usage,
    livesAnHour: cache?.lifetimeMs === LIFETIMES_MS["1h"],
  });
}

function forkedMemoIn({ job }: ModReport, agent: Agent): string | null {
  const ordered = jobOf(agent);
  return job?.stage === "written" && job.id === ordered?.id && ordered.step === "fork" ? memoInReply(job.reply) : null;
}

/** Made from the memo on disk, so that no context is replaced by a memo that is not there. */
async function handoffOf(
  runtime: Runtime,
  agent: Agent,
  { settings }: Situation,
  move: Move | undefined,
  seenUntil: number | null,
): Promise<Pick<ModAnswer, "handoff" | "goal" | "tools">> {
  const memo = memoOf(agent);
  if (memo) runtime.memos.archive(memo);
  const text = memo && runtime.memos.text(memo);
  if (!memo || !text) throw new Error("the memo for a swap is gone");
  // A move hands its tail over as text, which no rewind can take back in part.
  const moment = { session: agent.session, work: agent.work, until: (!move && seenUntil) || Infinity };
  const loadedFor = { isNewSession: move !== undefined, room: LOADED_ROOM };
  const additions = await readAdditions(runtime, agent, { ...moment, loadedFor }, settings);
  const prompts = PROMPTS[settings.language];
  const heading = swapHeading(
    move ? "new-session" : "same-session",
    agent.context.tokens ?? 0,
    memo.archivePath,
    prompts,
  );
  const tail = move ? [...toolsBlocks(additions.tools), ...tailBlocks(move.tail, prompts)] : [];
  const blocks = [heading, ...blocksOf(additions, [`${prompts.memo}\n${text.trimEnd()}`]), ...additions.loaded];
  const path = agent.session.transcriptPath;
  const earlier = path ? { path, bytes: runtime.system.files.stat(path)?.size ?? 0 } : undefined;
  // The tail is not masked, so we store none of it. The transcript has it.
  const keptAt = runtime.handoffs.pathOf(memo.archivePath, "in-place");
  runtime.handoffs.replace(keptAt, { blocks, held: additions.held, earlier });
  orElse(null, () => followHandoff(runtime, additions.end, keptAt, { path: memo.archivePath, text }));
  return { handoff: [...blocks, ...tail].join("\n\n"), ...(move && { goal: additions.goal, tools: additions.tools }) };
}
