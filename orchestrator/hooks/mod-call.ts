import { LIFETIMES_MS } from "../../policies/agent/cache.ts";
import { MOD_PROTOCOL, type ModAnswer, type ModReport, type Move } from "../../policies/agent/mod-protocol.ts";
import type { Measurement } from "../../policies/agent/reports.ts";
import { jobOf } from "../../policies/couriers/in-place/state.ts";
import type { Situation } from "../../policies/cycle/courier.ts";
import { type Agent, attemptOf, memoOf } from "../../policies/cycle/state.ts";
import { blocksOf } from "../../policies/handoff/additions.ts";
import { tailBlocks, toolsBlocks } from "../../policies/handoff/loaded.ts";
import { memoInReply } from "../../policies/handoff/memo.ts";
import { PROMPTS } from "../../policies/handoff/prompts.ts";
import { swapHeading } from "../../policies/handoff/swap-text.ts";
import type { AgentKind } from "../kinds/kind.ts";
import { announceChange } from "../runtime/autostart.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { keyOf } from "../store/agents.ts";
import { configPath } from "../system/folders.ts";
import { orElse, parseObject } from "../system/text.ts";
import { readAdditions, readLoadedTools } from "../thread/additions.ts";
import { followHandoff, followRewind } from "../thread/following.ts";
import { record, saveMemo } from "./record.ts";

/** About what Claude Code's own compaction gives to skills. */
const LOADED_ROOM = 100_000;

const STAND_BY: ModAnswer = {
  task: null,
  reportAt: { tokens: null, requests: null, time: null },
  handoff: null,
  doorbell: null,
  watch: [],
};

/** One report of our mod, from input to orders. The decisions are in policies/couriers/in-place. */
export async function handleModCall(runtime: Runtime, kind: AgentKind, input: string): Promise<ModAnswer> {
  const report = reportIn(input);
  const { mod } = kind;
  const process = mod?.caller(runtime.system);
  if (!mod || !process) return STAND_BY;
  const caller = { ...process, sessionId: report.sessionId };
  const known = runtime.load(keyOf(caller.process)).value;
  // The start hook makes the record, as it knows which session this one goes on from.
  if (!known && report.requests === 0)
    return {
      ...STAND_BY,
      reportAt: { tokens: null, requests: 1, time: null },
      watch: [runtime.agents.folderOf(caller.process)],
    };
  if (known) noteMemoRequest(runtime, report, known);
  const memo = known && forkedMemoIn(report, known);
  const saved = known && memo ? saveMemo(runtime, kind, known, memo, "by-fork") : null;
  // The agent waits for a report that asks for leave, and its settings were read for the one before.
  const isAwaited = report.job?.stage === "swapping" && known?.mod;
  const compactsAt = isAwaited
    ? isAwaited.compactsAt
    : report.limits && mod.compactsAt(runtime.system, process, report.limits);
  const { agent, effects, situation } = record(runtime, kind, caller, (stored) => ({
    type: "mod",
    ...{ report, variables: runtime.ownVariables(), savedMemo: saved },
    compactsAt,
    measurement: measurementOf(runtime, kind, report, stored),
    memoFile: saved && "file" in saved ? saved.file : runtime.memos.find(stored),
  }));
  announceChange(runtime, agent, situation);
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
    ...(move || isFirstOrder ? await handoffOf(runtime, agent, situation, move, report.seenUntil) : { handoff: null }),
    ...(attemptOf(agent) &&
      !runtime.doorbells.has(agent) && { tools: readLoadedTools(runtime, agent, situation.settings) }),
    doorbell,
    watch: [doorbell, configPath(runtime.system.environment), ...holds],
  };
}

function reportIn(input: string): ModReport {
  const report = parseObject(input);
  if (typeof report.sessionId !== "string") throw new Error("its input is not a report of our mod");
  if (report.protocol === MOD_PROTOCOL) return report as unknown as ModReport;
  return {
    ...{
      protocol: MOD_PROTOCOL,
      sessionId: report.sessionId,
      at: 0,
      turn: { state: "ended", at: 0 },
      job: null,
      place: null,
    },
    ...{
      tokens: null,
      requests: 0,
      activityAt: 0,
      requestAt: 0,
      canFork: false,
      limits: null,
      way: "same-session",
      rewinds: 0,
      lastRewind: null,
      seenUntil: null,
      firstTokens: null,
      midTurnObstacle: null,
    },
    fault: "the loaded mod is from another release. Run /reload-plugins",
  };
}

/** Only the transcript has the model's id and the cache's lifetime. */
function measurementOf({ system }: Runtime, kind: AgentKind, { place }: ModReport, agent: Agent): Measurement | null {
  const path = place?.transcriptPath ?? agent.session.transcriptPath;
  return path ? kind.readTokens(system.files, path) : null;
}

/** It was paid for, whether or not its memo is used. A repeated report repeats the id. */
function noteMemoRequest({ memoRequests }: Runtime, { job, sessionId }: ModReport, agent: Agent): void {
  if (job?.stage !== "written") return;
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
