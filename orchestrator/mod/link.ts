import { MOD_PROTOCOL, type ModAnswer, type ModJob, type ModReport } from "../../policies/agent/mod-protocol.ts";
import { obey } from "./jobs.ts";
import { type Engine, type Mod, messageOf } from "./state.ts";
import { midTurnObstacleOf } from "./trip.ts";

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
  mod.fault ??= `this Claude Code's mod API is not one that we know (${messageOf(error)})`;
  mod.job = null;
  reportSoon($, mod);
}

/** Runs every second. */
export async function reportIfAsked($: Engine, mod: Mod): Promise<void> {
  const { reportAt, watched } = mod.link;
  const now = await $.clock.now();
  const wasSetBack = now < mod.link.lookedAt;
  mod.link.lookedAt = now;
  if (reportAt.time !== null && (wasSetBack || now >= reportAt.time)) {
    reportAt.time = null;
    return reportSoon($, mod);
  }
  // A long tool call or a dialog can follow the request that made the agent due.
  if (mod.turn.state === "running" && !mod.fault && reportAt.tokens !== null) {
    await readSize($, mod);
    if ((mod.context.tokens ?? 0) >= reportAt.tokens) {
      reportAt.tokens = null;
      return reportSoon($, mod);
    }
  }
  for (const [path, version] of watched) if ((await versionOf($, path)) !== version) return reportSoon($, mod);
}

async function exchange($: Engine, mod: Mod): Promise<ModAnswer> {
  const { link } = mod;
  link.isQueued = false;
  for (const path of link.watched.keys()) link.watched.set(path, await versionOf($, path));
  if (!mod.compaction && !mod.trip && !mod.fault) await askAboutCompaction($, mod).catch((e) => standDown($, mod, e));
  if (!mod.fault) await readSize($, mod).catch((error) => standDown($, mod, error));
  const sent = reportOf(mod, await $.session.id(), await $.clock.now());
  const answer: ModAnswer = JSON.parse(await runLauncher($, ["mod"], sent));
  link.doorbell = answer.doorbell;
  link.claimsIdle = answer.claimsIdle ?? false;
  link.failures = 0;
  link.reportAt = answer.reportAt;
  link.watched = new Map(answer.watch.map((path) => [path, link.watched.get(path) ?? null]));
  if (answer.notice) $.ui.log(answer.notice);
  // A job that has moved on meanwhile has a report of its own on the way.
  if (mod.job === sent.job && !mod.fault) obey($, mod, answer);
  if (mod.context.requests !== sent.requests && isReportDue(mod)) reportSoon($, mod);
  return answer;
}

export async function runLauncher($: Engine, args: readonly string[], input: object): Promise<string> {
  const { exitCode, stdout } = await $.process.run(["sh", LAUNCHER, "claude", ...args], {
    cwd: "/",
    env: await $.process.hookEnv().catch(() => ({})),
    stdin: JSON.stringify(input),
    timeoutMs: REPORT_MS_MAX,
  });
  if (exitCode !== 0) throw new Error(`exit code ${exitCode}`);
  return stdout;
}

export async function readSize($: Engine, mod: Mod): Promise<void> {
  const { context, isCompacting } = mod;
  if (!context.isSizeKnown || isCompacting) return;
  context.tokens = (await $.session.usage()).context.tokens || (context.requests > 0 ? 0 : null);
}

export function isReportDue({ context: { tokens, requests }, link: { reportAt } }: Mod): boolean {
  return requests >= (reportAt.requests ?? Infinity) || (tokens ?? 0) >= (reportAt.tokens ?? Infinity);
}

function reportOf(mod: Mod, sessionId: string, now: number): ModReport {
  const { fault, job, compaction, context } = mod;
  const { tokens, requests, activityAt, place, forkableRow } = context;
  // A swap comes before the request that has been noted.
  const isHeldBack = job?.stage === "ready" || job?.stage === "swapping";
  const requestAt = (!isHeldBack && context.request?.at) || context.requestAt;
  return {
    ...{ protocol: MOD_PROTOCOL, sessionId, at: now, fault, job, requests, activityAt, requestAt, place },
    turn: mod.turn,
    tokens: mod.isCompacting ? null : tokens,
    canFork: forkableRow !== null,
    compactsAt: compaction?.at ?? null,
    midTurnObstacle: midTurnObstacleOf(mod),
  };
}

async function askAboutCompaction($: Engine, mod: Mod): Promise<void> {
  const { breakdown } = (await $.session.usage({ breakdown: "summary" })).context;
  const isOn = breakdown?.isAutoCompactEnabled !== false;
  // While our variable is set, the answer is about that.
  if (!mod.trip) mod.compaction = { isOn, at: (isOn && breakdown?.autoCompactThreshold) || null };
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
