import { MOD_PROTOCOL, type ModAnswer, type ModJob, type ModReport } from "../../../../policies/model/mod-protocol.ts";
import { midTurnObstacleOf } from "./compaction-override.ts";
import { runErrand } from "./errands.ts";
import { actIfIdle, obey } from "./jobs.ts";
import { readLimits } from "./limits.ts";
import { type Engine, isSessionGone, type Mod, messageOf } from "./state.ts";

/** `install` writes the path of the hooks' launcher here. */
const LAUNCHER = "@LAUNCHER@";
const REPORT_MS_MAX = 15_000;
const RETRY_MS_MAX = 60_000;

/** Reports in the background. The agent does not wait for it. */
export function reportSoon($: Engine, mod: Mod): void {
  if (mod.link.isQueued) return;
  mod.link.isQueued = true;
  void report($, mod);
}

/** Null if no answer came, in which case the report is made again later. */
export function report($: Engine, mod: Mod): Promise<ModAnswer | null> {
  const call = mod.link.latest.then(() => exchange($, mod)).catch(() => retryLater($, mod));
  mod.link.latest = call;
  return call;
}

export function moveJob($: Engine, mod: Mod, job: ModJob): void {
  mod.job = job;
  reportSoon($, mod);
}

/** A call of Claude Code's did not behave as its types say, so nothing that follows could be trusted. */
export function standDown($: Engine, mod: Mod, error: unknown): void {
  if (isSessionGone(error)) return;
  mod.fault ??= `this Claude Code's mod API is not one that we know (${messageOf(error)})`;
  mod.job = null;
  reportSoon($, mod);
}

/** Runs every second. */
export async function reportIfAsked($: Engine, mod: Mod): Promise<void> {
  const { reportAt } = mod.link;
  const now = await $.clock.now();
  const wasSetBack = now < mod.link.lookedAt;
  mod.link.lookedAt = now;
  if (reportAt.time !== null && (wasSetBack || now >= reportAt.time)) {
    reportAt.time = null;
    return reportSoon($, mod);
  }
  // A new session cannot begin under a dialog, and nothing tells of its closing.
  if (mod.way === "new-session") actIfIdle($, mod);
  // A long tool call or a dialog can follow the request that made the agent due.
  if (mod.turn.state === "running" && !mod.fault && reportAt.tokens !== null) {
    await readSize($, mod);
    if ((mod.context.tokens ?? 0) >= reportAt.tokens) {
      reportAt.tokens = null;
      return reportSoon($, mod);
    }
  }
  if (await hasWatchedChanged($, mod)) reportSoon($, mod);
}

/** Asks only where the permit that was given ahead may no longer hold, as the agent would wait for the answer. */
export async function getPermit($: Engine, mod: Mod, swapping: ModJob): Promise<boolean> {
  const { link, job } = mod;
  const isUnchanged = link.hasPermit && mod.turn.state === "running" && !(await hasWatchedChanged($, mod));
  if (mod.job !== job) return false;
  mod.job = swapping;
  return (isUnchanged && link.hasPermit && !link.isQueued) || (await report($, mod))?.task?.type === "swap-now";
}

async function hasWatchedChanged($: Engine, { link }: Mod): Promise<boolean> {
  const changes = await Promise.all(
    [...link.watched].map(async ([path, version]) => (await versionOf($, path)) !== version),
  );
  return changes.includes(true);
}

async function exchange($: Engine, mod: Mod): Promise<ModAnswer> {
  const { link } = mod;
  Object.assign(link, { isQueued: false, hasPermit: false });
  for (const path of link.watched.keys()) link.watched.set(path, await versionOf($, path));
  if (!mod.fault) await readFacts($, mod).catch((error) => standDown($, mod, error));
  const sent = reportOf(mod, await $.session.id(), await $.clock.now());
  const { context } = mod;
  const { turnId } = mod.work;
  const answer: ModAnswer = JSON.parse(await runLauncher($, mod, ["mod"], sent));
  link.doorbell = answer.doorbell;
  link.claimsIdle = answer.claimsIdle ?? false;
  for (const tool of answer.tools ?? []) mod.tools.loaded.add(tool);
  link.failures = 0;
  // The answer's counts are those of a context that may have ended meanwhile.
  link.reportAt = mod.context === context ? answer.reportAt : { tokens: null, requests: 1, time: null };
  link.watched = new Map(answer.watch.map((path) => [path, link.watched.get(path) ?? null]));
  if (answer.notice) $.ui.log(answer.notice);
  // A job that has moved on meanwhile has a report of its own on the way, and so has a turn that has failed.
  const hasFailed = mod.turn.state === "failed" && mod.turn !== sent.turn;
  const isCurrent = mod.job === sent.job && (mod.context === context || mod.job !== null) && !hasFailed && !mod.fault;
  link.hasPermit = isCurrent && answer.task?.type === "swap" && answer.task.isPermitted;
  if (isCurrent) obey($, mod, answer);
  mod.work.seesToLimits = answer.seesToLimits ?? false;
  // A turn that has begun meanwhile may be a person's.
  if (mod.work.turnId === turnId && !mod.fault)
    void runErrand($, mod, answer).catch((error) => standDown($, mod, error));
  if ((mod.context !== context || context.requests !== sent.requests) && isReportDue(mod)) reportSoon($, mod);
  return answer;
}

async function readFacts($: Engine, mod: Mod): Promise<void> {
  await Promise.all([readSize($, mod), mod.limits ?? readLimits($, mod)]);
}

/** After anything that may have changed the model or a setting. */
export function reportNewLimits($: Engine, mod: Mod): void {
  if (!mod.isOn || mod.fault) return;
  readLimits($, mod).then(
    (isChanged) => isChanged && reportSoon($, mod),
    (error) => standDown($, mod, error),
  );
}

export async function runLauncher($: Engine, mod: Mod, args: readonly string[], input: object): Promise<string> {
  const env = await $.process.hookEnv().catch(() => ({}));
  const { exitCode, stdout } = await $.process.run(["sh", LAUNCHER, "claude", ...args], {
    cwd: "/",
    // It works out the compaction point, and must not take our percentage for the person's.
    env: { ...env, CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: mod.ownPercent ?? "" },
    stdin: JSON.stringify(input),
    timeoutMs: REPORT_MS_MAX,
  });
  if (exitCode !== 0) throw new Error(`exit code ${exitCode}`);
  return stdout;
}

export async function readSize($: Engine, mod: Mod): Promise<void> {
  const { context, isCompacting } = mod;
  if (!context.isSizeKnown || isCompacting) return;
  const { tokens, window } = (await $.session.usage()).context;
  context.tokens = tokens || (context.requests > 0 ? 0 : null);
  if (mod.limits && window !== mod.limits.window) reportNewLimits($, mod);
}

export function isReportDue({ context: { tokens, requests }, link: { reportAt } }: Mod): boolean {
  return requests >= (reportAt.requests ?? Infinity) || (tokens ?? 0) >= (reportAt.tokens ?? Infinity);
}

function reportOf(mod: Mod, sessionId: string, now: number): ModReport {
  const { fault, job, limits, way, rewinds, lastRewind, context } = mod;
  const { tokens, requests, activityAt, place, forkable } = context;
  // A swap comes before the request that has been noted.
  const isHeldBack = job?.stage === "ready" || job?.stage === "swapping";
  const requestAt = (!isHeldBack && context.request?.at) || context.requestAt;
  mod.link.firstReportAt ??= now;
  return {
    ...{ protocol: MOD_PROTOCOL, sessionId, at: now, fault, job, requests, activityAt, requestAt, place },
    loadId: mod.link.firstReportAt,
    turn: mod.turn,
    tokens: mod.isCompacting ? null : tokens,
    canFork: forkable.length > 0,
    ...{ limits, way, rewinds, lastRewind, firstTokens: context.firstTokens, seenUntil: mod.cut?.seenUntil ?? null },
    midTurnObstacle: midTurnObstacleOf(mod),
    refusedErrand: mod.work.refusedId,
    pieces: job ? undefined : mod.pieces,
  };
}

async function retryLater($: Engine, { link }: Mod): Promise<null> {
  const waitMs = Math.min(RETRY_MS_MAX, 500 * 2 ** link.failures++);
  link.reportAt = { tokens: null, requests: null, time: (await $.clock.now().catch(() => 0)) + waitMs };
  return null;
}

function versionOf($: Engine, path: string): Promise<string | null> {
  return $.fs.stat(path).then(
    ({ mtimeMs, size }) => `${mtimeMs} ${size}`,
    () => null,
  );
}
